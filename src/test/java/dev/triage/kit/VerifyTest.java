package dev.triage.kit;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.sandbox.DeadLetter;
import dev.triage.sandbox.ReplayOption;
import dev.triage.sandbox.Reply;
import dev.triage.sandbox.Request;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.camel.spi.Registry;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Verify routes in Camel. Kills and lost ledgers are the simulator's, and VerifyIT's. */
class VerifyTest extends TriageTestSupport {
  private static final Reply MADE = ok().header("Found", "TRUE").body("found");
  private static final Reply NOT_MADE = ok().header("Found", "false");

  @Override
  protected Path routesFolder() {
    return Path.of("src/test/resources/verify");
  }

  @Override
  protected void bindToRegistry(Registry registry) {
    registry.bind("database", new DriverManagerDataSource("jdbc:none:"));
  }

  @Test
  void eachUnknownOutcomeWaitsAnewAndOnlyTheRoutesBodyReachesTheFeed() {
    partner("bank").replies(status(502), status(503), NOT_MADE, timeout(), MADE, ok());
    send("charges", "1", Map.of("JMSXGroupID", "a", "Customer", "c"));
    send("charges", "2", Map.of("JMSXGroupID", "a"));
    assertThat(waiting()).first().asString().contains("the verification of its call to bank");
    advanceUntilIdle();

    assertThat(calls("bank"))
        .containsExactly("0 POST 1", "10 GET", "11 GET", "11 POST 1", "26 GET", "26 POST 2");
    List<Request> bank = partner("bank").requests();
    String key = bank.get(0).headers().get("Idempotency-Key");
    assertThat(bank.get(1).url()).isEqualTo("https://bank.example/charges");
    assertThat(bank.get(1).headers())
        .containsEntry("asked", "charge 1")
        .containsEntry("key", key)
        .containsEntry("Customer", "c");
    assertThat(bank.get(3).url()).endsWith("/cards");
    assertThat(bank.get(3).headers()).isEqualTo(bank.get(0).headers());
    Request receipt = partner("mailer").requests().get(0);
    assertThat(receipt.body()).isEqualTo("found");
    assertThat(receipt.headers().get("Seen")).isEqualToIgnoringWhitespace("200");
    assertThat(history()).contains("is verified in 10s", "bank has not acted");

    // A replay finds the route's body recorded as the reply.
    partner("bank").replies(disconnected(), MADE);
    partner("mailer").replies(status(400), ok());
    send("charges", "3");
    advanceUntilIdle();
    replay(deadLetter());
    assertThat(calls("bank")).hasSize(8);
    assertThat(calls("mailer")).last().asString().endsWith("POST found");
  }

  @Test
  void callsThatWereNotMadeSpendAttemptsAndKeepToRetryAfter() {
    partner("bank")
        .replies(
            status(503).header("Retry-After", "60"),
            NOT_MADE,
            status(502),
            NOT_MADE,
            status(502),
            NOT_MADE);
    send("baskets", "1");
    advanceUntilIdle();

    assertThat(calls("bank"))
        .containsExactly("0 POST 1", "10 GET", "60 POST 1", "70 GET", "70 POST 1", "80 GET");
    assertThat(partner("mailer").request().url()).as("the fallback").endsWith("/later");

    partner("bank").replies(status(502), NOT_MADE, status(502), MADE);
    send("tried", "2");
    advanceUntilIdle();
    send("tried", "3");
    advanceUntilIdle();
    assertThat(calls("bank")).hasSize(10);
    assertThat(partner("mailer").requests()).extracting(Request::body).containsExactly("1", "2");
    assertThat(delivered()).isEqualTo(3);
  }

