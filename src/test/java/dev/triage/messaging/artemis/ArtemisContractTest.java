package dev.triage.messaging.artemis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.BrokerContract;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.QueueProbe;
import dev.triage.messaging.QueueScan;
import dev.triage.messaging.Subscription;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.WaitQueues.Move;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqBroker.Access;
import dev.triage.messaging.artemis.ArtemisMarks.Stored;
import dev.triage.messaging.artemis.ArtemisMessage.Headers;
import dev.triage.messaging.client.BrokerAdapter;
import dev.triage.messaging.client.JmsQueueClient;
import dev.triage.testing.ArtemisServer;
import dev.triage.testing.Child;
import dev.triage.testing.Queues;
import dev.triage.util.Json;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.core.server.Queue;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.impl.AddressInfo;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQDestination;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;

/** The contract on Artemis's bare defaults, and what only Artemis could get wrong. */
class ArtemisContractTest extends BrokerContract {
  private static final Access LOGIN = new Access("triage", "secret", null, null);

  private ArtemisServer artemis;

  @Override
  protected ActiveMqBroker start(Path folder) throws Exception {
    artemis = ArtemisServer.bare(folder, LOGIN.user(), LOGIN.password());
    String list = "failover:(tcp://127.0.0.1:%d,%s)".formatted(Child.freePort(), artemis.url());
    return new ActiveMqBroker(list, LOGIN);
  }

  @Override
  protected void stop() throws Exception {
    artemis.close();
  }

  @Override
  protected boolean looksUp() {
    return true;
  }

  @Override
  protected Class<? extends BrokerAdapter> expectedAdapter() {
    return ArtemisAdapter.class;
  }

  @Test
  void aWrongLoginIsARefusalAndABrokerThatIsDownIsNotGuessedAt() {
    var wrong = new ActiveMqBroker(artemis.url(), new Access("triage", "wrong", null, null));
    var down = new ActiveMqBroker("tcp://127.0.0.1:" + Child.freePort(), LOGIN);

    assertThatThrownBy(() -> ArtemisAdapter.orClassic(wrong)).matches(JmsQueueClient::isRefusal);
    assertThatThrownBy(() -> ArtemisAdapter.orClassic(down))
        .hasRootCauseInstanceOf(ConnectException.class);
    assertThatThrownBy(new ArtemisBroker(down).asFactory()::createConnection)
        .hasRootCauseInstanceOf(ConnectException.class);
  }

  @Test
  void aMoveThatTheBrokerRefusesLeavesTheMessageWhereItWas() throws Exception {
    String refused = queue + " 1";
    artemis.server.registerBrokerPlugin(
        new ActiveMQServerMessagePlugin() {
          @Override
          public void beforeSend(
              ServerSession session, Transaction tx, Message sent, boolean direct, boolean existing)
              throws ActiveMQException {
            if (refused.equals(sent.getStringProperty("triageWait"))) {
              throw new ActiveMQException("no entry");
            }
          }
        });
    jms.sendAll(queue, 3, (session, i) -> session.createTextMessage("m" + i));

    try (Subscription subscription = subscribed(null)) {
      List<Move> moves = new ArrayList<>();
      receive(subscription, 3)
          .forEach(it -> moves.add(new Move(it, 0, queue + " " + moves.size())));
      subscription.openWaitQueues().write(moves, List.of());
      assertThat(subscription.confirmAcknowledgements()).isFalse();
      assertThatThrownBy(subscription::heartbeat).hasMessageContaining("no entry");
    }
    try (Subscription next = subscribed(null)) {
      assertThat(receive(next, 3)).allMatch(it -> it.deliveries() == 2);
    }
  }

  @Test
  void aFeedThatMayNotUseItsOtherQueuesHearsOfItAndStillAcknowledges() throws Exception {
    queue = ArtemisServer.FORBIDDEN;
    jms.send(queue, "one");

    try (Subscription subscription = leased()) {
      assertThatThrownBy(subscription::readMark)
          .isInstanceOf(Subscription.MarkForbiddenException.class);
      assertThatThrownBy(subscription.openWaitQueues()::readIndex)
          .isInstanceOf(WaitQueues.ForbiddenException.class);
      subscription.subscribe(null, false);
      InboundMessage message = receive(subscription, 1).get(0);
      assertThatThrownBy(() -> client.send("DLQ." + queue, message))
          .matches(it -> client.isForbidden((BrokerException) it));
      subscription.acknowledge(message);
      assertThat(subscription.confirmAcknowledgements()).isTrue();
    }
  }

