package dev.triage.call;

import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;

/**
 * The body after a call that succeeded, when its reply is not to be had. A route that has no use
 * for the reply goes on. One that reads it fails, rather than work on a part of it.
 */
public enum MissingReply {
  TOO_LONG("its reply was cut off at the partner's `max-response-size`"),
  NOT_KEPT("its reply was not kept");

  private final String cause;

  MissingReply(String cause) {
    this.cause = cause;
  }

  public UnprocessableMessageException exception() {
    return new UnprocessableMessageException(
        Reason.UNREADABLE,
        "The partner accepted the call, but " + cause + ", and the route needs it.");
  }

  @Override
  public String toString() {
    throw exception();
  }
}
