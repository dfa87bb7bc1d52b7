package dev.triage.model;

import java.util.Map;

/**
 * The branches that a step stands in, each by the id of the step that branches.
 *
 * @param parallel those of multicasts, which are all taken
 * @param conditional those that may not be taken: of a choice, a filter, a load balancer, and the
 *     body or a catch of a doTry
 * @param stops whether the step ends its route, so that later steps may not be reached
 */
public record Branches(
    Map<String, Integer> parallel, Map<String, Integer> conditional, boolean stops) {
  public static final Branches NONE = new Branches(Map.of(), Map.of(), false);

  /** Whether the two stand in different branches of one multicast. */
  boolean isBeside(Branches other) {
    return differ(parallel, other.parallel);
  }

  /** Whether the two are alternatives, such as a doTry and its doCatch. */
  boolean excludes(Branches other) {
    return differ(conditional, other.conditional);
  }

  /** Whether a run that reaches the other step takes all the branches that lead to this one. */
  boolean followsFrom(Branches other) {
    return other.conditional.entrySet().containsAll(conditional.entrySet());
  }

  private static boolean differ(Map<String, Integer> one, Map<String, Integer> other) {
    return one.entrySet().stream()
        .anyMatch(own -> !other.getOrDefault(own.getKey(), own.getValue()).equals(own.getValue()));
  }
}
