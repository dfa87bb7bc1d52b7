package dev.triage.messaging;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.triage.deadletter.Origin;
import dev.triage.messaging.OwnerMark.CleanStop;
import dev.triage.messaging.QueueScan.Item;
import dev.triage.messaging.WaitQueues.Arrival;
import dev.triage.messaging.WaitQueues.IndexRecord;
import dev.triage.messaging.WaitQueues.Move;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.artemis.ArtemisAdapter;
import dev.triage.messaging.client.BrokerAdapter;
import dev.triage.messaging.client.JmsQueueClient;
import dev.triage.messaging.topics.TopicRelays;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** What the core relies on, asked of a real broker. Each test has a queue of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class BrokerContract {
  protected BrokerAdapter broker;
  protected Consumers consumers;
  protected QueueClient client;
  protected Queues jms;
  protected String queue;

  /** Starts a broker with default settings, and returns how to reach it. */
  protected abstract ActiveMqBroker start(Path folder) throws Exception;

  protected abstract void stop() throws Exception;

  protected abstract Class<? extends BrokerAdapter> expectedAdapter();

  @BeforeAll
  void connect(@TempDir Path folder) throws Exception {
    broker = ArtemisAdapter.orClassic(start(folder));
    consumers = broker.consumers(Clock.system());
    client = broker.queues(Clock.system());
    jms = new Queues(broker.asFactory());
  }

  @BeforeEach
  void nameTheQueue(TestInfo test) {
    queue = test.getTestMethod().orElseThrow().getName();
  }

  @AfterAll
  void disconnect() throws Exception {
    jms.close();
    client.close();
    consumers.close();
    stop();
  }

  @Test
  void theBrokerSaysWhatItIs() {
    assertThat(broker).isInstanceOf(expectedAdapter());
  }

  @Test
  void ofManyWhoAskAtOnceOneGetsTheLease() throws Exception {
    List<CompletableFuture<Subscription>> asking = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      asking.add(CompletableFuture.supplyAsync(this::tryLease, job -> new Thread(job).start()));
    }
    List<Subscription> granted =
        asking.stream().map(CompletableFuture::join).filter(Objects::nonNull).toList();

    assertThat(granted).hasSize(1);
    assertThat(consumers.backlogOf(queue)).isEqualTo(Consumers.Backlog.LEASED);
    granted.get(0).close();
    until("a free lease", () -> consumers.backlogOf(queue) == Consumers.Backlog.NONE);
  }

  @Test
  void waitingForALeaseOfAnyKindAddsNoWarningsToTheBrokersLog() throws Exception {
    List<Callable<AutoCloseable>> kinds =
        List.of(
            () -> consumers.lease(queue),
            () -> client.scan(queue),
            () -> broker.topics().connect("relay, of *." + queue));
    for (Callable<AutoCloseable> take : kinds) {
      try (AutoCloseable held = take.call()) {
        assertThat(held).isNotNull();
        assertThat(take.call()).isNull();
        assertThat(warningsWhileRefused(take)).isEmpty();
      }
      until(
          "a free lease",
          () -> {
            try (AutoCloseable next = take.call()) {
              return next != null;
            }
          });
    }
  }

  /**
   * Those that name the queue. Classic has one more for each refusal, which comes seconds later.
   */
  private List<String> warningsWhileRefused(Callable<AutoCloseable> take) throws Exception {
    var log = (Logger) LoggerFactory.getLogger("org.apache.activemq");
    var artemis = (Logger) LoggerFactory.getLogger("org.apache.activemq.artemis");
    Level before = artemis.getLevel();
    var heard = new ListAppender<ILoggingEvent>();
    heard.list = new CopyOnWriteArrayList<>();
    heard.start();
    log.addAppender(heard);
    artemis.setLevel(Level.WARN);
    try {
      for (int i = 0; i < 3; i++) {
        assertThat(take.call()).isNull();
      }
    } finally {
      artemis.setLevel(before);
      log.detachAppender(heard);
    }
    return heard.list.stream()
        .map(ILoggingEvent::getFormattedMessage)
        .filter(line -> line.contains(queue) && !line.startsWith("Stopping"))
        .toList();
  }

  @Test
  void whatWasNotAcknowledgedComesBackFlaggedAndInOrder() throws Exception {
    jms.sendAll(queue, 30, (session, i) -> session.createTextMessage("m" + i));
    List<InboundMessage> left;
    try (Subscription first = subscribed(null)) {
      left = receive(first, 30);
      assertThat(left).noneMatch(InboundMessage::redelivered);
      assertThat(left.stream().map(InboundMessage::position)).isSorted().doesNotHaveDuplicates();
      for (int index : List.of(29, 7, 0)) {
        assertThat(first.acknowledge(left.remove(index))).isTrue();
      }
      assertThat(first.confirmAcknowledgements()).isTrue();
    }

    try (Subscription second = subscribed(null)) {
      List<InboundMessage> again = receive(second, 27);
      assertThat(again).allMatch(InboundMessage::redelivered);
      assertThat(again.stream().map(it -> it.id() + it.position()))
          .containsExactlyElementsOf(left.stream().map(it -> it.id() + it.position()).toList());
    }
  }

  @Test
  void aMessageIsReadAsItWasSent() throws Exception {
    long before = System.currentTimeMillis();
    String id = jms.send(queue, this::labelled);
    jms.send(queue, session -> bytes(session, new byte[] {0, -1, 2}));
    jms.send(
        queue,
        session -> {
          MapMessage map = session.createMapMessage();
          map.setString("name", "é");
          map.setInt("count", 2);
          return map;
        });
    jms.send(queue, session -> session.createMessage());
    jms.send(queue, session -> session.createObjectMessage("never opened"));

    try (Subscription subscription = subscribed(null)) {
      List<InboundMessage> read = receive(subscription, 5);
      assertLabelled(read.get(0));
      assertThat(read.get(0).id()).isEqualTo(id);
      assertThat(read.get(0).receivedAt()).isBetween(before, System.currentTimeMillis());
      assertThat(Origin.of(read.get(0), queue).firstReceivedAt()).isGreaterThanOrEqualTo(before);
      assertThat(read.get(0).preview(3)).extracting(Body::text, Body::whole).contains("one", false);
      assertThat(read.get(1).body()).isEqualTo(new byte[] {0, -1, 2});
      assertThat(read.get(1).preview(99)).isEqualTo(new Body("bytes", 3, true, "AP8C", true));
      assertThat(read.get(2).body()).isEqualTo(Map.of("name", "é", "count", 2));
      assertThat(read.get(2).preview(99).text()).isEqualTo("{\"count\":2,\"name\":\"é\"}");
      assertThat(read.get(3).body()).isNull();
      assertThatThrownBy(read.get(4)::body).isInstanceOf(UnprocessableMessageException.class);
      assertThat(read.get(4).preview(99).type()).isEqualTo("object");
    }
  }

  @Test
  void aSelectorLeavesTheRestAndTheProbeFindsOnlyWhatWasNeverSent() throws Exception {
    String other = jms.send(queue, "other", Map.of("JMSCorrelationID", "no"));
    jms.send(queue, this::labelled);
    String selector = "JMSCorrelationID = 'c-1' AND JMSPriority = 7 AND count = 3";

    try (Subscription subscription = subscribed(selector);
        QueueProbe probe = broker.probe()) {
      assertLabelled(receive(subscription, 1).get(0));
      long soon = System.currentTimeMillis() + 1_000;
      assertThat(probe.find(queue, selector, soon, null)).isNull();
      assertThat(probe.find(queue, null, soon, null).id()).isEqualTo(other);
    }
  }

  @Test
  void theMarkKeepsItsTimeAndALongRecordOfAStopUntilItIsReplaced() throws Exception {
    List<String> begun = IntStream.range(0, 50_000).mapToObj("%012d"::formatted).toList();
    OwnerMark mark;
    try (Subscription owner = leased()) {
      assertThat(owner.readMark()).isNull();
      owner.writeMark("first", true, true, "1", 5L);
      mark = owner.readMark();
      assertThat(mark).isEqualTo(new OwnerMark("first", true, true, mark.since(), "1", 5L, null));
      assertThat(consumers.advanceMark(queue, mark, "2", () -> false)).isFalse();
      mark = mark.withStop(new CleanStop(begun, 9));
      assertThat(consumers.advanceMark(queue, mark, "3", () -> true)).isTrue();
    }

    try (Subscription next = leased()) {
      assertThat(next.readMark()).isEqualTo(mark.withProgress("3"));
      next.writeMark("second", false, true, "1", null);
      assertThat(consumers.advanceMark(queue, mark, "4", () -> true)).isFalse();
      assertThat(next.readMark().ledger()).isEqualTo("second");
    }
    assertThat(jms.browse(OwnerMark.queueOf(queue))).hasSize(1);
  }

  @Test
  void aMovedMessageComesBackAsItWasWithTheIndexBesideIt() throws Exception {
    byte[] large = new byte[1 << 20];
    new Random(1).nextBytes(large);
    jms.send(queue, this::labelled);
    jms.send(queue, session -> bytes(session, large));
    List<InboundMessage> moved;
    try (Subscription first = leased()) {
      WaitQueues waiting = first.openWaitQueues();
      assertThat(waiting.readIndex()).isEmpty();
      first.subscribe(null, true);
      moved = receive(first, 2);
      waiting.write(
          List.of(new Move(moved.get(0), 3, "a"), new Move(moved.get(1), 3, "b")),
          List.of(new IndexRecord(1, new byte[] {1})));
      waiting.write(List.of(new Move(null, 3, "marker")), List.of(new IndexRecord(2, large)));
      waiting.removeRecords(List.of(1L));
      until(
          "the commits",
          () -> {
            first.heartbeat();
            return waiting.poll().isEmpty()
                && waiting.uncommitted() == 0
                && jms.browse(WaitQueues.indexOf(queue)).size() == 1;
          });
      assertThat(arrivals(waiting, 3, 1).get(0).redelivered()).isFalse();
    }

    try (Subscription second = leased()) {
      WaitQueues waiting = second.openWaitQueues();
      assertThat(waiting.readIndex())
          .singleElement()
          .matches(it -> Arrays.equals(it.bytes(), large));
      List<Arrival> back = arrivals(waiting, 3, 3);
      assertThat(back).extracting(Arrival::label).containsExactly("a", "b", "marker");
      assertThat(back.get(0).redelivered()).isTrue();
      assertLabelled(back.get(0).message());
      assertThat(back.get(0).message())
          .extracting(InboundMessage::id, InboundMessage::position, InboundMessage::expiresAt)
          .containsExactly(moved.get(0).id(), moved.get(0).position(), moved.get(0).expiresAt());
      assertThat(back.get(1).message().body()).isEqualTo(large);
      assertThat(back.get(2).message()).isNull();
      back.subList(0, 2).forEach(it -> second.acknowledge(it.message()));
      assertThat(second.confirmAcknowledgements()).isTrue();
    }
    until("empty queues", () -> client.isKnownEmpty(WaitQueues.nameOf(queue, 3)));
    assertThat(client.isKnownEmpty(queue)).isTrue();
  }

  @Test
  void aScanGoesRoundInOrderAndChangesOnlyWhatItCommits() throws Exception {
    String dead = "DLQ." + queue;
    jms.send(queue, this::labelled);
    jms.send(queue, "two");
    jms.send(queue, "three");
    try (Subscription subscription = subscribed(null)) {
      for (InboundMessage message : receive(subscription, 3)) {
        client.send(dead, message.withProperties(Set.of(), Map.of("triageId", "x")));
      }
    }
    for (int look = 0; look < 12; look++) {
      try (QueueScan scan = scan(dead)) {
        scan.remove(next(scan));
      }
    }

    try (QueueScan scan = scan(dead)) {
      assertThat(client.scan(dead)).isNull();
      Item first = next(scan);
      assertThat(first.message().expiresAt()).isZero();
      long number = scan.move(first, dead, first.message());
      scan.commit();
      List<Item> rest = List.of(next(scan), next(scan), next(scan));
      assertThat(rest).extracting(Item::sentAs).containsExactly(0L, 0L, number);
      InboundMessage letter = rest.get(2).message();
      scan.move(rest.get(2), queue + ".back", letter.withProperties(Set.of("triageId"), Map.of()));
      scan.remove(rest.get(0));
      scan.commit();
      assertThat(scan.isEmpty()).isFalse();
      scan.remove(rest.get(1));
      scan.commit();
      until("an empty queue", scan::isEmpty);
    }
    try (QueueScan scan = scan(queue + ".back")) {
      assertLabelled(next(scan).message());
    }
  }

  @Test
  void aLookUpReachesAnyDepthOrIsDeclined() throws Exception {
    jms.sendAll(
        queue,
        600,
        (session, number) -> {
          var message = session.createTextMessage("" + number);
          message.setStringProperty("triageId", "" + number);
          return message;
        });

    try (QueueScan scan = scan(queue)) {
      boolean lookUp =
          scan.lookUp(
              IntStream.range(599, 1_599).mapToObj(String::valueOf).collect(Collectors.toSet()));
      assertThat(lookUp).isEqualTo(looksUp());
      assertThat(next(scan).message().body()).isEqualTo(lookUp ? "599" : "0");
    }
  }

  protected abstract boolean looksUp();

  @Test
  void aScanKnowsWhetherAnotherConsumerMayHaveKeptAMessageFromIt() throws Exception {
    jms.send(queue, "held", Map.of("held", true));
    jms.send(queue, "free");
    try (Session other = jms.connection().createSession(true, Session.SESSION_TRANSACTED)) {
      assertThat(other.createConsumer(other.createQueue(queue), "held = TRUE").receive(30_000))
          .isNotNull();
      assertThat(passesOver()).isTrue();
    }
    assertThat(passesOver()).isFalse();
  }

  private boolean passesOver() throws BrokerException {
    try (QueueScan scan = scan(queue)) {
      for (Item item = next(scan); item.sentAs() == 0; item = next(scan)) {
        scan.move(item, queue, item.message());
        scan.commit();
      }
      return scan.mayHavePassedOver();
    }
  }

  @Test
  void aDeadLetterKeepsPropertiesOfAnySize() throws Exception {
    Map<String, Object> added = Map.of("long", "h".repeat(150_000), "longish", "r".repeat(30_000));
    jms.send(queue, session -> bytes(session, new byte[90_000]));
    try (Subscription subscription = subscribed(null)) {
      client.send("DLQ." + queue, receive(subscription, 1).get(0).withProperties(Set.of(), added));
    }

    try (QueueScan scan = scan("DLQ." + queue)) {
      InboundMessage letter = next(scan).message();
      assertThat(letter.properties().equals(added)).isTrue();
      assertThat(letter.body()).isEqualTo(new byte[90_000]);
    }
  }

  @Test
  void newMessagesTakeAnyHeaderThatTriageReads() throws Exception {
    client.sendAll(queue, List.of("text"), Map.of("Idempotency-Key", "k", "JMSXGroupID", "g"));

    try (Subscription subscription = subscribed(null)) {
      InboundMessage message = receive(subscription, 1).get(0);
      assertThat(Origin.of(message, queue).baseKey()).isEqualTo("k");
      assertThat(message.group()).isEqualTo("g");
    }
  }

  @Test
  void aTopicsBacklogReachesItsQueueAsItWasPublished() throws Exception {
    var subscription = new DurableSubscription(queue, "count = 3", false, "s", "client");
    TopicRelays relays = new TopicRelays(broker.topics(), Clock.system());
    String topic = queue;
    queue = subscription.queue();
    relays.start(subscription);
    until("the subscription", () -> subscription.equals(relays.find(queue)));
    assertThat(broker.topics().connect("client")).isNull();
    relays.keepOnly(Set.of());
    Message first;
    byte[] large = new byte[300_000];
    try (Session session = jms.connection().createSession()) {
      MessageProducer publisher = session.createProducer(session.createTopic(topic));
      first = labelled(session);
      publisher.send(first, DeliveryMode.PERSISTENT, 7, 3_600_000);
      publisher.send(session.createTextMessage("not selected"));
      for (Object body : List.of(large, "x".repeat(300_000))) {
        Message more = JmsQueueClient.create(session, body);
        more.setIntProperty("count", 3);
        publisher.send(more);
      }
    }
    assertThat(relays.remove(queue, false)).isEqualTo(TopicRelays.Removal.HAS_BACKLOG);

    relays.start(subscription);
    try (Subscription feed = subscribed(null)) {
      List<InboundMessage> read = receive(feed, 3);
      assertLabelled(read.get(0));
      assertThat(read).noneMatch(InboundMessage::redelivered);
      assertThat(read.get(0).id()).isEqualTo(first.getJMSMessageID());
      assertThat(read.get(0).expiresAt()).isEqualTo(first.getJMSExpiration());
      assertThat(((Topic) read.get(0).headers().get("JMSDestination")).getTopicName())
          .isEqualTo(topic);
      assertThat(read.get(1).body()).isEqualTo(large);
      assertThat("x".repeat(300_000).equals(read.get(2).body())).isTrue();
    }
    relays.keepOnly(Set.of());
    assertThat(relays.remove(queue, true)).isEqualTo(TopicRelays.Removal.REMOVED);
    assertThat(relays.find(queue)).isNull();
  }

  private Message labelled(Session session) throws JMSException {
    Message message = session.createTextMessage("one €");
    message.setJMSCorrelationID("c-1");
    message.setJMSType("order");
    message.setJMSReplyTo(session.createQueue("answers"));
    message.setJMSExpiration(System.currentTimeMillis() + 3_600_000);
    message.setJMSPriority(7);
    message.setStringProperty("JMSXGroupID", "g");
    message.setIntProperty("count", 3);
    return message;
  }

  private static void assertLabelled(InboundMessage message) throws Exception {
    assertThat(message.body()).isEqualTo("one €");
    assertThat(message.correlationId()).isEqualTo("c-1");
    assertThat(message.group()).isEqualTo("g");
    assertThat(((jakarta.jms.Queue) message.replyTo()).getQueueName()).isEqualTo("answers");
    assertThat(message.headers()).containsEntry("JMSType", "order").containsEntry("JMSPriority", 7);
    assertThat(message.properties()).isEqualTo(Map.of("count", 3));
  }

  protected static Message bytes(Session session, byte[] body) throws JMSException {
    return JmsQueueClient.create(session, body);
  }

  private Subscription tryLease() {
    try {
      return consumers.lease(queue);
    } catch (BrokerException e) {
      throw new IllegalStateException(e);
    }
  }

  protected Subscription leased() {
    return first(this::tryLease);
  }

  protected Subscription subscribed(String selector) throws BrokerException {
    Subscription subscription = leased();
    subscription.subscribe(selector, false);
    return subscription;
  }

  protected QueueScan scan(String name) {
    return first(() -> client.scan(name));
  }

  protected static Item next(QueueScan scan) {
    return first(() -> scan.next(50));
  }

  protected static List<InboundMessage> receive(Subscription from, int count) {
    List<InboundMessage> all = new ArrayList<>();
    while (all.size() < count) {
      until("a message", () -> all.addAll(from.receive(50)));
    }
    return all;
  }

  protected static List<Arrival> arrivals(WaitQueues waiting, int number, int count)
      throws BrokerException {
    List<Arrival> all = new ArrayList<>();
    for (int tries = 0; all.size() < count && tries < 500; tries++) {
      waiting.request(number, 1);
      Arrival answer = first(() -> waiting.poll().stream().findFirst().orElse(null));
      if (answer.label() != null) {
        all.add(answer);
      }
    }
    return all;
  }

  private static <T> T first(Callable<T> ask) {
    AtomicReference<T> answer = new AtomicReference<>();
    until("an answer", () -> answer.compareAndSet(null, ask.call()) && answer.get() != null);
    return answer.get();
  }
}
