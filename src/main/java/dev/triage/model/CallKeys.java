package dev.triage.model;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.policy.Reason;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A message's idempotency keys, and how each call stood before a replay. That travels on the dead
 * letter as {@code triageCalls}, so that it outlasts the ledger. The derivation and the property
 * are stored formats: changing either could repeat a waiting message's call.
 */
public final class CallKeys {
  /** How a call stood when its message last became a dead letter. */
  public enum Fate {
    /** Not made, or plainly rejected. */
    OPEN,
    /** The partner has or may have acted under its key, so the key must stay. */
    PINNED,
    /** A non-idempotent call whose outcome an operator must look into. */
    UNKNOWN,
    /** A non-idempotent call that succeeded. */
    DONE,
    /** A non-idempotent call whose key a different message had used. */
    CLASHED
  }

  private record Mark(int generation, Fate fate) {}

  private static final Mark FIRST = new Mark(0, Fate.OPEN);
  private static final Pattern MARK =
      Pattern.compile("([^=,]+)=(\\d{1,6}):(OPEN|PINNED|UNKNOWN|DONE|CLASHED)");

  /**
   * What a message's keys derive from.
   *
   * @param id its {@code triageId}
   * @param baseKey the sender's Idempotency-Key, or else its first JMSMessageID
   * @param forced whether this is a replay with {@code --force}
   * @param confirmed whether this is a replay that may repeat a call of unknown outcome
   * @param acted set if this is a replay that goes on past such a call
   */
  public record Source(
      String queue,
      String id,
      String baseKey,
      boolean forced,
      boolean confirmed,
      @Nullable Acted acted) {}

  /**
   * An operator's word that the partner did act.
   *
   * @param reply stands in for the partner's; null to leave the body as it was before the call
   */
  public record Acted(@Nullable String reply) {}

  private final Source source;
  private final Map<String, Mark> marks = new TreeMap<>();

  /** {@code calls} is the {@code triageCalls} of a replay, and otherwise empty. */
  public CallKeys(Source source, String calls) {
    this.source = source;
    if (!calls.isEmpty()) {
      for (Matcher mark = MARK.matcher(calls); mark.find(); ) {
        marks.put(
            mark.group(1), new Mark(Integer.parseInt(mark.group(2)), Fate.valueOf(mark.group(3))));
      }
    }
  }

  public Fate fate(CallId call) {
    return marks.getOrDefault(call.path(), FIRST).fate();
  }

  /** Whether an operator has said that the partner did not act on this call. */
  public boolean isConfirmed(CallId call) {
    return source.confirmed() && fate(call) == Fate.UNKNOWN;
  }

  /** Null unless an operator has said that the partner did act on this call. */
  public @Nullable Acted acted(CallId call) {
    return source.acted() != null && fate(call) == Fate.UNKNOWN ? source.acted() : null;
  }

  /** Whether a {@code triageCalls} has a call of unknown outcome. */
  public static boolean hasUnknown(String calls) {
    return calls.contains(":" + Fate.UNKNOWN);
  }

  /** The key that the partner sees. */
  public String forPartner(CallId call) {
    return key(call, call.path(), marks.getOrDefault(call.path(), FIRST).generation());
  }

  /**
   * The key of a non-idempotent call's record. It never changes, so that a replay with a new key
   * still finds the call that a copy of its message has made meanwhile.
   */
  public String forLedger(CallId call) {
    return key(call, call.ledgerPath(), 0);
  }

  private String key(CallId call, String name, int generation) {
    String own = source.forced() && fate(call) == Fate.CLASHED ? source.id() : "";
    String hex =
        sha256Hex(String.join("\n", source.queue(), name, generation + own, source.baseKey()));
    // The shape of a version 4 UUID, which is all that some partners accept.
    return String.join(
        "-",
        hex.substring(0, 8),
        hex.substring(8, 12),
        "4" + hex.substring(13, 16),
        "8" + hex.substring(17, 20),
        hex.substring(20, 32));
  }

  /** The marks for a replay of the message. */
  public String after(Map<String, RetryState> retries, Set<String> accepted, Set<String> done) {
    Map<String, Mark> next = new TreeMap<>(marks);
    retries.forEach((path, step) -> next.put(path, after(next.getOrDefault(path, FIRST), step)));
    for (String path : accepted) {
      next.put(path, new Mark(marks.getOrDefault(path, FIRST).generation(), Fate.PINNED));
    }
    for (String path : done) {
      next.put(path, new Mark(next.getOrDefault(path, FIRST).generation(), Fate.DONE));
    }
    retries.forEach(
        (path, step) -> {
          if (step.doubt() != null) {
            next.put(path, new Mark(next.getOrDefault(path, FIRST).generation(), Fate.UNKNOWN));
          }
        });
    return next.entrySet().stream()
        .filter(mark -> !mark.getValue().equals(FIRST) && !Step.isInVerification(mark.getKey()))
        .map(
            mark ->
                mark.getKey() + "=" + mark.getValue().generation() + ":" + mark.getValue().fate())
        .collect(Collectors.joining(","));
  }

  private static Mark after(Mark before, RetryState step) {
    StepFailure failure = step.failure();
    Reason reason = failure == null ? null : failure.reason();
    Refusal refusal = failure == null ? null : failure.refusal();
    if (reason == Reason.OUTCOME_UNKNOWN) {
      // The key that another part or step has had would only get that one's reply.
      boolean taken = refusal == Refusal.PLACE_TAKEN || refusal == Refusal.KEY_TAKEN;
      return new Mark(before.generation() + (taken ? 1 : 0), Fate.UNKNOWN);
    }
    if (refusal == Refusal.KEY_CLASH) {
      return new Mark(before.generation(), Fate.CLASHED);
    }
    // A 409 may mean that another call with this key is still running, and that one may succeed.
    boolean inUse = failure != null && failure.evidence().status() == 409;
    if (inUse
        || step.unknownOutcome()
        || (before.fate() != Fate.OPEN && before.fate() != Fate.CLASHED)) {
      return new Mark(before.generation(), Fate.PINNED);
    }
    // Partners cache a refusal under its key, so a replay needs a new one to be heard.
    boolean plainlyRejected =
        failure != null
            && failure.evidence().status() != 0
            && (reason == Reason.REJECTED || reason == Reason.FORBIDDEN);
    return plainlyRejected ? new Mark(before.generation() + 1, before.fate()) : before;
  }
}