  @Test
  void deadLettersReachAQueueThatHasBeenDeletedOrSharesItsAddress() throws Exception {
    String dead = "DLQ." + queue;
    artemis.server.createQueue(
        QueueConfiguration.of(queue + ".other")
            .setAddress(dead)
            .setRoutingType(RoutingType.ANYCAST));
    jms.send(queue, "one", Map.of("_AMQ_DUPL_ID", "once"));

    try (Subscription subscription = subscribed(null)) {
      InboundMessage message = receive(subscription, 1).get(0);
      client.send(dead, message);
      artemis.server.destroyQueue(SimpleString.of(dead), null, false, true);
      client.send(dead, message);
      client.send(dead, message);
    }
    assertThat(artemis.count(dead)).isEqualTo(2);
    assertThat(artemis.count(queue + ".other")).isZero();
  }

  @Test
  void aSendReachesTheNamedQueueWhateverItsAddressAndRefusesATopic() throws Exception {
    String second = queue + ".second";
    for (String name : List.of(queue, second)) {
      artemis.server.createQueue(
          QueueConfiguration.of(name).setAddress(queue).setRoutingType(RoutingType.ANYCAST));
    }
    String topic = queue + ".topic";
    artemis.server.addAddressInfo(new AddressInfo(SimpleString.of(topic), RoutingType.MULTICAST));

    client.sendAll(queue, List.of("a", "b"), Map.of("JMSReplyTo", "answers"));
    client.sendAll(second, List.of("c"), Map.of());

    assertThat(artemis.count(queue)).isEqualTo(2);
    assertThat(artemis.count(second)).isEqualTo(1);
    assertThatThrownBy(() -> client.sendAll(topic, List.of("d"), Map.of()))
        .hasMessageStartingWith("Nothing was sent: " + topic + " is a topic.");
    try (Subscription subscription = subscribed(null)) {
      Map<String, Object> headers = receive(subscription, 2).get(0).headers();
      assertThat(headers.get("JMSDestination")).hasToString("queue://" + queue);
      assertThat(headers.get("JMSReplyTo")).hasToString("queue://answers");
    }
  }

  @Test
  void aDestinationHasClassicsTextAndIsStillArtemissOwn() {
    for (String text : List.of("queue://a", "topic://a.b", "temp-queue://c", "temp-topic://d")) {
      var own = ActiveMQDestination.fromPrefixedName(text);
      assertThat(Destinations.of(text))
          .hasToString(text)
          .isInstanceOf(own.getClass())
          .isEqualTo(own);
    }
  }

  @Test
  void aSubscriptionThatReceivesNothingIsSentNothing() throws Exception {
    jms.send(queue, "one");
    Queue onBroker = artemis.server.locateQueue(queue);

    try (Subscription paused = subscribed(null)) {
      assertThat(paused.isAlive()).isTrue();
      assertThat(onBroker.getConsumerCount()).isZero();
    }
  }

  @Test
  void theProbePassesOverWhatTheFeedHasOfAPagingQueue() throws Exception {
    jms.send(queue, "makes the queue");
    artemis.server.locateQueue(queue).getPagingStore().startPaging();
    jms.sendAll(queue, 3, (session, i) -> session.createTextMessage("paged " + i));

    try (Subscription subscription = subscribed("other IS NULL");
        QueueProbe probe = broker.probe()) {
      receive(subscription, 4);
      assertThat(probe.find(queue, null, 0, null)).isNull();

      String other = jms.send(queue, "not selected", Map.of("other", true));
      assertThat(probe.find(queue, "other IS NULL", 0, null)).isNull();
      assertThat(probe.find(queue, null, 0, null).id()).isEqualTo(other);
    }
  }

  @Test
  void aSendersClockChangesNeitherTheOrderNorTheSideOfTheMark() throws Exception {
    long year = Duration.ofDays(365).toMillis();
    sendAt(System.currentTimeMillis() + year);

    try (Subscription subscription = leased()) {
      subscription.writeMark("ledger", false, true, "1", null);
      sendAt(1);
      OwnerMark mark = subscription.readMark();
      consumers.advanceMark(queue, mark, "2", () -> true);
      subscription.readMark();
      subscription.subscribe(null, true);
      List<InboundMessage> read = receive(subscription, 2);

      assertThat(read.get(0).receivedAt()).isLessThanOrEqualTo(mark.since());
      assertThat(read.get(1).receivedAt()).isGreaterThan(mark.since());
      assertThat(read.get(0).position()).isLessThan(read.get(1).position());
    }
  }

