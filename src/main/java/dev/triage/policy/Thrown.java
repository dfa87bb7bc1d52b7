package dev.triage.policy;

import static dev.triage.policy.Bucket.CREDENTIAL;
import static dev.triage.policy.Bucket.PERMANENT;
import static dev.triage.policy.Bucket.TRANSIENT;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An exception as plain data.
 *
 * @param types the class names of the whole cause chain, with their superclasses
 * @param mayHaveActed as for its kind, unless it is known how far the call had got
 * @param namedWait how long a token endpoint is to be left alone
 */
public record Thrown(
    Kind kind,
    List<String> types,
    String message,
    boolean mayHaveActed,
    @Nullable Duration namedWait) {
  public Thrown {
    types = List.copyOf(types);
  }

  /** One of which only the kind is known. */
  public Thrown(Kind kind, List<String> types, String message) {
    this(kind, types, message, kind.mayHaveActed, null);
  }

  Verdict verdict() {
    Reason reason = kind == Kind.MALFORMED ? Reason.UNREADABLE : Reason.REJECTED;
    return new Verdict(kind.bucket, kind.why, mayHaveActed, reason, namedWait);
  }

  /** What went wrong, as far as the policy cares. */
  public enum Kind {
    NOT_CONNECTED(TRANSIENT, false, "No connection could be made."),
    NOT_OPENED(TRANSIENT, false, "The file could not be opened."),
    TIMED_OUT(TRANSIENT, true, "No complete answer came in time."),
    BROKEN_OFF(TRANSIENT, true, "The call broke off before it was complete."),
    BUSY(TRANSIENT, false, "The partner is busy or locked for now."),
    TOKEN_UNAVAILABLE(TRANSIENT, false, "The token endpoint is unavailable."),
    TOKEN_REFUSED(CREDENTIAL, false, "The token endpoint gave no token for our credential."),
    NO_SECRET(CREDENTIAL, false, "The tenant has no usable secret file."),
    CERTIFICATE(CREDENTIAL, false, "A certificate is expired, untrusted or refused."),
    ACCESS_DENIED(CREDENTIAL, false, "Our login or permission was refused."),
    MALFORMED(PERMANENT, false, "The body, or a value in the message, cannot be parsed."),
    INVALID(PERMANENT, false, "The message does not pass validation."),
    FIELD_MISSING(PERMANENT, false, "The body lacks a field that a JSONPath expression needs."),
    NOT_MAPPED(PERMANENT, false, "A JSLT template failed on the body."),
    REFUSED(PERMANENT, false, "The partner refused the data, and would again."),
    PRIVATE_ADDRESS(
        PERMANENT,
        false,
        "The message chose a host that is not public, so no call was made. To allow it, list a partner with that host in its `url`,"
            + " or set `allow-private: true` for a partner with a pattern."),
    UNCLASSIFIED(
        PERMANENT,
        true,
        "Unclassified exception. If a partner's endpoint threw it and a retry may succeed, add an `exception` rule with"
            + " `then: transient`.");

    private final Bucket bucket;
    private final boolean mayHaveActed;
    private final String why;

    Kind(Bucket bucket, boolean mayHaveActed, String why) {
      this.bucket = bucket;
      this.mayHaveActed = mayHaveActed;
      this.why = why;
    }

    public boolean mayHaveActed() {
      return mayHaveActed;
    }
  }
}
