package dev.triage.kit;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.sandbox.QueuedMessage;
import dev.triage.sandbox.ReplayOption;
import dev.triage.sandbox.Request;
import java.util.Map;
import org.apache.camel.component.mock.MockEndpoint;
import org.junit.jupiter.api.Test;

/** The samples in routes/, tested as a user would. */
class SamplesTest extends TriageTestSupport {
  private static String order(int id, String sku) {
    return "{\"order\": {\"id\": %d, \"lines\": [{\"sku\": \"%s\", \"quantity\": 3, \"price\": 1.10}]}}"
        .formatted(id, sku);
  }

  @Test
  void anOrderWaitsForTheOneBeforeItAndHoldsUpNoOther() throws InterruptedException {
    partner("warehouse").replies(refused(), ok());
    send("orders", order(1, "first"));
    send("orders", order(1, "second"));
    send("orders", order(2, "other"));
    advance(ofMillis(499));
    assertThat(waiting())
        .hasSize(2)
        .startsWith("A message of orders waits for its next attempt, in 1ms.");

    advance(ofMillis(1));
    MockEndpoint warehouse = getMockEndpoint("mock:warehouse");
    warehouse.expectedMessageCount(4);
    warehouse.message(1).body().contains("other");
    warehouse.message(2).body().contains("first");
    warehouse.message(3).body().contains("second");
    warehouse.allMessages().body().contains("\"total\":3.30");
    warehouse.expectedHeaderReceived("Content-Type", "application/json");
    warehouse.assertIsSatisfied();
    assertThat(delivered()).isEqualTo(3);
  }

  @Test
  void aPaymentIsChargedOnlyOnceThroughAFailedReceiptAndAReplay() {
    partner("bank").replies(status(429).header("Retry-After", 3600), ok().body("ch_1"));
    partner("mailer").replies(status(422), ok());
    send("payments", "{}");
    advanceUntilIdle();
    assertThat(partner("bank").waits().get(0)).isBetween(ofMinutes(60), ofMinutes(66));
    assertThat(deadLetter().partner()).isEqualTo("mailer");

    replay(deadLetter());
    assertThat(requests())
        .extracting(Request::path)
        .containsExactly("/bank/charges", "/bank/charges", "/mailer/receipts", "/mailer/receipts");
    assertThat(requests().get(3).body()).isEqualTo("ch_1");
    assertThat(deadLetters()).isEmpty();

    partner("bank").replies(timeout(), ok());
    send("payments", "{}");
    advance(ofSeconds(30));
    assertThat(deadLetter().reason()).isEqualTo("outcome-unknown");
    assertThatThrownBy(() -> replay(deadLetter()))
        .hasMessageContaining("ReplayOption.CONFIRM_UNKNOWN");
    replay(deadLetter(), ReplayOption.CONFIRM_UNKNOWN);
    assertThat(delivered()).isEqualTo(2);
  }

  @Test
  void aReceiptInXmlIsRetriedAndARenewalInJavaIsNot() {
    partner("mailer").replies(disconnected(), ok());
    partner("bank").replies(disconnected());
    send("receipts", "{}");
    send("renewals", "free", Map.of("plan", "trial"));
    send("renewals", "paid", Map.of("plan", "yearly"));
    advanceUntilIdle();

    assertThat(partner("mailer").requests()).hasSize(2);
    assertThat(partner("bank").request().body()).isEqualTo("paid");
    assertThat(deadLetter().reason()).isEqualTo("outcome-unknown");
    assertThat(delivered()).isEqualTo(2);
  }

  @Test
  void whileTheCatalogueIsDownOnlyAProductSeenBeforeIsAnswered() {
    Map<String, String> asking = Map.of("JMSReplyTo", "answers");
    String odd = "{\"sku\": \"A/1,'${x}')?\"}";
    partner("catalogue").replies(ok().body("old"), ok().body("new"), status(503));
    send("products", odd, asking);
    send("products", odd, asking);
    send("products", odd, asking);
    send("products", "{\"sku\": \"B\"}", asking);
    advanceUntilIdle();

    assertThat(requests().get(0).path()).matches("/catalogue/products/A%2F1[^/?]*");
    assertThat(queue("answers"))
        .filteredOn(answer -> !answer.headers().containsKey("triageReason"))
        .extracting(QueuedMessage::body)
        .containsExactly("old", "new", "new");
    assertThat(queue("answers")).hasSize(4);
    assertThat(deadLetter().message().body()).contains("\"B\"");
  }
}
