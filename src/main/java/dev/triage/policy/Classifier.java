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
  private static final Verdict DELETED_BEFORE =
      new Verdict(null, "It is gone, perhaps by our earlier attempt.", true, Reason.REJECTED, null);

  /** Not proof of a refusal: a site may also carry out a call and then offer a login. */
  private static final Verdict LOGIN_PAGE =
      new Verdict(
          CREDENTIAL,
          "A login page came in place of the partner's reply. If this page means success, add a"
              + " rule with `then: delivered`.",
          true,
          Reason.REJECTED,
          null);

  private Classifier() {}

  /**
   * Judges how an attempt ended.
   *
   * @param unknownBefore whether the partner may have acted on an earlier attempt of this call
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
      return thrown.verdict();
    }
    Reply reply = requireNonNull(failure.reply());
    if (reply.successful()) {
      return failure.expectsData() && LoginPage.matches(reply) ? LOGIN_PAGE : DELIVERED;
    }
    boolean gone = reply.status() == 404 || reply.status() == 410;
    if (gone && unknownBefore && failure.method().equals("DELETE")) {
      return DELETED_BEFORE;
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
      acted = thrown.mayHaveActed();
      wait = rule.then() == TRANSIENT ? thrown.namedWait() : null;
    } else {
      Reply reply = requireNonNull(failure.reply());
      boolean redirectToLogin = rule.then() == CREDENTIAL && reply.status() / 100 == 3;
      acted = !redirectToLogin && mayHaveActed(reply);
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
      // 307 and 308 ask for the same request elsewhere. With any other redirect, a server may be
      // pointing at the result of a POST that it has carried out.
      case 300, 304, 307, 308 -> false;
      // Envoy answers 408 also when the origin, which has the whole request, stays silent.
      case 408 -> true;
      case 501, 505, 511, 526 -> false;
      case 503 -> !ProxyPages.neverForwarded(reply);
      default -> reply.status() / 100 != 2 && reply.status() / 100 != 4;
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
    if (ProxyPages.neverForwarded(reply)) {
      return new Reading(TRANSIENT, "the partner's proxy did not forward the request.");
    }
    if (status == 495 || status == 496 || (status == 400 && isNginxCertificatePage(reply))) {
      return new Reading(CREDENTIAL, "our client certificate is missing or refused.");
    }
    return switch (status) {
      case 401 -> new Reading(CREDENTIAL, "the partner refuses our credential.");
      case 403 -> new Reading(CREDENTIAL, "our credential is not allowed to do this.");
      case 407, 511 -> new Reading(CREDENTIAL, "a proxy on the way wants a login.");
      case 526 -> new Reading(CREDENTIAL, "the partner's proxy finds its certificate invalid.");
      case 408 -> new Reading(TRANSIENT, "the partner or its proxy timed out.");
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
