package dev.triage.model;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.call.CallRecorder;
import dev.triage.call.KeyCheck;
import dev.triage.deadletter.Origin;
import dev.triage.policy.Reason;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A message's idempotency keys, and what its earlier lives did at each call. That travels on the
 * dead letter as {@code triageCalls}, so that it outlasts the ledger. The derivation and the
 * property are stored formats: changing either could charge a waiting message twice.
 */
public final class CallKeys {
  /** How a call stood when its message last became a dead letter. */
  public enum Fate {
    /** Not made, or plainly rejected. */
    OPEN,
    /** The partner has or may have acted under its key, so the key must stay. */
    PINNED,
    /** An unsafe call whose outcome a person must look into. */
    UNKNOWN,
    /** An unsafe call that succeeded. */
    DONE,
    /** An unsafe call whose key a different message had used. */
    CLASHED
  }

  private record Mark(int generation, Fate fate) {}

  private static final Mark FIRST = new Mark(0, Fate.OPEN);
  private static final Pattern MARK =
      Pattern.compile("([^=,]+)=(\\d{1,6}):(OPEN|PINNED|UNKNOWN|DONE|CLASHED)");

  private final Origin origin;
  private final Map<String, Mark> marks = new TreeMap<>();

  public CallKeys(Origin origin) {
    this.origin = origin;
    if (!origin.calls().isEmpty()) {
      for (Matcher mark = MARK.matcher(origin.calls()); mark.find(); ) {
        marks.put(
            mark.group(1), new Mark(Integer.parseInt(mark.group(2)), Fate.valueOf(mark.group(3))));
      }
    }
  }

  public Fate fate(String path) {
    return marks.getOrDefault(path, FIRST).fate();
  }

  /** The key that the partner sees. */
  public String forPartner(String path) {
    return key(path, path, marks.getOrDefault(path, FIRST).generation());
  }

  /**
   * The key of an unsafe call's row. It never changes, so that a replay with a new key still finds
   * the charge that a copy of its message has made meanwhile.
   */
  public String forLedger(String path, String ledgerPath) {
    return key(path, ledgerPath, 0);
  }

  private String key(String path, String name, int generation) {
    String own = origin.forced() && fate(path) == Fate.CLASHED ? origin.id() : "";
    String hex =
        sha256Hex(String.join("\n", origin.queue(), name, generation + own, origin.baseKey()));
    // The shape of a version 4 UUID, which is all that some partners accept.
    return hex.substring(0, 8)
        + "-"
        + hex.substring(8, 12)
        + "-4"
        + hex.substring(13, 16)
        + "-8"
        + hex.substring(17, 20)
        + "-"
        + hex.substring(20, 32);
  }

  /** The marks for the message's next life. */
  public String after(Map<String, RetryState> progress, Set<String> accepted, Set<String> charged) {
    Map<String, Mark> next = new TreeMap<>(marks);
    progress.forEach((path, step) -> next.put(path, after(next.getOrDefault(path, FIRST), step)));
    for (String path : accepted) {
      next.put(path, new Mark(marks.getOrDefault(path, FIRST).generation(), Fate.PINNED));
    }
    for (String path : charged) {
      next.put(path, new Mark(next.getOrDefault(path, FIRST).generation(), Fate.DONE));
    }
    return next.entrySet().stream()
        .filter(mark -> !mark.getValue().equals(FIRST))
        .map(
            mark ->
                mark.getKey() + "=" + mark.getValue().generation() + ":" + mark.getValue().fate())
        .collect(Collectors.joining(","));
  }

  /** The key that another part or step has had would only get that one's reply. */
  private static boolean isKeyTaken(String why) {
    return why.equals(CallRecorder.MOVED) || why.equals(KeyCheck.TAKEN);
  }

  private static Mark after(Mark before, RetryState step) {
    StepFailure ending = step.ending();
    Reason reason = ending == null ? null : ending.reason();
    if (reason == Reason.OUTCOME_UNKNOWN) {
      boolean taken = ending != null && isKeyTaken(ending.why());
      return new Mark(before.generation() + (taken ? 1 : 0), Fate.UNKNOWN);
    }
    if (ending != null && ending.why().equals(CallRecorder.CLASH)) {
      return new Mark(before.generation(), Fate.CLASHED);
    }
    // A 409 may mean that another call with this key is still running, and that one may succeed.
    boolean inUse = ending != null && ending.evidence().status() == 409;
    if (inUse
        || step.unknownOutcome()
        || (before.fate() != Fate.OPEN && before.fate() != Fate.CLASHED)) {
      return new Mark(before.generation(), Fate.PINNED);
    }
    // Partners cache a refusal under its key, so a replay needs a new one to be heard.
    boolean plainlyRejected =
        ending != null
            && ending.evidence().status() != 0
            && (reason == Reason.REJECTED || reason == Reason.FORBIDDEN);
    return plainlyRejected ? new Mark(before.generation() + 1, before.fate()) : before;
  }
}