  @Test
  void onlyTheRouteItselfCanAnswer() {
    partner("bank").replies(status(502), ok().header("triageActed", "false").body("no idea"));
    send("baskets", "1", Map.of("triageActed", false));
    advanceUntilIdle();
    partner("bank").replies(status(502), ok().header("Found", "maybe"));
    send("baskets", "2");
    advanceUntilIdle();
    partner("bank").replies(status(502), status(500), status(500), status(500));
    send("baskets", "3");
    advanceUntilIdle();

    assertThat(deadLetters()).extracting(DeadLetter::reason).containsOnly("outcome-unknown");
    assertThat(deadLetters()).extracting(DeadLetter::status).containsOnly(502);
    assertThat(deadLetters())
        .extracting(DeadLetter::why)
        .satisfiesExactly(
            why -> assertThat(why).contains("did not set triageActed, with the body `no idea`"),
            why -> assertThat(why).contains("set triageActed to `maybe`"),
            why -> assertThat(why).contains("failed at to https://bank.example/charges", "500"));
    assertThat(partner("mailer").requests()).as("a fallback for the question").isEmpty();

    partner("bank").replies(ok());
    replay(deadLetters().get(0), ReplayOption.CONFIRM_UNKNOWN);
    assertThat(calls("bank")).hasSize(9).last().asString().endsWith("POST 1");

    partner("bank").replies(status(502));
    send("baskets", "4", Map.of("JMSExpiration", now().plusSeconds(5).toEpochMilli()));
    advanceUntilIdle();
    assertThat(deadLetters().get(2).reason()).isEqualTo("outcome-unknown");
    assertThat(deadLetters().get(2).why()).contains("JMSExpiration passed", "yet to be verified");
  }

  @Test
  void eachPartAndEachKindOfEndpointIsVerifiedThroughAPause() {
    partner("bank").replies(ok(), status(502), MADE, status(502), NOT_MADE, ok());
    send("baskets", "a,b,c");
    advance(ofSeconds(5));
    pause("baskets");
    advance(ofSeconds(25));
    resume("baskets");
    advanceUntilIdle();
    assertThat(calls("bank"))
        .containsExactly("0 POST a", "0 POST b", "30 GET", "30 POST c", "40 GET", "40 POST c");

    Reply cut = exception(new SQLException("The connection was lost.", "08007"));
    partner("books")
        .replies(cut, ok().header("triageActed", false), cut, ok().header("triageActed", true));
    send("rows", "1");
    advanceUntilIdle();
    assertThat(partner("books").requests()).hasSize(4);
    assertThat(delivered()).isEqualTo(2);
  }

  @Test
  void aForgottenKeyIsVerifiedEachTimeWithAQuestionOfItsOwn() {
    partner("mailer").replies(status(400));
    partner("plain").replies(ok().body("none"), ok().body("order 1"), status(418));
    send("orders", "1");
    for (int replay = 0; replay < 3; replay++) {
      advance(ofHours(2));
      replay(deadLetter());
      advance(ofMinutes(2));
    }

    assertThat(partner("shop").requests()).as("once more after `none`").hasSize(2);
    List<Request> questions = partner("plain").requests();
    assertThat(questions)
        .extracting(Request::body)
        .containsExactly("order-1", "order-1", "order-1");
    assertThat(questions)
        .extracting(it -> it.headers().get("Idempotency-Key"))
        .doesNotHaveDuplicates()
        .doesNotContain("order-1");
    assertThat(calls("mailer")).hasSize(3).last().asString().endsWith("order 1");
    assertThat(deadLetter().why()).as("a default before a handled failure").contains("did not set");
  }

  @Test
  void anOperatorWhoSaysThatThePartnerActedGetsTheStepsAfterTheCall() {
    partner("plain").replies(timeout());
    partner("mailer").replies(status(400), ok());
    send("plain", "1");
    advanceUntilIdle();
    assertThatThrownBy(() -> replay(deadLetter())).hasMessageContaining("CONFIRM_ACTED");

    replay(deadLetter(), ReplayOption.CONFIRM_ACTED);
    assertThat(deadLetter().reason()).isEqualTo("rejected");
    replay(deadLetter());

    assertThat(partner("plain").requests()).hasSize(1);
    assertThat(partner("mailer").requests()).extracting(Request::body).containsExactly("1", "1");
    assertThat(delivered()).isEqualTo(1);
  }

  /** Each with its second. */
  private List<String> calls(String partner) {
    return partner(partner).requests().stream()
        .map(it -> (it.at().toSeconds() + " " + it.method() + " " + it.body()).strip())
        .toList();
  }
}
