package dev.triage.ledger;

/** Where the actions of operators, and Triage's own in their place, are recorded. */
public interface Audit {
  /**
   * Who asks for something, and the note that they leave.
   *
   * @param verifiedBy {@code token}, {@code proxy} or {@code triage}; empty if the name is a claim
   * @param token the named token that they used, or empty
   */
  record Actor(String who, String note, String verifiedBy, String token) {
    /** With a name that is only claimed. */
    public Actor(String who, String note) {
      this(who, note, "", "");
    }

    public static Actor triage(String note) {
      return new Actor("triage", note, "triage", "");
    }
  }

  /** Records what has been done. */
  void add(Actor actor, String action, String subject);
}
