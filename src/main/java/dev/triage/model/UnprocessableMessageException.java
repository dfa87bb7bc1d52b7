package dev.triage.model;

import dev.triage.policy.Reason;

/** Triage itself finds that a message cannot go on, and no retry would change that. */
public final class UnprocessableMessageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public final Reason reason;

  public UnprocessableMessageException(Reason reason, String why) {
    super(why);
    this.reason = reason;
  }

  public static UnprocessableMessageException unreadable(String why) {
    return new UnprocessableMessageException(Reason.UNREADABLE, why);
  }

  public String why() {
    return String.valueOf(getMessage());
  }
}
