package dev.triage.feed;

import static dev.triage.testing.Rig.TESTER;
import static dev.triage.testing.Rig.until;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.deadletter.Origin;
import dev.triage.deadletter.recovery.Recovery;
import dev.triage.ledger.Selection;
import dev.triage.messaging.MemoryBudget;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.status.FeedStatus;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.PolicyBroker;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ConsumerInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Wait queues on a real broker. Large messages fill a feed with few, which keeps these quick. */
class WaitQueuesTest extends OnRig {
  private static final int FILL_A_FEED = 200;
  private static final String PADDING = "x".repeat((int) MemoryBudget.FEED_BYTES / FILL_A_FEED);
  private static final int BACKLOG = 2 * FILL_A_FEED;

  private void start(String feedKeys) {
    settings(feedKeys);
    rig.feed("in", "- setBody: {simple: '${header.n}'}\n- toD: PARTNER/${header.to}/orders")
        .start();
  }

  private void settings(String feedKeys) {
    rig.settings(
        """
        partners:
          slow: { url: PARTNER/slow/ }
          fine: { url: PARTNER/fine/, idempotent: true }
        feeds:
          in:
        """
            + feedKeys.indent(4));
  }

  private void send(String to, int from, int count, String body, IntFunction<String> key) {
    rig.queues().sendAll("in", count, body, i -> propertiesOf(to, from + i, key.apply(from + i)));
  }

  /** The key may be null. */
  private static Map<String, Object> propertiesOf(String to, int number, String key) {
    return key == null
        ? Map.of("to", to, "n", number)
        : Map.of("to", to, "n", number, "JMSXGroupID", key);
  }

  private void pauseWithBacklog() {
    rig.triage().controls().pause("slow", TESTER);
    send("slow", 0, BACKLOG, PADDING, n -> "k" + n % 7);
  }

  private void assertThatOthersGo(int number) {
    send("fine", number, 1, "", n -> "other");
    until("the other partner's call", () -> numbersTo("fine").contains(number));
  }

  private List<Integer> numbersTo(String partner) {
    return calls().stream()
        .filter(call -> call.target().startsWith("/" + partner) && !call.method().equals("HEAD"))
        .map(call -> Integer.parseInt(call.body()))
        .toList();
  }

  private void assertThatAllGoInOrder(int count, int keys) {
    until("the backlog", () -> numbersTo("slow").size() >= count);
    until("an empty index", () -> rig.queues().browse(WaitQueues.indexOf("in")).isEmpty());
    assertThat(
            numbersTo("slow").stream()
                .collect(groupingBy(n -> n % keys, mapping(n -> n, toList()))))
        .isEqualTo(IntStream.range(0, count).boxed().collect(groupingBy(n -> n % keys)));
    for (int queue = 0; queue < WaitQueues.COUNT; queue++) {
      assertThat(rig.queues().browse(WaitQueues.nameOf("in", queue))).isEmpty();
    }
    until("an empty queue", () -> rig.queues().browse("in").isEmpty());
  }

  private static String idOf(String messageId) throws JMSException {
    ActiveMQMessage message = new ActiveMQMessage();
    message.setJMSMessageID(messageId);
    return Origin.of(new ActiveMqMessage(message), "in").id();
  }

  private void awaitWaiting(int count) {
    until(
        count + " waiting",
        () -> {
          FeedStatus status = rig.status("in");
          return status.onWaitQueues() > 0 && status.onWaitQueues() + status.held() == count;
        });
  }

  @Test
  @Tag("system")
  void moreSmallMessagesThanAFeedCanHoldDelayNoOtherPartner() throws Exception {
    int count = MemoryBudget.FEED_MESSAGES + 500;
    rig.settings("partners:\n  slow: { url: PARTNER/slow/, idempotent: true }")
        .feed("in", "- setBody: {simple: '${header.n}'}\n- toD: PARTNER/${header.to}/orders");
    try (PolicyBroker broker = new PolicyBroker(policy -> {})) {
      rig.broker(broker.url(), ActiveMqBroker.Access.OPEN).start();
      rig.triage().controls().pause("slow", TESTER);
      send("slow", 0, count, "", n -> "k" + n % 500);

      assertThatOthersGo(0);
      assertThat(broker.queue("in").getConsumers().get(0).countBeforeFull())
          .as("the prefetch, which a move must not widen")
          .isLessThanOrEqualTo(ActiveMqBroker.PREFETCH + 2_000);

      rig.triage().controls().resume("slow", TESTER);
      assertThatAllGoInOrder(count, 500);
      rig.stop();
    }
  }

