package dev.triage.model;

import dev.triage.policy.Reason;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What a message's steps have come to since it was received. It outlasts a run that is stopped.
 * Parallel parts share it, and each writes only under its own paths.
 */
public final class CallHistory {
  private final KeyUses keyUses = new KeyUses();
  private final Map<String, RetryState> retries = new ConcurrentHashMap<>();

  /** The paths of the recorded calls that are known to have succeeded. */
  private final Set<String> done = ConcurrentHashMap.newKeySet();

  /** The paths of the idempotent calls that have succeeded, whose keys the partner remembers. */
  private final Set<String> accepted = ConcurrentHashMap.newKeySet();

  /** By path, the attempt for which a refused credential has been renewed. */
  private final Map<String, Integer> renewed = new ConcurrentHashMap<>();

  /** The retry states as they were when the message was received. */
  private volatile Map<String, RetryState> restored = Map.of();

  private volatile boolean hasRecords;
  private volatile boolean hasLargeReplies;

  /** Loads the ledger's retry states, by step path. */
  public void restore(Map<String, String> stored) {
    stored.forEach((path, json) -> retries.put(path, StoredRetryState.read(json)));
    restored = Map.copyOf(retries);
  }

  /** Whether the call has spent no attempt since the message was received. */
  public boolean isUntriedSinceReceipt(CallId call) {
    int before = restored.getOrDefault(call.path(), RetryState.NONE).attempts();
    return retryState(call.path()).attempts() <= before;
  }

  public KeyUses keyUses() {
    return keyUses;
  }

  public RetryState retryState(String path) {
    return retries.getOrDefault(path, RetryState.NONE);
  }

  public void setRetryState(String path, RetryState state) {
    retries.put(path, state);
  }

  /** The retry state of a call. One that was for another part of a list is dropped. */
  public RetryState retryState(CallId call, @Nullable String part) {
    String earlier = retryState(call.path()).part();
    if (part != null && earlier != null && !earlier.equals(part)) {
      retries.remove(call.path());
    }
    return retryState(call.path());
  }

  public boolean hasRetries() {
    return !retries.isEmpty();
  }

  /** The step that failed last. */
  public RetryState latest() {
    return retries.values().stream()
        .filter(step -> !step.history().isEmpty())
        .max(Comparator.comparingLong(step -> step.history().get(step.history().size() - 1).at()))
        .orElse(RetryState.NONE);
  }

  /** When the first retry that is yet to come is due; 0 if there is none. */
  public long nextDue(long now) {
    return dueNext(now).dueAt();
  }

  /** The step of {@link #nextDue}. */
  public RetryState dueNext(long now) {
    return retries.isEmpty()
        ? RetryState.NONE
        : retries.values().stream()
            .filter(step -> step.dueAt() > now)
            .min(Comparator.comparingLong(RetryState::dueAt))
            .orElse(RetryState.NONE);
  }

  /** Null unless this call waits to be verified. */
  public RetryState.@Nullable Doubt doubtOf(CallId call) {
    RetryState.Doubt doubt = retryState(call.path()).doubt();
    return doubt != null && doubt.step().equals(call.ledgerPath()) ? doubt : null;
  }

  /** The call is known to have succeeded. */
  public void endDoubt(CallId call) {
    if (doubtOf(call) != null) {
      retries.put(call.path(), retryState(call.path()).notDue());
    }
  }

  /** For a message that ends: its calls that wait to be verified, as unknown outcomes. */
  public List<StepFailure> unverified() {
    return retries.values().stream()
        .map(RetryState::doubt)
        .filter(Objects::nonNull)
        .map(RetryState.Doubt::failure)
        .sorted(Comparator.comparing(failure -> failure.location().path()))
        .map(failure -> failure.because(Reason.OUTCOME_UNKNOWN, failure.why()))
        .toList();
  }

  public void markDone(CallId call, boolean largeReply) {
    done.add(call.path());
    if (largeReply) {
      hasLargeReplies = true;
    }
  }

  public void markAccepted(CallId call) {
    accepted.add(call.path());
  }

  public boolean wasAccepted(CallId call) {
    return accepted.contains(call.path());
  }

  public void markRefused(CallId call, @Nullable String part, StepFailure failure) {
    retries.put(call.path(), retryState(call.path()).forPart(part).ended(failure));
    if (failure.reason() == Reason.OUTCOME_UNKNOWN) {
      // A confirmed replay must find the call marked as unknown, whatever an earlier run achieved.
      accepted.remove(call.path());
      done.remove(call.path());
    }
  }

  /** Counts the attempt that a crash kept from being saved, if its time is known. */
  public void markInterrupted(CallId call, @Nullable Long begunAt, String partner) {
    RetryState state = retryState(call.path());
    if (begunAt != null && state.history().stream().noneMatch(known -> known.at() >= begunAt)) {
      int allowed = Math.max(state.allowed(), state.attempts() + 1);
      retries.put(
          call.path(),
          state.after(DeadLetterDetails.Try.interrupted(begunAt), allowed, true, partner));
    }
  }

  /** True once for each attempt at a call. */
  public boolean mayRenewCredential(CallId call) {
    Integer attempt = retryState(call.path()).attempts();
    return !attempt.equals(renewed.put(call.path(), attempt));
  }

  public void allowRenewal(CallId call) {
    renewed.remove(call.path());
  }

  /** The ledger has, or may have, call records or key uses of this message. */
  public void markRecorded() {
    hasRecords = true;
  }

  public boolean hasRecords() {
    return hasRecords;
  }

  public boolean hasLargeReplies() {
    return hasLargeReplies;
  }

  /** The {@code triageCalls} of the message's dead letter. */
  public String marksForReplay(CallKeys keys) {
    return keys.after(retries, accepted, done);
  }
}
