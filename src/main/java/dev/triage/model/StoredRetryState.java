package dev.triage.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.triage.model.DeadLetterDetails.Try;
import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import dev.triage.util.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The JSON in which the ledger keeps a {@link RetryState}. No name in it may change. */
public final class StoredRetryState {
  private record State(
      int attempts,
      int allowed,
      long firstAt,
      long dueAt,
      boolean unknownOutcome,
      String partner,
      List<Try> history,
      @Nullable Ending ending,
      @Nullable String part) {}

  private record Ending(
      Site site,
      Bucket bucket,
      Reason reason,
      String why,
      Evidence evidence,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Refusal refusal) {}

  private record Site(String path, String step) {}

  private record Evidence(
      String partner, String destination, String error, int status, String request, String reply) {}

  /** 0.1.0 stored no code. These are its exact words for the refusals that decide a key. */
  private static final Map<String, Refusal> BY_OLD_TEXT =
      Map.of(
          "A different message has already made this call under the same Idempotency-Key, so it was"
              + " not made. If this one is meant as a call of its own, replay it with --force.",
          Refusal.KEY_CLASH,
          "The message has other parts or recipients than when it last ran, so there is no telling"
              + " by its place whether this one's call was made. Ask the partner whether it acted,"
              + " and confirm the replay only if it did not.",
          Refusal.PLACE_TAKEN);

  private StoredRetryState() {}

  public static String write(RetryState it) {
    StepFailure failure = it.failure();
    return Json.write(
        new State(
            it.attempts(),
            it.allowed(),
            it.firstAt(),
            it.dueAt(),
            it.unknownOutcome(),
            it.partner(),
            it.history(),
            failure == null ? null : endingOf(failure),
            it.part()));
  }

  private static Ending endingOf(StepFailure it) {
    StepFailure.Evidence e = it.evidence();
    return new Ending(
        new Site(it.location().path(), it.location().step()),
        it.bucket(),
        it.reason(),
        it.why(),
        new Evidence(e.partner(), e.destination(), e.error(), e.status(), e.request(), e.reply()),
        it.refusal());
  }

  public static RetryState read(String json) {
    State it = Json.read(json, State.class);
    return new RetryState(
        it.attempts,
        it.allowed,
        it.firstAt,
        it.dueAt,
        it.unknownOutcome,
        it.partner,
        it.history,
        it.ending == null ? null : failureOf(it.ending),
        it.part);
  }

  private static StepFailure failureOf(Ending it) {
    Evidence e = it.evidence;
    return new StepFailure(
        new StepLocation(it.site.path, it.site.step),
        it.bucket,
        it.reason,
        it.why,
        new StepFailure.Evidence(e.partner, e.destination, e.error, e.status, e.request, e.reply),
        it.refusal == null ? BY_OLD_TEXT.get(it.why) : it.refusal);
  }
}
