package dev.triage.call;

import dev.triage.config.PartnerConfig;
import dev.triage.delivery.Activity;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.SideCalls;
import dev.triage.gate.Gate;
import dev.triage.gate.Ticket;
import dev.triage.model.FailureSummary;
import dev.triage.policy.Attempt;
import dev.triage.policy.Bucket;
import dev.triage.policy.Decision;
import dev.triage.policy.Failure;
import dev.triage.policy.Policy;
import dev.triage.policy.Verdict;
import dev.triage.util.Text;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A call of a wireTap or an onCompletion. Its message does not wait for it, so it is made once, and
 * dropped if its partner is paused or down.
 */
public final class SideCall extends Ticket implements SideCalls.Entry {
  private static final Logger LOG = LoggerFactory.getLogger(SideCall.class);
  private static final String PAUSED = "it is paused";
  private static final Activity.Task AT_GATE =
      new Activity.Task("the line at a gate", Activity.Task.ANY_TIME, false);

  private final RunContext context;
  private final Transport transport;
  private final Consumer<Boolean> ended;
  private final PartnerConfig partner;
  private final Gate gate;
  private final boolean holdsWorker;
  private volatile Activity.Span span;

  /** It takes its message's place in line. At the back, a busy partner would stall its feed. */
  private SideCall(
      RunContext context, Transport transport, boolean holdsWorker, Consumer<Boolean> ended) {
    super(context.message.arrival, true, false, true);
    this.context = context;
    this.transport = transport;
    this.ended = ended;
    this.partner = transport.partner();
    this.gate = context.services.gates().of(transport.gate(), partner);
    this.span = context.run.activity.begin(AT_GATE);
    this.holdsWorker = holdsWorker;
  }

  /**
   * Makes the call or drops it.
   *
   * @param holdsWorker whether a worker waits for it, as under an onCompletion
   * @param ended hears whether it succeeded
   */
  public static void start(
      RunContext context, Transport transport, boolean holdsWorker, Consumer<Boolean> ended) {
    SideCall call = new SideCall(context, transport, holdsWorker, ended);
    context.run.sideCalls.began(call);
    Gate.Permit permit = call.gate.enter(call);
    if (permit != null) {
      call.enter(permit);
    }
  }

  @Override
  protected String feed() {
    return context.plan.queue();
  }

  @Override
  protected boolean outwaitsPause() {
    return false;
  }

  @Override
  protected void admitted(Gate.Permit permit) {
    context.services.workers().executeNow(() -> enter(permit));
  }

  @Override
  protected void turnedAway() {
    String why = gate.isPaused() ? PAUSED : "its circuit is open";
    context.services.workers().executeNow(() -> drop(why));
  }

  @Override
  public FeedPlan plan() {
    return context.plan;
  }

  @Override
  public long bytes() {
    return context.message.bytes;
  }

  @Override
  public boolean holdsWorker() {
    return holdsWorker;
  }

  @Override
  public void withdraw() {
    if (gate.leave(this)) {
      drop("its route stopped before its turn came");
    }
  }

  private void enter(Gate.Permit permit) {
    Activity.Span atGate = span;
    span = context.run.activity.begin(Activity.Task.callTo(partner));
    atGate.end();
    try {
      send(permit);
    } catch (RuntimeException | Error e) {
      span.end();
      permit.release();
      context.run.sideCalls.ended(this);
      throw e;
    }
  }

  private void send(Gate.Permit permit) {
    if (gate.isPaused()) {
      permit.release();
      drop(PAUSED);
      return;
    }
    try {
      transport.prepare(context.keys.forPartner(transport.id()));
    } catch (IOException | RuntimeException e) {
      permit.release();
      drop(context.mask(String.valueOf(e.getMessage())));
      return;
    }
    Transport.Outcome noCredential = transport.authorise();
    OutcomeReporter reporter = new OutcomeReporter(context, transport, permit);
    if (noCredential == null) {
      transport.send(true, outcome -> evaluate(permit, reporter, outcome));
    } else {
      evaluate(permit, reporter, noCredential);
    }
  }

  private void evaluate(Gate.Permit permit, OutcomeReporter reporter, Transport.Outcome outcome) {
    Failure failure = outcome.failure();
    Verdict verdict = reporter.classify(outcome, false);
    if (failure == null
        || verdict == null
        || verdict.delivered()
        || (verdict.bucket() == Bucket.PERMANENT && transport.routeWantsReply())) {
      permit.answered();
      transport.apply(transport.accept().loaded());
      end(true);
      return;
    }
    String error = Text.shorten(context.mask(FailureSummary.of(failure)), 200);
    if (verdict.bucket() == Bucket.CREDENTIAL
        && (permit.isOutdated() || transport.renewCredential())) {
      permit.release();
    } else {
      Attempt only = new Attempt(1, Duration.ZERO, true, reporter.countForbidden(verdict));
      Decision decision = Policy.decide(context.plan.retry(partner), verdict, only, 0);
      int status = failure.reply() == null ? 0 : failure.reply().status();
      reporter.failed(verdict, decision, error, status, false);
    }
    drop(error);
  }

  private void drop(String why) {
    context
        .run
        .log(LOG.atWarn())
        .log(
            "A side call to {} is given up, and its message goes on: {}",
            transport.gate().name(),
            why);
    end(false);
  }

  private void end(boolean succeeded) {
    span.end();
    context.run.sideCalls.ended(this);
    ended.accept(succeeded);
  }
}
