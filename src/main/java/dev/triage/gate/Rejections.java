package dev.triage.gate;

import org.jspecify.annotations.Nullable;

/** How many alike rejections a partner has given in a row. Its gate guards it against races. */
final class Rejections {
  /**
   * Rejections are alike if they are equal in this. The partner's words are left out, since they
   * often name the message.
   *
   * @param status 0 for an exception
   * @param why names the rule that matched, or the kind of exception
   */
  private record Kind(int status, String why) {}

  private @Nullable Kind latest;
  private int inARow;

  /** Returns the length of the row that this one ends. */
  int count(int status, String why) {
    Kind kind = new Kind(status, why);
    inARow = kind.equals(latest) ? inARow + 1 : 1;
    latest = kind;
    return inARow;
  }

  boolean hasRow() {
    return latest != null;
  }

  void reset() {
    latest = null;
  }
}
