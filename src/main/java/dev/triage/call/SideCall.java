package dev.triage.call;

import dev.triage.camel.MessageContext;
import dev.triage.delivery.Activity;
import dev.triage.delivery.Engine;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.PendingMessage;
import dev.triage.gate.Gate;
import dev.triage.gate.Ticket;
import dev.triage.model.FailureSummary;
import dev.triage.partner.Partner;
import dev.triage.policy.Attempt;
import dev.triage.policy.Bucket;
import dev.triage.policy.Decision;
import dev.triage.policy.Failure;
import dev.triage.policy.Policy;
import dev.triage.policy.Verdict;
import dev.triage.util.FailureText;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import org.apache.camel.AsyncCallback;
import org.apache.camel.ExchangePropertyKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A call of a wireTap or an onCompletion. No message is held for it, so it is made once, and
 * dropped if its partner is paused or down.
 */
final class SideCall extends Ticket {
  private static final Logger LOG = LoggerFactory.getLogger(SideCall.class);
  private static final String PAUSED = "it is paused";
  private static final Activity.Task AT_GATE =
      new Activity.Task("the line at a gate", Activity.Task.ANY_TIME, false);

  /** Its message's size, which stands for its own. */
  final long bytes;

  /** Camel runs an onCompletion synchronously, so its worker waits with it. */
  final boolean holdsWorker;

  private final Engine engine;
  private final SideCalls all;
  private final Transport leg;
  private final AsyncCallback callback;
  private final MessageContext cargo;
  private final Partner partner;
  private final Gate gate;
  private final Activity activity;
  private volatile Activity.Span span;

  /** It takes its message's place in line. At the back, a busy partner would stall its feed. */
  SideCall(
      Engine engine, SideCalls all, PendingMessage held, Transport leg, AsyncCallback callback) {
    super(held.arrival, true, false, true);
    this.bytes = held.bytes;
    this.holdsWorker = leg.exchange.getProperty(ExchangePropertyKey.ON_COMPLETION) != null;
    this.engine = engine;
    this.all = all;
    this.leg = leg;
    this.callback = callback;
    this.cargo = leg.trail.journey.cargo();
    this.partner = cargo.plan.partners().at(leg.destination());
    this.gate = engine.gates().of(partner.config());
    this.activity = Objects.requireNonNull(Activity.of(leg.exchange));
    this.span = activity.begin(AT_GATE);
  }

  FeedPlan plan() {
    return cargo.plan;
  }

  void begin() {
    all.began(this);
    Gate.Permit permit = gate.enter(this);
    if (permit != null) {
      enter(permit);
    }
  }

  @Override
  protected boolean outwaitsPause() {
    return false;
  }

  @Override
  protected void admitted(Gate.Permit permit) {
    engine.workers().executeAside(() -> enter(permit));
  }

  @Override
  protected void turnedAway() {
    String why = gate.isPaused() ? PAUSED : "its circuit is open";
    engine.workers().executeAside(() -> drop(why));
  }

  /** Drops it, unless it is in flight. */
  void withdraw() {
    if (gate.leave(this)) {
      drop("its route stopped before its turn came");
    }
  }

  private void enter(Gate.Permit permit) {
    Activity.Span atGate = span;
    span = activity.begin(Activity.Task.callTo(partner));
    atGate.end();
    try {
      send(permit);
    } catch (RuntimeException | Error e) {
      span.end();
      permit.release();
      all.ended(this);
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
      leg.compose(partner, cargo.keys.forPartner(leg.trail.path()));
    } catch (IOException | RuntimeException e) {
      permit.release();
      drop(cargo.mask(String.valueOf(e.getMessage())));
      return;
    }
    Transport.Outcome noCredential = leg.authorise(partner);
    OutcomeReporter hearing = new OutcomeReporter(engine, cargo, partner, permit);
    if (noCredential == null) {
      leg.send(partner, true, outcome -> judge(permit, hearing, outcome));
    } else {
      judge(permit, hearing, noCredential);
    }
  }

  private void judge(Gate.Permit permit, OutcomeReporter hearing, Transport.Outcome outcome) {
    Failure failure = outcome.failure();
    Verdict verdict = failure == null ? null : hearing.classify(failure, outcome.arrived(), false);
    hearing.count(verdict);
    if (failure == null
        || verdict == null
        || verdict.delivered()
        || (verdict.bucket() == Bucket.PERMANENT && leg.routeWantsReply())) {
      permit.answered();
      leg.accept();
      LargeReply.load(leg.exchange.getMessage());
      end();
      return;
    }
    String error = FailureText.cut(cargo.mask(FailureSummary.of(failure)), 200);
    if (verdict.bucket() == Bucket.CREDENTIAL
        && (permit.isOutdated() || leg.renewCredential(partner))) {
      permit.release();
    } else {
      Attempt only = new Attempt(1, Duration.ZERO, true, hearing.countForbidden(verdict));
      Decision decision = Policy.decide(cargo.plan.retry(partner), verdict, only, 0);
      int status = failure.reply() == null ? 0 : failure.reply().status();
      hearing.failed(verdict, decision, error, status, false);
    }
    drop(error);
  }

  private void drop(String why) {
    LOG.atWarn()
        .addKeyValue("feed", cargo.plan.name())
        .addKeyValue("correlationId", cargo.origin.correlationId())
        .log("A side call to {} is given up, and its message goes on: {}", partner.name(), why);
    leg.exchange.setRouteStop(true);
    end();
  }

  private void end() {
    span.end();
    all.ended(this);
    callback.done(false);
  }
}
