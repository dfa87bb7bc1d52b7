package dev.triage.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClassifierTest {
  private static final Instant NOW = Instant.parse("2026-01-06T10:00:00Z");
  private static final String ENVOY = "upstream connect error or disconnect/reset before headers. ";
  private static final String NGINX =
      """
      <html>\r
      <head><title>503 Service Temporarily Unavailable</title></head>\r
      <body>\r
      <center><h1>503 Service Temporarily Unavailable</h1></center>\r
      """;

  private static Verdict classify(int status, String body, String... headers) {
    Map<String, String> byName = new HashMap<>();
    for (String header : headers) {
      String[] parts = header.split(": ?", 2);
      byName.put(parts[0], parts[1]);
    }
    Failure failure = new Failure("POST", "/", new Reply(status, byName, body), null);
    return Classifier.classify(List.of(), failure, false, NOW);
  }

  @ParameterizedTest
  @CsvSource({
    "421 423 425 429,         TRANSIENT,  false, REJECTED",
    "408 503,                 TRANSIENT,  true,  REJECTED",
    "500 502 504 507 520 599, TRANSIENT,  true,  REJECTED",
    "300 304 307 308,         PERMANENT,  false, REJECTED",
    "301 302 303 399,         PERMANENT,  true,  REJECTED",
    "400 402 404 409 413 422, PERMANENT,  false, REJECTED",
    "501 505,                 PERMANENT,  false, REJECTED",
    "401 407 495 496 511 526, CREDENTIAL, false, REJECTED",
    "403,                     CREDENTIAL, false, FORBIDDEN",
    "200 201 204 299,                   , true,  REJECTED"
  })
  void aBareStatusFallsInItsBucket(String statuses, Bucket bucket, boolean acted, Reason reason) {
    for (String status : statuses.split(" ", -1)) {
      assertThat(classify(Integer.parseInt(status), ""))
          .as(status)
          .extracting(Verdict::bucket, Verdict::mayHaveActed, Verdict::reason)
          .containsExactly(bucket, acted, reason);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "403, Retry-After: 5,             TRANSIENT",
    "413, Retry-After: 5,             TRANSIENT",
    "403, x-ratelimit-remaining: 0,   TRANSIENT",
    "403, RateLimit-Remaining: 0,     TRANSIENT",
    "403, X-RateLimit-Remaining: 10,  CREDENTIAL",
    "400, Retry-After: 5,             PERMANENT",
    "401, X-RateLimit-Remaining: 0,   CREDENTIAL"
  })
  void aHeaderCanShowARefusalToBeAThrottle(int status, String header, Bucket bucket) {
    assertThat(classify(status, "", header).bucket()).isEqualTo(bucket);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "no healthy upstream",
        "unconditional drop overload",
        ENVOY + "reset reason: overflow",
        ENVOY + "reset reason: connection failure",
        ENVOY + "reset reason: connection timeout",
        ENVOY + "reset reason: local connection failure",
        ENVOY + "reset reason: remote connection failure, transport failure reason: error: 111",
        "no available server\n",
        """
        <html><body><h1>503 Service Unavailable</h1>
        No server is available to handle this request.
        </body></html>
        """,
        NGINX + "<hr><center>nginx</center>\r\n</body>\r\n</html>\r\n",
        NGINX + "<hr><center>nginx/1.18.0 (Ubuntu)</center></body></html><!-- a padding -->"
      })
  void aProxysOwnRefusalProvesThatNobodyActedButOnlyWholeAndAsA503(String page) {
    assertThat(classify(503, page))
        .extracting(Verdict::bucket, Verdict::mayHaveActed)
        .containsExactly(Bucket.TRANSIENT, false);
    assertThat(classify(502, page).mayHaveActed()).isTrue();
    assertThat(classify(504, page).mayHaveActed()).isTrue();
    assertThat(classify(503, "{\"mailer said\":\"" + page + "\"}").mayHaveActed()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ENVOY + "reset reason: connection termination",
        ENVOY + "reset reason: remote reset, transport failure reason: connection failure",
        ENVOY + "retried and the latest reset reason: remote connection failure",
        ENVOY + "retried and the latest reset reason: overflow",
        "<html><head><title>503 Backend fetch failed</title></head></html>",
        "first byte timeout",
        "{\"error\":{\"code\":503,\"status\":\"UNAVAILABLE\"}}",
        "<html><head><title>Timeout</title></head><body><h1>Timeout</h1></body></html>",
        "Service Unavailable",
        NGINX + "</body></html>"
      })
  void anyOther503ProvesNothingEvenWithRetryAfter(String page) {
    assertThat(classify(503, page, "Retry-After: 5").mayHaveActed()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    // status, the rule's then and acted, may have acted
    "503, TRANSIENT,       , true",
    "503, TRANSIENT,  false, false",
    "408, TRANSIENT,       , true",
    "302, PERMANENT,       , true",
    "302, CREDENTIAL,      , false",
    "302, CREDENTIAL, true,  true"
  })
  void aRuleIsProofOnlyIfItSaysSoOrReadsARedirectAsALogin(
      int status, Bucket then, Boolean acted, boolean mayHaveActed) {
    List<Rule> rules = List.of(new Rule(List.of(), then, acted, null, "Why."));
    Failure failure = new Failure("POST", "/", new Reply(status, Map.of(), ""), null);
    assertThat(Classifier.classify(rules, failure, false, NOW).mayHaveActed())
        .isEqualTo(mayHaveActed);
  }

  @ParameterizedTest
  @CsvSource({
    "DELETE, 404, true,  true",
    "DELETE, 410, true,  true",
    "DELETE, 404, false, false",
    "DELETE, 400, true,  false",
    "PUT,    404, true,  false"
  })
  void aDeleteMayFindThatItsEarlierAttemptWorked(
      String method, int status, boolean unknownBefore, boolean delivered) {
    Failure failure = new Failure(method, "/", new Reply(status, Map.of(), ""), null);
    assertThat(Classifier.classify(List.of(), failure, unknownBefore, NOW).delivered())
        .isEqualTo(delivered);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text/html             | <form><input name=pw type="password"></form>      | CREDENTIAL
          Text/HTML; charset=x  | <FORM><INPUT TYPE=Password></FORM>                | CREDENTIAL
          application/xhtml+xml | <form><input type="hidden" name="SAMLRequest"/>   | CREDENTIAL
          text/html             | <form method=post action="/users/sign_in"></form> | CREDENTIAL
          text/html             | <!DOCTYPE html><title>Sign in to Acme</title>     | CREDENTIAL
          text/html             | <title>Thanks</title><a href="/login">Log in</a>  |
          text/html             | <title>Blog index</title><form action=/blog-in>   |
          text/html             | {"saved":"<input type=password>"}                 |
          application/xml       | <saved><input type="password"/></saved>           |
          """)
  void aSuccessThatIsALoginPageIsNoDelivery(String type, String body, Bucket bucket) {
    assertThat(classify(200, body, "Content-Type: " + type).bucket()).isEqualTo(bucket);
  }

  @ParameterizedTest
  @CsvSource({
    "application/json, , true",
    ", application/json, true",
    "*/*, text/xml, true",
    "'text/html, application/xml', application/json, false",
    ", application/x-www-form-urlencoded, false",
    ", , false"
  })
  void aPageIsUnexpectedOnlyForARequestAboutData(String accept, String type, boolean data) {
    assertThat(LoginPage.expectsData(accept, type)).isEqualTo(data);
  }

  @Test
  void aConflictAfterAnUnknownOutcomeMayBeOurOwnCallStillRunning() {
    Failure conflict = new Failure("POST", "/", new Reply(409, Map.of(), ""), null);
    assertThat(Classifier.classify(List.of(), conflict, true, NOW).bucket())
        .isEqualTo(Bucket.TRANSIENT);
  }

  @Test
  void aRejectionThatQuotesNginxsWordsPausesNobody() {
    assertThat(classify(400, "{\"bad note\":\"The SSL certificate error\"}").bucket())
        .isEqualTo(Bucket.PERMANENT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Retry-After: 120                              | 120000
          retry-after:  0.25                            | 250
          Retry-After: 0                                | 0
          Retry-After: Tue, 06 Jan 2026 10:01:30 GMT    | 90000
          Retry-After: Mon, 06 Jan 2026 10:01:30 GMT    | 90000
          Retry-After: Tuesday, 06-Jan-26 10:01:30 GMT  | 90000
          Retry-After: Tue Jan  6 10:01:30 2026         | 90000
          Retry-After: 2026-01-06T11:01:30+01:00        | 90000
          retry-after-ms: 1500                          | 1500
          RateLimit-Reset: 30                           | 30000
          X-RateLimit-Reset: 1767693645                 | 45000
          X-Rate-Limit-Reset: 1767693645500             | 45500
          X-RateLimit-Reset-After: 1.5                  | 1500
          RateLimit: "day";r=9;t=900, "min";r=0;t=30    | 30000
          RateLimit: limit=10, remaining=0, reset=7     | 7000
          """)
  void aNamedWaitIsReadInEachForm(String header, long millis) {
    assertThat(classify(429, "", header).namedWait()).isEqualTo(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "soon",
        "-5",
        "NaN",
        "1e9",
        "1767693645",
        "999999999999999",
        "99999999999999999999999",
        "Tue, 32 Jan 2026 10:01:30 GMT",
        "Tue, 06 Jan 1970 10:01:30 GMT",
        "+999999999-12-31T23:59:59Z"
      })
  void aNonsensicalRetryAfterLeavesTheBackoff(String value) {
    Verdict verdict = classify(429, "", "Retry-After: " + value);
    assertThat(verdict.bucket()).isEqualTo(Bucket.TRANSIENT);
    assertThat(verdict.namedWait()).isNull();
  }

  @Test
  void aTimeIsReadAgainstThePartnersClock() {
    Verdict verdict =
        classify(
            503,
            "",
            "Date: Tue, 06 Jan 2026 07:00:00 GMT",
            "Retry-After: Tue, 06 Jan 2026 07:00:10 GMT");
    assertThat(verdict.namedWait()).isEqualTo(Duration.ofSeconds(10));
  }

  @Test
  void theResetTimeOfALimitThatWasNotHitIsNoWait() {
    assertThat(classify(500, "", "X-RateLimit-Reset: 3600").namedWait()).isNull();
    assertThat(classify(429, "", "X-RateLimit-Reset: 3600", "X-RateLimit-Remaining: 9").namedWait())
        .isNull();
  }
}