  @Test
  void aBacklogKeepsItsOrderThroughARestartAndALostLedger() throws IOException {
    start("order: key");
    pauseWithBacklog();
    assertThatOthersGo(0);
    awaitWaiting(BACKLOG);
    assertThat(rig.status("in").moved()).isNotEmpty();

    rig.triage().controls().pause("in", TESTER);
    rig.restart();
    until("the recovered copies", () -> rig.status("in").held() > 0);
    awaitWaiting(BACKLOG - rig.queues().browse("in").size());
    rig.triage().controls().resume("in", TESTER);
    send("slow", BACKLOG, 20, "", n -> "k" + n % 7);
    assertThatOthersGo(1);
    awaitWaiting(BACKLOG + 20);

    rig.stop();
    try (var files = Files.newDirectoryStream(rig.data(), "ledger.db*")) {
      for (var file : files) {
        Files.delete(file); // The pause goes with it.
      }
    }
    rig.start();
    assertThatAllGoInOrder(BACKLOG + 20, 7);
    assertThat(rig.deadLetters("in")).isEmpty();
  }

  @Test
  @Tag("system")
  void aMessageOnAWaitQueueKeepsItsIdAndCanBeSkippedOrExpire() throws JMSException {
    start("order: key");
    pauseWithBacklog();
    // Not k0: the oldest key's copies may all be read back once more, and pass through memory.
    Map<String, Object> last = Map.of("to", "slow", "n", -1, "JMSXGroupID", "k6");
    String skipped = rig.queues().send("in", "skipped", last);
    String expired =
        rig.queues()
            .send(
                "in",
                session -> {
                  Message message = session.createTextMessage("expired");
                  message.setStringProperty("JMSXGroupID", "k0");
                  message.setJMSExpiration(System.currentTimeMillis() + 1);
                  return message;
                });
    send("slow", BACKLOG, FILL_A_FEED, PADDING, n -> "k" + n % 7);
    assertThatOthersGo(0);
    awaitWaiting(BACKLOG + FILL_A_FEED + 2);

    String id = idOf(skipped);
    until("its move", () -> rig.triage().status(id, 1).feeds().get(0).waiting().isEmpty());
    assertThat(rig.triage().controls().skip(id, TESTER)).contains("wait queues");
    until("the skip", () -> rig.status("in").deadLettered() == 1);
    until("its record", () -> rig.triage().audit().latest(1).get(0).outcome().equals("done"));
    rig.triage().controls().resume("slow", TESTER);

    assertThatAllGoInOrder(BACKLOG + FILL_A_FEED, 7);
    List<Message> letters = rig.deadLetters("in");
    assertThat(letters).hasSize(2);
    assertThat(letters.get(0).getStringProperty("triageMessageId")).isEqualTo(skipped);
    assertThat(letters.get(0).getStringProperty("triageReason")).isEqualTo("skipped");
    assertThat(letters.get(0).propertyExists("triageWait")).isFalse();
    assertThat(letters.get(1).getStringProperty("triageMessageId")).isEqualTo(expired);
    assertThat(letters.get(1).getStringProperty("triageReason")).isEqualTo("expired");
  }

  @Test
  void aMessageKeepsItsAttemptsAndItsIdempotencyKey() throws JMSException {
    start("order: none\nretry: { attempts: 2, first-wait: 10ms }");
    rig.partner.answer(
        call -> {
          if (call.body().equals("-1")) {
            rig.triage().controls().pause("slow", TESTER);
            return Answer.status(429);
          }
          return Answer.status(200);
        });
    send("slow", -1, 1, "", n -> null);
    rig.awaitCalls(1);
    until("its turn at the gate", () -> rig.gate("slow").waiting() == 1);
    pauseWithBacklog();
    until("its move", () -> rig.status("in").waiting().stream().noneMatch(it -> it.attempts() > 0));
    long movedAt = System.currentTimeMillis();

    rig.partner.answer(call -> Answer.status(call.body().equals("-1") ? 429 : 200));
    rig.triage().controls().resume("slow", TESTER);
    rig.awaitSettled("in", BACKLOG + 1);

    Message letter = onlyDeadLetter("exhausted");
    assertThat(letter.getIntProperty("triageAttempts")).isEqualTo(2);
    // `give-up-after` counts from this time.
    assertThat(Instant.parse(letter.getStringProperty("triageFirstAttemptAt")).toEpochMilli())
        .isLessThan(movedAt);
    assertThat(calls().stream().filter(call -> call.body().equals("-1")))
        .extracting(call -> call.header("Idempotency-Key"))
        .hasSize(2)
        .containsOnly(calls().get(0).header("Idempotency-Key"));
  }

