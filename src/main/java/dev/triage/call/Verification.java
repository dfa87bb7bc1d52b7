package dev.triage.call;

import dev.triage.delivery.PendingMessage;
import dev.triage.model.CallRecord;
import dev.triage.model.Refusal;
import dev.triage.model.RetryState;
import dev.triage.model.RetryState.Doubt;
import dev.triage.model.Step;
import dev.triage.model.StepFailure;
import dev.triage.policy.Reason;
import dev.triage.util.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settles an attempt of unknown outcome with the partner's verify route.
 *
 * <p>A wait and an answer each belong to one attempt, which its record's claim names. The record
 * stays until the answer is "did not act", and any later attempt has another claim. So after a kill
 * at any point, the call is repeated only if the partner was asked about its latest attempt, and
 * {@code verify-after} had passed since that attempt ended or was found unfinished.
 *
 * @param mine the record that the call would write; null if it is not recorded
 * @param unfinished the record of the attempt in doubt; null if the ledger has none
 * @param otherwise why the call is in doubt, unless a failed attempt has said so
 */
record Verification(
    Call call, @Nullable CallRecord mine, @Nullable CallRecord unfinished, Refusal otherwise) {
  private static final Logger LOG = LoggerFactory.getLogger(Verification.class);
  private static final int QUOTED = 300;

  /** Asks the partner if that is due. Otherwise the call begins again once it is. */
  void start() {
    RunContext context = call.context;
    Doubt known = context.history.doubtOf(call.id);
    Doubt doubt = current(known);
    if (doubt.equals(known) && doubt.askAt() <= context.now()) {
      context.run.later(() -> ask(doubt));
    } else {
      save(state().inDoubt(doubt), call::begin);
    }
  }

  private Doubt current(@Nullable Doubt known) {
    RunContext context = call.context;
    long delay = Objects.requireNonNull(call.transport.verifyAfter()).toMillis();
    String claim = unfinished == null ? "" : unfinished.claim();
    // A restored ledger may have a wait that is long over, and lack the attempt that followed it.
    long earliest =
        context.message.past == PendingMessage.Past.UNKNOWN
            ? context.message.subscribedAt + delay
            : 0;
    if (known != null && known.claim().equals(claim)) {
      return known.notBefore(earliest);
    }
    long now = context.now();
    long askAt = otherwise == Refusal.OTHER_LEDGER ? now : now + delay;
    return new Doubt(call.id.ledgerPath(), claim, askAt, now, call.failureOf(otherwise))
        .notBefore(earliest);
  }

  private void ask(Doubt doubt) {
    Step around = Step.verification(doubt.claim() + " " + doubt.askAt());
    String key = call.context.keys.forPartner(call.id);
    call.transport.verify(around, key, answer -> call.context.run.later(() -> act(doubt, answer)));
  }

  private void act(Doubt doubt, VerifyAnswer answer) {
    if (call.context.run.isCut()) {
      call.stopped();
    } else if (answer.is(true)) {
      log("{} has acted on the call, says {}, so the message goes on.");
      report(true);
      var response = new RecordedResponse(call.transport.headersOfSuccess(), false, answer.body());
      call.assume(unfinished == null ? mine : unfinished, response);
    } else if (answer.is(false)) {
      log("{} has not acted on the call, says {}.");
      report(false);
      Long repeatAt = doubt.repeatAt();
      // Saved first: a kill in between then leads to another question, and not to another attempt.
      save(
          repeatAt == null ? state().ended(doubt.failure()) : state().dueAt(repeatAt),
          this::release);
    } else {
      StepFailure failure = unsettled(doubt.failure(), answer);
      call.context.history.markRefused(call.id, call.part(), failure);
      save(state(), call::begin);
    }
  }

  private void release() {
    RunContext context = call.context;
    if (unfinished == null) {
      call.beginAsNotMade();
      return;
    }
    Runnable release = () -> context.services.recorder().releaseUnlessFinished(unfinished);
    context
        .services
        .ledgerOutage()
        .runOrWait(
            context.run,
            release::run,
            call::beginAsNotMade,
            context.deferring(release, call::stopped));
  }

  private StepFailure unsettled(StepFailure failure, VerifyAnswer answer) {
    String said;
    if (answer.thrown() != null) {
      StepFailure cause = call.context.failureOf(answer.thrown());
      said = "failed at " + cause.location().step() + ": " + quoted(cause.evidence().error());
    } else {
      said =
          (answer.header() == null
                  ? "did not set " + VerifyAnswer.HEADER
                  : "set " + VerifyAnswer.HEADER + " to " + quoted(answer.header()))
              + ", with the body "
              + quoted(answer.bodyText());
    }
    String why =
        "The verify route %s %s. So the partner may have acted. %s"
            .formatted(call.partner.verify(), said, failure.why());
    return failure.because(Reason.OUTCOME_UNKNOWN, why);
  }

  private String quoted(String text) {
    return "`" + Text.shorten(call.context.mask(text), QUOTED) + "`";
  }

  private RetryState state() {
    return call.context.history.retryState(call.id.path()).forPart(call.part());
  }

  private void save(RetryState state, Runnable then) {
    call.context.save(call.id.path(), state, then, call::stopped);
  }

  private void report(boolean acted) {
    String route = Objects.requireNonNull(call.partner.verify());
    call.context.run.listener().outcomeLearnt(call.partner.name(), acted, route);
  }

  private void log(String format) {
    call.context.run.log(LOG.atInfo()).log(format, call.partner.name(), call.partner.verify());
  }
}
