package dev.triage.crash;

/** What the partner made of a call. Its reply may still have been lost on the way back. */
public enum Outcome {
  /** 200. */
  ACCEPTED,
  /** 503, or for a charge a reply that proves it: not acted on. */
  DECLINED,
  /** The same, with an hour in Retry-After. */
  PUT_OFF,
  /** 400. */
  REJECTED,
  /** 401. */
  UNAUTHORIZED,
  /** Acted on, and never answered in full, or answered by a proxy with 503. */
  UNANSWERED,
  /** Not acted on, though nothing that came back proves it. */
  LOST,
  /** The body was not the one that the route should have sent. */
  GARBLED;

  public boolean actedOn() {
    return this == ACCEPTED || this == UNANSWERED;
  }

  boolean spendsAnAttempt() {
    return this == DECLINED || this == PUT_OFF || this == UNANSWERED || this == LOST;
  }
}
