package dev.triage.model;

import java.util.Map;
import java.util.TreeMap;

/**
 * The steps that a feed's idempotency keys derive from, by id. It tells whether a call that was
 * made under other routes would get the same key under these. The ledger stores it as JSON, so no
 * name in it may change.
 */
public record RouteShape(Map<String, Node> steps) {
  /** See {@link Step} for both. */
  record Node(String signature, String within) {
    boolean mayFollow(String outer) {
      return switch (within) {
        case Step.IN_HANDLER -> true;
        case Step.IN_SUB_ROUTE -> !outer.isEmpty();
        default -> within.equals(outer);
      };
    }
  }

  public static RouteShape of(Map<String, Step> steps) {
    Map<String, Node> nodes = new TreeMap<>();
    for (Step step : steps.values()) {
      if (step.kind() != Step.Kind.PLAIN && step.kind() != Step.Kind.DETACHED) {
        nodes.put(step.id(), new Node(step.signature(), step.within()));
      }
    }
    return new RouteShape(nodes);
  }

  /** Whether a call can have this path here, and is then the call that has this signature. */
  boolean has(String path, String signature) {
    String[] segments = path.split("/", -1);
    String[] signatures = signature.split("/", -1);
    String outer = "";
    for (int i = 0; i < segments.length; i++) {
      String id = Step.idIn(segments[i]);
      Node node = steps.get(id);
      boolean stands =
          node == null
              ? id.startsWith(Step.IMPLIED)
              : !(i < signatures.length && StepSignature.conflict(signatures[i], node.signature()))
                  && node.mayFollow(outer);
      if (!stands) {
        return false;
      }
      outer = id;
    }
    return true;
  }

  /** Whether each step of the earlier shape still has its key. */
  boolean keepsAllOf(RouteShape earlier) {
    return earlier.steps.entrySet().stream()
        .allMatch(
            was -> {
              Node node = steps.get(was.getKey());
              return node != null
                  && node.within().equals(was.getValue().within())
                  && !StepSignature.conflict(was.getValue().signature(), node.signature());
            });
  }
}