  @Test
  void stompMessagesGetIdsThatLastAlsoOnAnAddressThatWasOnlyMulticast() throws Exception {
    artemis.server.addAddressInfo(new AddressInfo(SimpleString.of(queue), RoutingType.MULTICAST));
    stomp("persistent:true", "dropped, since it has no queue");
    List<String> ids;
    try (Subscription first = subscribed(null)) {
      stomp("reply-to:answers\nIdempotency-Key:k\nJMSXGroupID:g", "one");
      stomp("content-length:3", "two");
      List<InboundMessage> read = receive(first, 2);
      assertThat(read.get(0).body()).isEqualTo("one");
      assertThat(read.get(0).group()).isEqualTo("g");
      assertThat(read.get(0).properties()).containsEntry("Idempotency-Key", "k");
      assertThat(((jakarta.jms.Queue) read.get(0).replyTo()).getQueueName()).isEqualTo("answers");
      assertThat(read.get(1).body()).isEqualTo("two".getBytes(UTF_8));
      ids = read.stream().map(InboundMessage::id).distinct().toList();
    }
    try (Subscription second = subscribed(null)) {
      assertThat(receive(second, 2)).extracting(InboundMessage::id).isEqualTo(ids);
    }
  }

  @Test
  void compressedMessagesAreReadAndOneOverTheLimitIsDeadLetteredWhole() throws Exception {
    byte[] huge = new byte[(int) InboundMessage.SIZE_LIMIT + 100_000];
    huge[huge.length - 1] = 1;
    String text = "x".repeat(200_000);
    String url = artemis.url() + "?compressLargeMessage=true&compressionLevel=1";
    try (var factory = new ActiveMQConnectionFactory(url, LOGIN.user(), LOGIN.password());
        Queues compressing = new Queues(factory)) {
      compressing.send(queue, text);
      compressing.send(queue, session -> bytes(session, huge));
    }

    try (Subscription subscription = subscribed(null)) {
      List<InboundMessage> read = receive(subscription, 2);
      assertThat(read.get(0).body()).isEqualTo(text);
      assertThat(read.get(1).size()).isGreaterThan(InboundMessage.SIZE_LIMIT);
      client.send("DLQ." + queue, read.get(1));
    }
    try (QueueScan scan = scan("DLQ." + queue)) {
      assertThat(DigestUtils.sha256Hex(huge)).startsWith(next(scan).message().fingerprint());
    }
  }

  @Test
  void aHigherPriorityThatPassesItsKeyIsNoticed() throws Exception {
    jms.send(queue, "first");
    stomp("priority:9", "second");

    try (Subscription subscription = subscribed(null)) {
      assertThat(receive(subscription, 2))
          .extracting(message -> subscription.wasOvertaken("key", message))
          .containsExactly(false, true);
    }
  }

  @Test
  void aMarkThatWasWrittenOverOpenWireIsNamed() {
    jms.send(OwnerMark.queueOf(queue), "Triage keeps this message. Please leave it here.");

    try (Subscription subscription = leased()) {
      assertThatThrownBy(subscription::readMark).hasMessageContaining("Delete that queue");
    }
  }

  @Test
  void theStoredFormsOfAMarkAndOfACopyStayReadable() {
    String mark =
        """
        {"mark":{"ledger":"l","sharedLedger":true,"tookOver":true,"since":1,"progress":"p",\
        "inheritedUntil":2,"stop":{"begun":["a"],"unknownUntil":3}},"sequence":4}""";
    String headers =
        """
        {"id":"ID:1","sequence":2,"time":3,"timestamp":4,"expiresAt":5,"priority":6,\
        "persistent":true,"redelivered":true,"destination":"d","originalQueue":"o",\
        "texts":{"JMSType":"t"}}""";
    ArtemisMessage copy =
        ArtemisMessage.of(CoreBody.of("a"), Map.of()).with(Json.read(headers, Headers.class), 0);

    assertThat(Json.write(Json.read(mark, Stored.class))).isEqualTo(mark);
    assertThat(Json.write(copy.head())).isEqualTo(headers);
    assertThat(copy.position()).isEqualTo("a0000000000000000002-00000000000003");
    assertThat(DigestUtils.sha256Hex(new byte[] {1, 0, 0, 0, 2, 'a', 0}))
        .startsWith(copy.fingerprint());
  }

  private void sendAt(long timestamp) throws Exception {
    var address = new ActiveMqBroker(artemis.url(), LOGIN);
    try (CoreSession session = new ArtemisBroker(address).connect()) {
      ClientMessage message = session.core.createMessage(true);
      message.setTimestamp(timestamp);
      new CoreQueues(session.core).send(queue, message, null);
      session.commit();
    }
  }

  private void stomp(String headers, String body) throws IOException {
    String frames =
        "CONNECT\nlogin:%s\npasscode:%s\n\n\0SEND\ndestination:%s\nreceipt:1\n%s\n\n%s\0"
            .formatted(LOGIN.user(), LOGIN.password(), queue, headers, body);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), artemis.port)) {
      socket.setSoTimeout(30_000);
      socket.getOutputStream().write(frames.getBytes(UTF_8));
      var answers = new Scanner(socket.getInputStream(), UTF_8);
      assertThat(answers.findWithinHorizon("RECEIPT|ERROR", 0)).isEqualTo("RECEIPT");
    }
  }
}
