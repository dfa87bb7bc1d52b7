package dev.triage.model;

import static java.util.stream.Collectors.toMap;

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
  private final Set<String> reached = new HashSet<>(0);
  private @Nullable List<CallRecord> earlier;
  private @Nullable Map<String, Step> stepsById;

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
      }
      Fork fork = new Fork(withoutMarks(row.step()), withoutMarks(mine.step()), byId(steps));
      boolean stillComes =
          fork.leadsToEarlier()
              && RouteShape.of(steps).has(withoutMarks(row.step()), row.signature());
      if (!fork.isIndependent() && !stillComes) {
        return Refusal.OTHER_BRANCH;
      }
    }
    return null;
  }

  /**
   * The same where either call goes to an idempotent partner, whose key does not keep it from
   * acting beside another call. An earlier use of a key may be unknown, so a call that looks new is
   * in doubt only if both calls are conditional.
   *
   * @param isNew whether the call is not known to have been acted on
   * @param others the paths of the other calls that may have been acted on
   */
  public synchronized @Nullable Refusal ofAlternative(
      CallId call, boolean isNew, Map<String, Step> steps, List<String> others) {
    reached.add(call.path());
    for (String other : others) {
      if (!reached.contains(other)) {
        Fork fork = new Fork(other, call.path(), byId(steps));
        if (!fork.isIndependent()
            && (fork.isExclusive() || (isNew && !fork.leadsToEarlier() && !fork.leadsToMine()))) {
          return Refusal.OTHER_BRANCH;
        }
      }
    }
    return null;
  }

  /** The paths of the recorded HTTP calls that this run has yet to meet. */
  public synchronized List<String> httpCallsAhead(Supplier<List<CallRecord>> records) {
    return notPassed(records).stream()
        .filter(row -> row.target().isEmpty() && !row.claim().startsWith(CallRecord.PLACE))
        .map(row -> withoutMarks(row.step()))
        .toList();
  }

  private Map<String, Step> byId(Map<String, Step> byLedgerId) {
    if (stepsById == null) {
      stepsById = byLedgerId.values().stream().collect(toMap(Step::id, step -> step, (a, b) -> a));
    }
    return stepsById;
  }

  private static String withoutMarks(String ledgerPath) {
    return ledgerPath.replaceAll("\\+\\w+", "");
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

  private static List<String> idsOf(String path) {
    return Arrays.stream(path.split("/")).map(Step::idIn).toList();
  }
}