  @Test
  @Tag("system")
  void aChangeOfTheKeyWaitsForTheMessagesThatHaveTheOldOne() {
    start("order: key");
    pauseWithBacklog();
    assertThatOthersGo(0);

    settings("key: ${header.n}");
    until(
        "the reason",
        () -> String.valueOf(rig.status("in").why()).contains("put the old setting back"));
    send("fine", 1, 1, "", n -> "other");
    settings("order: key");
    until("the other partner's call", () -> numbersTo("fine").contains(1));

    // A message that stayed on the feed's own queue would get the new key, and have no order.
    until("the last move", () -> rig.queues().browse("in").isEmpty());
    settings("key: ${header.n}");
    until(
        "the reason",
        () -> String.valueOf(rig.status("in").why()).contains("put the old setting back"));
    send("fine", 2, 1, "", n -> "other");
    rig.triage().controls().resume("slow", TESTER);
    assertThatAllGoInOrder(BACKLOG, 7);
    until("the other partner's call", () -> numbersTo("fine").contains(2));
    assertThat(calls().get(calls().size() - 1)).extracting(Call::body).isEqualTo("2");
  }

  @Test
  @Tag("system")
  void aReplayReachesAStrictFeedBehindMoreMessagesThanItCanHold() {
    start("order: strict");
    rig.partner.answer(call -> Answer.status(400));
    send("slow", 0, BACKLOG, PADDING, n -> null);
    until("the hold", () -> rig.status("in").behindHolds() == BACKLOG - 1);
    assertThat(rig.status("in").onWaitQueues()).isPositive();

    rig.partner.answer(call -> Answer.status(200));
    var letter = Selection.of(List.of(rig.status("in").holds().get(0).id()));
    var options = new Recovery.Options(0, false, false, null);
    rig.triage().deadLetters().recovery().replay(letter, options, Duration.ZERO, TESTER);

    rig.awaitSettled("in", BACKLOG + 1);
    assertThat(numbersTo("slow").subList(1, BACKLOG + 1))
        .isEqualTo(IntStream.range(0, BACKLOG).boxed().toList());
  }

  @Test
  @Tag("system")
  void aSearchForAHeldKeySaysWhichDeadLetterItsMovedMessagesWaitFor() {
    start("after-dead-letter: hold");
    rig.partner.answer(call -> Answer.status(400));
    send("slow", 0, BACKLOG, PADDING, n -> "k");
    until("the hold", () -> rig.status("in").behindHolds() == BACKLOG - 1);
    until("a move", () -> rig.status("in").onWaitQueues() > 0);

    assertThat(rig.triage().status("k", 1).feeds().get(0).moved())
        .extracting(FeedStatus.Moved::waitsFor)
        .containsExactly("the dead letter " + rig.status("in").holds().get(0).id());
  }

  @Test
  void aUserWhoMayNotUseWaitQueuesGetsAFullFeedAndItsReason() throws Exception {
    BrokerPlugin forbid =
        next ->
            new BrokerFilter(next) {
              @Override
              public Subscription addConsumer(ConnectionContext context, ConsumerInfo info)
                  throws Exception {
                if (info.getDestination().getPhysicalName().startsWith(WaitQueues.PREFIX)) {
                  throw new SecurityException("not authorized");
                }
                return super.addConsumer(context, info);
              }
            };
    assertThatRefusalLosesNothing(forbid, "may not use triage.wait.in.*");
  }

  @Test
  void aBrokerThatRefusesOneCopyTakesNoPartOfTheMove() throws Exception {
    AtomicBoolean refuse = new AtomicBoolean();
    BrokerPlugin everyOther =
        next ->
            new BrokerFilter(next) {
              @Override
              public void send(
                  ProducerBrokerExchange exchange, org.apache.activemq.command.Message message)
                  throws Exception {
                if (message.getDestination().getPhysicalName().startsWith(WaitQueues.PREFIX)
                    && refuse.getAndSet(!refuse.get())) {
                  throw new SecurityException("no room here");
                }
                super.send(exchange, message);
              }
            };
    assertThatRefusalLosesNothing(everyOther, "no room here");
  }

  private void assertThatRefusalLosesNothing(BrokerPlugin refusal, String reason) throws Exception {
    int count = FILL_A_FEED + 20;
    try (PolicyBroker broker = new PolicyBroker(policy -> {}, refusal)) {
      rig.broker(broker.url(), ActiveMqBroker.Access.OPEN);
      start("order: key");
      rig.triage().controls().pause("slow", TESTER);
      send("slow", 0, count, PADDING, n -> "k" + n % 7);

      until(
          "a full feed",
          () ->
              rig.status("in").state().equals("full")
                  && String.valueOf(rig.status("in").why()).contains(reason));
      until(
          "the alert",
          () ->
              rig.triage().alerts().open().stream()
                  .anyMatch(it -> it.reason().equals("cannot-move")));

      rig.triage().controls().resume("slow", TESTER);
      until("the backlog", () -> numbersTo("slow").size() >= count);
      assertThat(numbersTo("slow").stream().collect(groupingBy(n -> n % 7)))
          .isEqualTo(IntStream.range(0, count).boxed().collect(groupingBy(n -> n % 7)));
      rig.stop();
    }
  }
}
