package dev.triage.model;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Where the paths of two calls of one message part, and what that says of their relation. */
final class Fork {
  private final List<String> earlier;
  private final List<String> mine;
  private final Map<String, Step> steps;
  private final int at;

  /** The paths and the keys of {@code steps} have ids without their marks. */
  Fork(String earlierPath, String myPath, Map<String, Step> steps) {
    this.earlier = List.of(earlierPath.split("/", -1));
    this.mine = List.of(myPath.split("/", -1));
    this.steps = steps;
    this.at = Arrays.mismatch(earlier.toArray(), mine.toArray());
  }

  /**
   * Whether the earlier call may be made in a run that has not got past mine. Parts and branches go
   * on past one that fails, as the rounds of a loop do not. An onException runs only after a
   * failure.
   */
  boolean isIndependent() {
    if (earlier.stream().anyMatch(segment -> segment.startsWith(Step.HANDLING))) {
      return true;
    } else if (!isBetweenKnownSteps()) {
      return false;
    }
    boolean otherPart = earlier.get(at).split(":", 2)[0].equals(mine.get(at).split(":", 2)[0]);
    return otherPart
        ? stepOf(mine, at).kind() != Step.Kind.LOOP
        : stepOf(earlier, at).branches().isBeside(stepOf(mine, at).branches());
  }

  /** Whether the route means only one of the two to take effect. */
  boolean isExclusive() {
    String standIn = Step.implied(String.join("/", mine), "", "").id();
    return earlier.stream().map(Step::idIn).anyMatch(standIn::equals)
        || (isBetweenKnownSteps()
            && stepOf(earlier, at).branches().excludes(stepOf(mine, at).branches()));
  }

  /** Whether a run that makes my call also reaches the earlier one. */
  boolean leadsToEarlier() {
    return leads(mine, earlier);
  }

  /** Whether a run that makes the earlier call also reaches mine. */
  boolean leadsToMine() {
    return leads(earlier, mine);
  }

  private boolean leads(List<String> from, List<String> to) {
    if (!isBetweenKnownSteps() || steps.values().stream().anyMatch(it -> it.branches().stops())) {
      return false;
    }
    for (int i = at; i < to.size(); i++) {
      Step step = stepOf(to, i);
      Branches taken = i == at ? stepOf(from, at).branches() : Branches.NONE;
      if (step.kind() != Step.Kind.CALL || !step.branches().followsFrom(taken)) {
        return false;
      }
    }
    return true;
  }

  private boolean isBetweenKnownSteps() {
    return at >= 0
        && at < Math.min(earlier.size(), mine.size())
        && steps.containsKey(Step.idIn(earlier.get(at)))
        && steps.containsKey(Step.idIn(mine.get(at)));
  }

  private Step stepOf(List<String> path, int index) {
    return steps.getOrDefault(Step.idIn(path.get(index)), Step.ROUTE);
  }
}
