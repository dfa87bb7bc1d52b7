package dev.triage.model;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

/**
 * Tells apart the steps that share an address and have no {@code id}. Their ids go by their order,
 * so after an edit an id can belong to another step. The ledger stores these signatures.
 */
public final class StepSignature {
  private static final String LOOK_ALIKE = "+";
  private static final String ALONE = "-";

  private StepSignature() {}

  /** {@code text} is what sets the step apart from any others at its address. */
  public static String of(String text, boolean sharesAddress) {
    return (sharesAddress ? LOOK_ALIKE : ALONE) + sha256Hex(text).substring(0, 8);
  }

  /**
   * Whether an edit may have given one step's id to another. A step that is alone at its address
   * keeps its id when its query is edited.
   */
  static boolean conflict(String before, String now) {
    return !before.isEmpty()
        && !now.isEmpty()
        && !before.regionMatches(1, now, 1, before.length() - 1)
        && (before.startsWith(LOOK_ALIKE) || now.startsWith(LOOK_ALIKE));
  }

  /** As {@link #conflict}, for the signatures along one path. */
  static boolean conflictAlong(String before, String now) {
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
