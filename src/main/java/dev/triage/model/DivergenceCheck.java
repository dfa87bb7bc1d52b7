package dev.triage.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices when a run takes another path than its message took before: after an edit, or because a
 * lookup or a load balancer came out differently. A call that looks new may then be one that was
 * made already, under another key.
 */
public final class DivergenceCheck {
  private final Set<String> passed = new HashSet<>(0);
  private @Nullable List<CallRecord> earlier;

  /** The run has made the call, or found it made. */
  public synchronized void passed(CallId call) {
    passed.add(call.ledgerPath());
  }

  public synchronized boolean hasPassed(CallId call) {
    return passed.contains(call.ledgerPath());
  }

  /** Why a call with no record may not be new; null if nothing says so. */
  public synchronized @Nullable Refusal ofCall(
      CallRecord mine, Map<String, Step> steps, Supplier<List<CallRecord>> records) {
    for (CallRecord row : notPassed(records)) {
      if (row.claim().startsWith(CallRecord.PLACE)
          || row.step().equals(mine.step())
          || !row.target().equals(mine.target())) {
        continue;
      }
      if (!idsOf(row.step()).stream()
          .allMatch(id -> id.startsWith(Step.IMPLIED) || steps.containsKey(id))) {
        return Refusal.STEP_EDITED;
      } else if (isSamePart(row, mine)) {
        return Refusal.PART_MOVED;
      } else if (!mayComeLater(row.step(), mine.step(), steps)) {
        return Refusal.OTHER_BRANCH;
      }
    }
    return null;
  }

  /** Null unless this call's part stood in another place before, and not in this one. */
  public synchronized @Nullable Refusal ofPlace(
      CallRecord mine, Supplier<List<CallRecord>> records) {
    List<String> places =
        notPassed(records).stream()
            .filter(row -> isSamePart(row, mine))
            .map(CallRecord::step)
            .toList();
    return places.isEmpty() || places.contains(mine.step()) ? null : Refusal.PLACE_TAKEN;
  }

  private List<CallRecord> notPassed(Supplier<List<CallRecord>> records) {
    if (earlier == null) {
      earlier = new ArrayList<>(records.get());
    }
    earlier.removeIf(row -> passed.contains(row.step()));
    return earlier;
  }

  private static boolean isSamePart(CallRecord row, CallRecord mine) {
    return !mine.partMarks().isEmpty()
        && mine.partMarks().equals(row.partMarks())
        && idsOf(row.step()).equals(idsOf(mine.step()));
  }

  /**
   * Parts and branches go on past one that fails, as the rounds of a loop do not. An onException
   * runs only after a failure.
   */
  private static boolean mayComeLater(String path, String mine, Map<String, Step> steps) {
    if (path.contains(Step.HANDLING)) {
      return true;
    }
    String[] theirs = path.split("/");
    String[] ours = mine.split("/");
    int fork = Arrays.mismatch(theirs, ours);
    if (fork >= Math.min(theirs.length, ours.length)) {
      return false;
    }
    Step their = steps.get(Step.idIn(theirs[fork]));
    Step our = steps.get(Step.idIn(ours[fork]));
    if (their == null || our == null) {
      return false;
    }
    boolean otherPart = theirs[fork].split(":", 2)[0].equals(ours[fork].split(":", 2)[0]);
    return otherPart ? our.kind() != Step.Kind.LOOP : their.isBeside(our);
  }

  private static List<String> idsOf(String path) {
    return Arrays.stream(path.split("/")).map(Step::idIn).toList();
  }
}
