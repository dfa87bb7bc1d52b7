package dev.triage.demo;

import dev.triage.app.Triage;
import dev.triage.demo.SampleServer.Answer;
import dev.triage.gate.PartnerStatus;
import dev.triage.messaging.BrokerException;
import dev.triage.status.FeedStatus;
import jakarta.jms.JMSException;
import jakarta.jms.TextMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.springframework.jms.core.JmsTemplate;

/**
 * The demo's scenes. Each sends real messages, and says how it ended only after the engine's own
 * counters show it.
 */
final class Tour {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int SCENES = 8;
  private static final int ALWAYS = Integer.MAX_VALUE;
  private static final Answer DOWN = Answer.error(503, "down for maintenance");

  private final Triage triage;
  private final SamplePartner partner;
  private final Consumer<String> say;
  private final Duration readingTime;

  private int scene;

  Tour(Triage triage, SamplePartner partner, Consumer<String> say, Duration readingTime) {

    this.triage = triage;
    this.partner = partner;

    this.say = say;
    this.readingTime = readingTime;
  }

  static String order(String id, int quantity) {
    return "{\"order\":{\"id\":\"%s\",\"lines\":[{\"sku\":\"TEA-1\",\"quantity\":%s,\"price\":19.99}]}}"
        .formatted(id, quantity);
  }

  void play() throws BrokerException, JMSException, InterruptedException, TimeoutException {
    begin("All is well. An order is mapped and sent to the warehouse.");
    sendUntil("orders", "order-1", order("order-1", 3), FeedStatus::delivered);
    end("Delivered.");

    begin("A short failure. The warehouse answers 503 twice: that is transient.");
    partner.misbehave("warehouse", DOWN, 2);
    sendUntil("orders", "order-2", order("order-2", 1), FeedStatus::delivered);
    end("Delivered on the third attempt, with no dead letter and no alert.");

    begin("An outage. The warehouse answers 503 to every attempt.");
    partner.misbehave("warehouse", DOWN, ALWAYS);
    sendUntil("orders", "order-3", order("order-3", 2), FeedStatus::deadLettered);
    end("Dead-lettered as exhausted. It can be replayed now that the warehouse is back.");

    begin("An invalid order, with a quantity of 0. The warehouse answers 422: that is permanent.");
    sendUntil("orders", "order-4", order("order-4", 0), FeedStatus::deadLettered);
    end("Dead-lettered as rejected after one call, with the warehouse's response.");

    begin("The bank takes a charge and hangs up. A retry could charge twice.");
    partner.misbehave("bank", Answer.HANG_UP, 1);
    sendUntil("payments", "payment-1", payment("order-1", "59.97"), FeedStatus::deadLettered);
    end("Dead-lettered as outcome-unknown, and charged once. An operator asks the bank.");

    begin("The wallet has a verify route. It takes one refund and hangs up, and loses another.");
    partner.misbehave("wallet", Answer.HANG_UP, 1);
    sendUntil("refunds", "refund-1", payment("order-8", "4.50"), FeedStatus::delivered);
    partner.misbehave("wallet", Answer.error(502, "bad gateway"), 1);
    sendUntil("refunds", "refund-2", payment("order-9", "7.25"), FeedStatus::delivered);
    end(
        "Triage asked the wallet and repeated only the second. Each was paid once, with no dead letter.");

    begin("A product is looked up twice, and the catalogue goes down in between.");
    lookUp("lookup-1");
    partner.misbehave("catalogue", DOWN, ALWAYS);
    end("The fallback answered from the cache: " + lookUp("lookup-2"));

    begin("A charge succeeds, but the mailer answers 401: that is a credential failure.");
    partner.misbehave("mailer", Answer.error(401, "this account is locked"), ALWAYS);
    send("payments", "payment-2", payment("order-2", "19.99"));
    await(
        () ->
            triage.status(null, 0).partners().stream()
                .anyMatch(
                    it -> it.name().equals("mailer") && it.state() == PartnerStatus.State.PAUSED));
    end("The mailer is paused and gets no more calls. The receipt waits, with no attempt spent.");
  }

  private static String payment(String order, String amount) {
    return "{\"order\":\"%s\",\"amount\":%s}".formatted(order, amount);
  }

  private void begin(String what) {
    say.accept("\n== " + ++scene + " of " + SCENES + ". " + what);
  }

  private void end(String outcome) throws InterruptedException {
    partner.behave();
    say.accept("=> " + outcome);
    Thread.sleep(readingTime.toMillis());
  }

  private void sendUntil(String feed, String id, String body, ToLongFunction<FeedStatus> counter)
      throws BrokerException, InterruptedException, TimeoutException {
    long before = count(feed, counter);
    send(feed, id, body);
    await(() -> count(feed, counter) > before);
  }

  private long count(String feed, ToLongFunction<FeedStatus> counter) {
    return triage.status(null, 0).feed(feed).map(counter::applyAsLong).orElse(0L);
  }

  private String lookUp(String id) throws BrokerException, JMSException, TimeoutException {
    var headers = Map.of("JMSCorrelationID", id, "JMSReplyTo", "products.answers");
    triage.queues().sendAll("products", List.of("{\"sku\":\"TEA-1\"}"), headers);
    JmsTemplate jms = new JmsTemplate(triage.broker().asFactory());
    jms.setReceiveTimeout(PATIENCE.toMillis());
    if (jms.receive("products.answers") instanceof TextMessage answer
        && !answer.propertyExists("triageError")) {
      return answer.getText();
    }
    throw offScript();
  }

  private void send(String queue, String id, String body) throws BrokerException {
    triage.queues().sendAll(queue, List.of(body), Map.of("JMSCorrelationID", id));
  }

  private void await(BooleanSupplier happened) throws InterruptedException, TimeoutException {
    long start = System.nanoTime();
    while (!happened.getAsBoolean()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw offScript();
      }
      Thread.sleep(50);
    }
  }

  private TimeoutException offScript() {
    return new TimeoutException(
        "Scene " + scene + " did not end as the sample routes would have it. Were they edited?");
  }
}
