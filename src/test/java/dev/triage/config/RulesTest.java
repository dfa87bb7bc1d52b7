package dev.triage.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Failure;
import dev.triage.policy.Reply;
import dev.triage.policy.Rule;
import dev.triage.policy.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RulesTest {
  @TempDir Path routes;

  private List<Rule> rules(String keys) throws IOException {
    Files.writeString(
        routes.resolve("triage.yaml"), "partners: {p: {url: http://p, " + keys + "}}");
    return Config.load(routes, Map.of()).partners().get(0).rules();
  }

  private static Verdict classify(List<Rule> rules, int status, String header, String body) {
    Map<String, String> headers =
        header == null ? Map.of() : Map.of(header.split(": ", 2)[0], header.split(": ", 2)[1]);
    Reply reply = new Reply(status, headers, body == null ? "" : body);
    return Classifier.classify(
        rules, new Failure("POST", "/v1/orders", reply, null), false, Instant.EPOCH);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          status: 404                              | true
          status: 4XX                              | true
          status: 400-404                          | true
          status: [400, 404]                       | true
          status: '40[34]'                         | true
          status: 405-499                          | false
          status: 404, method: post                | true
          status: 404, method: [GET, PUT]          | false
          status: 404, path: orders$               | true
          status: 404, path: ^/orders              | false
          header: 'x-cause: GONE'                  | true
          header: {X-Cause: ^gone$}                | true
          header: {Cause: gone}                    | false
          header: {X-Cause: gone, X-Other: x}      | false
          body: no.*order                          | true
          body: NO SUCH                            | false
          exception: IOException                   | false
          """)
  void aRuleMatchesWhenAllItsConditionsHold(String when, boolean matches) throws IOException {
    List<Rule> rules = rules("rules: [{" + when + ", then: delivered, why: Mine.}]");
    assertThat(classify(rules, 404, "X-Cause: gone", "no such\norder").delivered())
        .isEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource({
    "exception: IllegalStateException,             TRANSIENT",
    "exception: java.lang.RuntimeException,        TRANSIENT",
    "exception: StateException,                    PERMANENT",
    "'exception: Illegal.*, body: pool is empty',  TRANSIENT",
    "'exception: Illegal.*, body: something else', PERMANENT",
    "body: pool is empty,                          PERMANENT"
  })
  void anExceptionRuleSeesTheCauseChain(String when, Bucket bucket) throws IOException {
    List<Rule> rules = rules("rules: [{" + when + ", then: transient, why: Mine.}]");
    var thrown = Exceptions.describe(new Exception(new IllegalStateException("pool is empty")));
    Failure failure = new Failure("", "", null, thrown);
    assertThat(Classifier.classify(rules, failure, false, Instant.EPOCH).bucket())
        .isEqualTo(bucket);
  }

  @Test
  void ownRulesComeBeforeThePresetAndTheFirstMatchWins() throws IOException {
    List<Rule> rules =
        rules(
            "like: stripe, rules: [{status: 409, then: delivered, why: First.},"
                + " {status: 409, then: permanent, why: Second.}]");
    assertThat(classify(rules, 409, null, "").why()).isEqualTo("First.");
  }

  @Test
  void aRuleCanSayThatThePartnerDidNotAct() throws IOException {
    String rule = "rules: [{status: 500, then: transient, why: Mine.%s}]";
    assertThat(classify(rules(rule.formatted("")), 500, null, "").mayHaveActed()).isTrue();
    assertThat(classify(rules(rule.formatted(", acted: false")), 500, null, "").mayHaveActed())
        .isFalse();
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aPatternThatWouldBacktrackForeverEndsAndSeesOnlyTheStartOfTheBody() throws IOException {
    List<Rule> rules = rules("rules: [{body: '(a*)*(.*a){12}b', then: transient, why: Mine.}]");
    assertThat(classify(rules, 200, null, "a".repeat(Reply.BODY_LIMIT) + "b").delivered()).isTrue();
    assertThat(classify(rules, 200, null, "a".repeat(20) + "b").delivered()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          aws        | 400 | x-amzn-ErrorType: ThrottlingException:http://x | | TRANSIENT | false
          aws        | 403 | x-amzn-ErrorType: ExpiredTokenException | | CREDENTIAL | false
          aws        | 400 | | <Error><Code>Throttling</Code></Error> | TRANSIENT | false
          aws        | 400 | | <Error><Code>ExpiredToken</Code></Error> | CREDENTIAL | false
          aws        | 400 | | {"__type":"a#ValidationException","message":"ThrottlingException"} | PERMANENT | false
          aws        | 400 | | {"__type":"LimitExceededException"} | TRANSIENT | false
          aws        | 409 | | <Error><Code>LimitExceeded</Code></Error> | PERMANENT | false
          aws        | 509 | | <Error><Code>BandwidthLimitExceeded</Code></Error> | TRANSIENT | false
          aws        | 200 | | <Error><Code>InternalError</Code></Error> | TRANSIENT | true
          aws        | 200 | | {"UnprocessedItems":{"orders":[]}} | TRANSIENT | true
          aws        | 200 | | {"UnprocessedItems":{}} | | true
          aws        | 200 | | {"FailedEntryCount":2} | PERMANENT | true
          aws        | 200 | | {"FailedEntryCount":0} | | true
          github     | 200 | | {"errors":[{"type":"RATE_LIMITED"}]} | TRANSIENT | false
          github     | 200 | | {"errors":[{"type":"INSUFFICIENT_SCOPES"}]} | CREDENTIAL | false
          github     | 200 | | {"errors":[{"message":"Parse error"}]} | PERMANENT | false
          github     | 200 | | {"data":null,"errors":[{"message":"Something went wrong while executing your query."}]} | TRANSIENT | true
          github     | 200 | | {"data":{"a":null},"errors":[{"type":"NOT_FOUND","locations":[]}]} | PERMANENT | true
          github     | 201 | | {"title":"We hit a secondary rate limit"} | | true
          google     | 403 | | {"error":{"errors":[{"reason":"userRateLimitExceeded"}]}} | TRANSIENT | false
          google     | 400 | | {"error":{"details":[{"reason":"API_KEY_INVALID"}]}} | CREDENTIAL | false
          google     | 403 | | {"error":{"errors":[{"reason":"insufficientFilePermissions"}]}} | PERMANENT | false
          google     | 409 | | {"error":{"status":"ABORTED"}} | TRANSIENT | false
          google     | 409 | | {"error":{"status":"ALREADY_EXISTS"}} | PERMANENT | false
          google     | 499 | | {"error":{"status":"CANCELLED"}} | TRANSIENT | true
          salesforce | 500 | | [{"errorCode":"UNABLE_TO_LOCK_ROW"}] | TRANSIENT | false
          salesforce | 400 | | [{"errorCode":"API_DISABLED_FOR_ORG"}] | CREDENTIAL | false
          salesforce | 403 | | [{"errorCode":"API_CURRENTLY_DISABLED"}] | TRANSIENT | false
          salesforce | 403 | | [{"message":"API is disabled for this User","errorCode":"API_CURRENTLY_DISABLED"}] | CREDENTIAL | false
          salesforce | 200 | | [{"success":true},{"success":false}] | PERMANENT | true
          salesforce | 201 | | {"id":"1","success":true,"errors":[]} | | true
          shopify    | 200 | | {"errors":[{"extensions":{"code":"INTERNAL_SERVER_ERROR"}}]} | TRANSIENT | true
          shopify    | 200 | | {"errors":[{"extensions":{"code":"ACCESS_DENIED"}}]} | CREDENTIAL | false
          shopify    | 200 | | {"errors":[{"extensions":{"code":"MAX_COST_EXCEEDED"}}]} | PERMANENT | false
          shopify    | 200 | | {"errors":[{"message":"x"}],"data":{"a":null}} | PERMANENT | true
          shopify    | 200 | | {"data":{"a":{"userErrors":[{"message":"x"}]}}} | PERMANENT | false
          shopify    | 200 | | {"data":{"a":{"userErrors":[]}}} | | true
          shopify    | 402 | | | CREDENTIAL | false
          shopify    | 423 | | | CREDENTIAL | false
          slack      | 200 | | {"ok":false,"error":"ratelimited"} | TRANSIENT | false
          slack      | 200 | | {"ok":false,"error":"internal_error"} | TRANSIENT | true
          slack      | 200 | | {"ok":false,"error":"channel_not_found"} | PERMANENT | false
          slack      | 200 | | {"ok":true,"message":{"metadata":{"ok":false,"error":"invalid_auth"}}} | | true
          slack      | 404 | | no_service | CREDENTIAL | false
          soap       | 500 | | <s:Fault><faultcode xmlns:w="u">w:FailedAuthentication</faultcode> | CREDENTIAL | false
          soap       | 500 | | <Fault><faultcode>Client</faultcode> | PERMANENT | false
          soap       | 200 | | <e:Fault><e:Code><e:Value>e:Receiver</e:Value> | TRANSIENT | true
          soap       | 200 | | <s:Body><s:Fault><faultcode>my:Odd</faultcode> | PERMANENT | true
          soap       | 200 | | <s:Body><Role><Value>Client</Value></Role> | | true
          stripe     | 500 | stripe-should-retry: false | | PERMANENT | true
          stripe     | 400 | Stripe-Should-Retry: true | | TRANSIENT | false
          stripe     | 409 | Stripe-Should-Retry: false | | PERMANENT | false
          stripe     | 401 | Stripe-Should-Retry: false | | CREDENTIAL | false
          stripe     | 402 | | {"error":{"code":"card_declined"}} | PERMANENT | false
          stripe     | 200 | Stripe-Should-Retry: false | | | true
          """)
  void aPresetReadsItsVendorsReplies(
      String like, int status, String header, String body, Bucket bucket, boolean acted) {
    assertThat(classify(RuleReader.preset(like), status, header, body))
        .extracting(Verdict::bucket, Verdict::mayHaveActed)
        .containsExactly(bucket, acted);
  }
}
