package dev.triage.call;

import dev.triage.camel.RetryProcessor;
import dev.triage.camel.Step;
import dev.triage.camel.StepMarker;
import dev.triage.camel.StepPath;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.OutageQueue;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.gate.Pauses;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.partner.Partner;
import dev.triage.policy.Decision;
import dev.triage.policy.Durations;
import dev.triage.policy.Reason;
import dev.triage.util.FailureText;
import dev.triage.util.Json;
import java.time.Duration;
import java.util.Map;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Message;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.MessageHelper;
import org.apache.camel.util.CaseInsensitiveMap;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One step of one message, until it succeeds or nothing more will be tried. It acts on what the
 * policy decides: try again later, wait out a pause, or end. Only the innermost step around a
 * failure does so, or attempts would multiply.
 */
public final class StepRetry implements AsyncCallback {
  private static final Logger LOG = LoggerFactory.getLogger(StepRetry.class);
  static final Step FALLBACK = Step.implied("fallback", "fallback");

  private final AsyncProcessor step;
  private final boolean onlyOnce;
  private final StepPath trail;
  private final RouteRun run;
  private final Exchange exchange;
  private final AsyncCallback callback;
  private final @Nullable Object body;
  private final Map<String, Object> headers;

  public StepRetry(
      AsyncProcessor step,
      boolean onlyOnce,
      StepPath trail,
      RouteRun run,
      Exchange exchange,
      AsyncCallback callback) {
    this.step = step;
    this.onlyOnce = onlyOnce;
    this.trail = trail;
    this.run = run;
    this.exchange = exchange;
    this.callback = callback;
    this.body = exchange.getMessage().getBody();
    this.headers = new CaseInsensitiveMap(exchange.getMessage().getHeaders());
  }

  public void begin() {
    step.process(exchange, this);
  }

  @Override
  public void done(boolean doneSync) {
    Exception thrown = exchange.getException();
    Fault fault = thrown == null ? null : run.faultOf(thrown);
    // A call that was in flight when its run was cut has still spent an attempt.
    boolean moot = run.isCut() && !(fault instanceof Fault.Judged);
    OutOfMemoryError outOfMemory =
        thrown == null ? null : ObjectHelper.getException(OutOfMemoryError.class, thrown);
    if (thrown == null || moot || fault instanceof Fault.Final) {
      callback.done(false);
    } else if (outOfMemory != null) {
      run.crashed(outOfMemory); // Another message may have taken the memory.
      abandoned();
    } else if (fault instanceof Fault.Excused) {
      undo(thrown);
      run.later(this::begin);
    } else if (fault instanceof Fault.NotMade call) {
      end(thrown, call.partner(), call.ending());
    } else if (fault instanceof Fault.Judged call) {
      act(thrown, call);
    } else {
      StepLocation site = fault instanceof Fault.Thrown at ? at.site() : trail.site();
      act(thrown, new FailureEvaluator(run, trail.journey.cargo(), site, null).thrown(thrown));
    }
  }

  private void act(Exception thrown, Fault.Judged failed) {
    boolean retries = failed.decision() instanceof Decision.Again && !onlyOnce;
    StepFailure ending = retries ? failed.brief() : failed.ending();
    if (failed.decision() instanceof Decision.Pause pause) {
      if (failed.partner() == null) {
        pauseFeed(pause.why(), ending);
      } else {
        undo(thrown);
        run.later(this::begin); // It waits at the gate, which its call has closed.
      }
    } else if (failed.decision() instanceof Decision.Again again) {
      if (onlyOnce) {
        String why = "The step stands in a doTry, where nothing is retried. " + ending.why();
        run.held.progress.put(ending.site().path(), failed.progress().notDue());
        end(thrown, null, ending.because(Reason.EXHAUSTED, why));
      } else {
        undo(thrown);
        retry(ending, failed.progress(), again.delay().toMillis());
      }
    } else {
      save(ending, failed.progress().ended(ending), () -> end(thrown, failed.partner(), ending));
    }
  }

  private void retry(StepFailure failure, RetryState progress, long delay) {
    FailureText.about(plan().name(), run.held.origin.correlationId(), LOG.atWarn())
        .addKeyValue("attempt", progress.attempts())
        .log(
            "Attempt {} of {} failed at {}, next in {}: {}",
            progress.attempts(),
            progress.allowed(),
            progress.partner().isEmpty() ? failure.site().step() : progress.partner(),
            Durations.text(Duration.ofMillis(delay)),
            progress.lastError());
    save(
        failure,
        progress,
        () -> run.sleepUntil(progress.dueAt(), "its next attempt", this::begin, this::abandoned));
  }

  /** An attempt is in the ledger before anything follows from it. */
  private void save(StepFailure failure, RetryState progress, Runnable then) {
    PendingMessage held = run.held;
    String path = failure.site().path();
    held.progress.put(path, progress);
    OutageQueue.Chore write =
        () ->
            run.engine
                .attempts()
                .save(held.origin.queue(), held.origin.messageId(), path, Json.write(progress));
    run.engine.ledgerOutage().insist(run, write, then, this::abandoned);
  }

  /** A step that calls no partner has no gate to close, so its whole feed stops. */
  private void pauseFeed(String why, StepFailure ending) {
    String words = trail.journey.cargo().mask(why) + " " + ending.evidence().error();
    run.engine.pauses().begin(Pauses.ofFeed(plan().name()), words, 0, "");
    abandoned();
  }

  private void end(Exception thrown, @Nullable Partner partner, StepFailure ending) {
    AsyncProcessor fallback = partner == null ? null : plan().fallbacks().get(partner.name());
    if (fallback == null || ending.reason() != Reason.EXHAUSTED || trail.isWithin(FALLBACK)) {
      run.explain(thrown, new Fault.Final(ending));
      callback.done(false);
      return;
    }
    FailureText.about(plan().name(), run.held.origin.correlationId(), LOG.atInfo())
        .log("The fallback stands in for {}: {}", ending.evidence().partner(), ending.why());
    undo(thrown);
    exchange.setProperty(ExchangePropertyKey.EXCEPTION_CAUGHT, thrown);
    Step standIn = Step.implied(ending.site().path(), ending.site().step());
    trail.enter(standIn, exchange);
    new RetryProcessor(new StepMarker(FALLBACK, fallback), false)
        .process(
            exchange,
            doneSync -> {
              trail.putOn(exchange);
              callback.done(false);
            });
  }

  /** Puts the message back as it was before the attempt. */
  private void undo(Exception thrown) {
    run.forget(thrown);
    exchange.setException(null);
    ExchangeHelper.prepareOutToIn(exchange);
    Message message = exchange.getMessage();
    message.setBody(body);
    message.setHeaders(new CaseInsensitiveMap(headers));
    MessageHelper.resetStreamCache(message);
  }

  private void abandoned() {
    run.cut(exchange);
    callback.done(false);
  }

  private FeedPlan plan() {
    return trail.journey.cargo().plan;
  }
}
