package dev.triage.model;

import dev.triage.util.Json;
import java.util.Map;

/** Reads and writes the JSON in which the ledger keeps a {@link RetryState}. */
public final class StoredRetryState {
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

  public static String write(RetryState state) {
    return Json.write(state);
  }

  public static RetryState read(String json) {
    RetryState state = Json.read(json, RetryState.class);
    StepFailure failure = state.failure();
    return failure == null || failure.refusal() != null
        ? state
        : state.ended(failure.refused(BY_OLD_TEXT.get(failure.why())));
  }
}
