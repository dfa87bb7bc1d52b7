package dev.triage.camel;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import java.util.ArrayList;
import java.util.List;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ProcessorDefinition;

/**
 * Tells apart the steps that share an address and have no {@code id}. Their ids go by their order,
 * so after an edit an id can belong to another step. The ledger stores these signatures.
 */
public final class StepSignature {
  private static final String LOOK_ALIKE = "+";
  private static final String ALONE = "-";

  private StepSignature() {}

  /** Empty for a step that has an id or no endpoint. */
  static String of(ProcessorDefinition<?> step) {
    String uri = Step.uriOf(step);
    if (uri == null || step.hasCustomIdAssigned()) {
      return "";
    }
    List<NamedNode> alike = Step.alike(step).toList();
    long identical =
        alike.stream().filter(it -> uri.equals(Step.uriOf((ProcessorDefinition<?>) it))).count();
    String text = identical == 1 ? uri : uri + identical + preparationOf(step);
    return (alike.size() > 1 ? LOOK_ALIKE : ALONE) + sha256Hex(text).substring(0, 8);
  }

  /** What stands around the step, and before it since the last call. It makes the request. */
  private static List<String> preparationOf(ProcessorDefinition<?> step) {
    List<String> steps = new ArrayList<>();
    ProcessorDefinition<?> parent = step.getParent();
    for (NamedNode sibling : parent == null ? List.<NamedNode>of() : Step.childrenOf(parent)) {
      if (sibling.equals(step)) {
        break;
      } else if (sibling instanceof ProcessorDefinition<?> other && Step.uriOf(other) != null) {
        steps.clear();
      } else if (sibling.getShortName().matches("set.*|transform")) {
        steps.add(sibling.toString());
      }
    }
    steps.add(parent == null || parent.getParent() == null ? "" : parent.getShortName());
    return steps;
  }

  /**
   * Whether an edit may have given one step's id to another. A step that is alone at its address
   * keeps its id when its query is edited.
   */
  public static boolean conflict(String before, String now) {
    return !before.isEmpty()
        && !now.isEmpty()
        && !before.regionMatches(1, now, 1, before.length() - 1)
        && (before.startsWith(LOOK_ALIKE) || now.startsWith(LOOK_ALIKE));
  }

  /** As {@link #conflict}, for the signatures along one path, which {@link StepPath} joins. */
  public static boolean conflictAlong(String before, String now) {
    String[] was = before.split("/", -1);
    String[] is = now.split("/", -1);
    for (int i = 0; i < Math.min(was.length, is.length); i++) {
      if (conflict(was[i], is[i])) {
        return true;
      }
    }
    return false;
  }
}
