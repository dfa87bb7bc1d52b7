package dev.triage.policy;

import static dev.triage.policy.Bucket.CREDENTIAL;
import static dev.triage.policy.Bucket.PERMANENT;
import static dev.triage.policy.Bucket.TRANSIENT;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts a reply or an exception in its bucket: by the first rule that matches, else by default. */
public final class Classifier {
  private static final Verdict DELIVERED =
      new Verdict(null, "The partner accepted the call.", true, Reason.REJECTED, null);

  private Classifier() {}

  /**
   * Judges how an attempt ended.
   *
   * @param unknownBefore whether an earlier attempt of this call had an unknown outcome
   * @param now what a named wait is measured from when the reply has no {@code Date}
   */
  public static Verdict classify(
      List<Rule> rules, Failure failure, boolean unknownBefore, Instant now) {
    Thrown thrown = failure.thrown();
    for (Rule rule : rules) {
      if (rule.matches(failure)) {
        return byRule(rule, failure, now);
      }
    }
    if (thrown != null) {
      return thrown.kind().verdict();
    }
    Reply reply = requireNonNull(failure.reply());
    if (reply.successful()) {
      return DELIVERED;
    }
    Reading reading = read(reply, unknownBefore);
    boolean plain403 = reply.status() == 403 && reading.bucket == CREDENTIAL;
    return new Verdict(
        reading.bucket,
        reply.status() + ": " + reading.why,
        mayHaveActed(reply),
        plain403 ? Reason.FORBIDDEN : Reason.REJECTED,
        namedWait(reading.bucket, reply, now));
  }

  private static Verdict byRule(Rule rule, Failure failure, Instant now) {
    if (rule.then() == null) {
      return new Verdict(null, rule.why(), true, Reason.REJECTED, null);
    }
    Thrown thrown = failure.thrown();
    boolean acted;
    Duration wait = null;
    if (thrown != null) {
      acted = thrown.kind().verdict().mayHaveActed();
    } else {
      Reply reply = requireNonNull(failure.reply());
      acted = mayHaveActed(reply);
      wait = namedWait(rule.then(), reply, now);
    }
    return new Verdict(
        rule.then(),
        rule.why(),
        rule.acted() == null ? acted : rule.acted(),
        Reason.REJECTED,
        wait == null ? rule.assumedWait() : wait);
  }

  private static @Nullable Duration namedWait(Bucket bucket, Reply reply, Instant now) {
    return bucket == TRANSIENT ? NamedWait.of(reply, now) : null;
  }

  /** For a reply that is a failure: a 2xx gets here only when a rule has read a refusal in it. */
  private static boolean mayHaveActed(Reply reply) {
    return switch (reply.status()) {
      // "See Other" is how a server points at the result of a POST that it has carried out.
      case 303 -> true;
      case 501, 505, 511, 526 -> false;
      // Envoy answers 503 also when it lost the connection after passing the request on.
      case 503 -> reply.body().contains("disconnect/reset before headers");
      default -> reply.status() < 200 || reply.status() >= 500;
    };
  }

  private record Reading(Bucket bucket, String why) {}

  private static Reading read(Reply reply, boolean unknownBefore) {
    int status = reply.status();
    if ((status == 403 || status == 413) && NamedWait.asksToRetry(reply)) {
      return new Reading(TRANSIENT, "the partner asks us to try again later.");
    }
    if (status == 403 && NamedWait.quotaSpent(reply)) {
      return new Reading(TRANSIENT, "the rate limit is used up.");
    }
    if (status == 409 && unknownBefore) {
      return new Reading(TRANSIENT, "our earlier attempt may still be running there.");
    }
    if (status == 495 || status == 496 || (status == 400 && isNginxCertificatePage(reply))) {
      return new Reading(CREDENTIAL, "our client certificate is missing or refused.");
    }
    return switch (status) {
      case 401 -> new Reading(CREDENTIAL, "the partner refuses our credential.");
      case 403 -> new Reading(CREDENTIAL, "our credential is not allowed to do this.");
      case 407, 511 -> new Reading(CREDENTIAL, "a proxy on the way wants a login.");
      case 526 -> new Reading(CREDENTIAL, "the partner's proxy finds its certificate invalid.");
      case 408 -> new Reading(TRANSIENT, "the request did not arrive in time.");
      case 421 -> new Reading(TRANSIENT, "the request reached the wrong server.");
      case 423 -> new Reading(TRANSIENT, "the record is locked for now.");
      case 425 -> new Reading(TRANSIENT, "the request came too early.");
      case 429 -> new Reading(TRANSIENT, "the partner asks us to slow down.");
      case 503 -> new Reading(TRANSIENT, "the partner is unavailable for now.");
      case 409 ->
          new Reading(
              PERMANENT,
              "a conflict. If it means a duplicate here, add a rule with `then: delivered`.");
      case 501, 505 -> new Reading(PERMANENT, "the partner does not support this request.");
      default ->
          switch (status / 100) {
            case 3 -> new Reading(PERMANENT, "a redirect, which is not followed. Check the URL.");
            case 4 -> new Reading(PERMANENT, "the partner rejects this request, and would again.");
            case 5 -> new Reading(TRANSIENT, "a fault on the partner's side.");
            default -> new Reading(PERMANENT, "not a final status that HTTP defines.");
          };
    };
  }

  /** Goes by the page's title, so that an error which merely quotes a message cannot pause us. */
  private static boolean isNginxCertificatePage(Reply reply) {
    return reply.body().contains("<title>400 The SSL certificate error</title>")
        || reply.body().contains("<title>400 No required SSL certificate was sent</title>");
  }
}
