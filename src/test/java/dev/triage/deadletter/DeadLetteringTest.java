package dev.triage.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.triage.alert.AlertCondition;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.messaging.Body;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.policy.Reason;
import dev.triage.testing.Proxy;
import dev.triage.testing.Queues;
import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.net.URI;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;

class DeadLetteringTest extends OnEmbeddedBroker {
  private static final AtomicBoolean DESERIALISED = new AtomicBoolean();

  static final class Tripwire implements Serializable {
    private static final long serialVersionUID = 1L;

    private void readObject(ObjectInputStream in) {
      DESERIALISED.set(true);
    }
  }

  @Test
  void aPlainClientFindsTheOriginalWithItsEnvelope() throws Exception {
    ActiveMQMessage original =
        fixture.arrive(
            session -> {
              Message message = session.createTextMessage("{\"id\":\"ü😀\"}");
              message.setStringProperty("X-Trace-Id", "t1");
              message.setLongProperty("a.b", 7);
              message.setStringProperty("triageNurse", "kim");
              message.setStringProperty("JMSXGroupID", "g");
              message.setJMSCorrelationID("c1");
              message.setJMSReplyTo(session.createQueue("answers"));
              message.setJMSExpiration(System.currentTimeMillis() + 60_000);
              return message;
            });
    String firstId = original.getJMSMessageID();

    fixture.writer.deadLetter(
        fixture.origin(original), fixture.details(Reason.REJECTED, "é".repeat(9000), "g"), null);

    Message letter = fixture.queues.peek(fixture.dlq).get(0);
    assertThat(letter.getBody(String.class)).isEqualTo("{\"id\":\"ü😀\"}");
    assertThat(letter.getObjectProperty("a.b")).isEqualTo(7L);
    assertThat(letter.getStringProperty("X-Trace-Id")).isEqualTo("t1");
    assertThat(letter.getStringProperty("triageNurse")).isEqualTo("kim");
    assertThat(letter.getStringProperty("JMSXGroupID")).isEqualTo("g");
    assertThat(letter.getJMSCorrelationID()).isEqualTo("c1");
    assertThat(letter.getJMSReplyTo()).hasToString("queue://answers");
    assertThat(letter.getJMSExpiration()).isZero();
    assertThat(letter.getJMSDeliveryMode()).isEqualTo(DeliveryMode.PERSISTENT);
    assertThat(letter.getStringProperty("triageReason")).isEqualTo("rejected");
    assertThat(letter.getObjectProperty("triageStatus")).isEqualTo(400);
    assertThat(letter.getStringProperty("triageHistory")).startsWith("[{").contains("HTTP 400");
    assertThat(letter.getStringProperty("triageReply").getBytes(UTF_8).length)
        .isBetween(8000, 8192);
    assertThat(((ActiveMQMessage) letter).getProperties().keySet())
        .filteredOn(name -> !Origin.isOwnProperty(name))
        .containsExactlyInAnyOrder("X-Trace-Id", "a.b", "triageNurse");
    assertThat(original.getJMSMessageID()).isEqualTo(firstId);
    assertThat(original.propertyExists("triageId")).isFalse();
  }

  @Test
  void everyKindOfMessageSurvivesDeadLetteringAndReplayByteForByte() throws Exception {
    List<Queues.Maker> kinds =
        List.of(
            Session::createMessage,
            Session::createTextMessage,
            session -> session.createTextMessage("text 😀"),
            session -> session.createObjectMessage(new Tripwire()),
            session -> {
              MapMessage map = session.createMapMessage();
              map.setDouble("price", 1.5);
              return map;
            },
            session -> {
              StreamMessage stream = session.createStreamMessage();
              stream.writeInt(3);
              return stream;
            },
            session -> bytes(session, new byte[] {0, -1, 2}),
            session -> bytes(session, "plain".getBytes(UTF_8)));
    for (boolean compressed : new boolean[] {false, true}) {
      ((ActiveMQConnection) fixture.queues.connection()).setUseCompression(compressed);
      for (var kind : kinds) {
        ActiveMQMessage original = fixture.arrive(kind);
        fixture.reject(original, null);
        assertThat(fixture.replay(Selection.ALL, Options.PLAIN).counts().replayed).isEqualTo(1);
        ActiveMQMessage again = fixture.take();
        assertThat(again).hasSameClassAs(original);
        assertThat(content(again)).isEqualTo(content(original));
        assertThat(new ActiveMqMessage(again).preview(100))
            .isEqualTo(new ActiveMqMessage(original).preview(100));
      }
      assertThat(new ActiveMqMessage(fixture.arrive(kinds.get(2))).preview(100).text())
          .isEqualTo("text 😀");
      assertThat(new ActiveMqMessage(fixture.arrive(kinds.get(4))).preview(100).text())
          .isEqualTo("{\"price\":1.5}");
      assertThat(new ActiveMqMessage(fixture.arrive(kinds.get(6))).preview(100).binary()).isTrue();
      assertThat(new ActiveMqMessage(fixture.arrive(kinds.get(7))).preview(100).text())
          .isEqualTo("plain");
    }
    assertThat(DESERIALISED).isFalse();
  }

  @Test
  void fortyMegabytesArriveWholeAndTheLedgerKeepsOnlyTheStart() throws Exception {
    byte[] body = new byte[40 << 20];
    new Random(1).nextBytes(body);
    String id = fixture.reject(fixture.arrive(session -> bytes(session, body)), null);

    Body preview = fixture.admin.reader().show(id, false).original().body();
    assertThat(preview.whole()).isFalse();
    assertThat(preview.size()).isEqualTo(body.length);
    assertThat(preview.text().length()).isLessThan(6000);
    assertThat(Arrays.equals(content(fixture.replayOne(id, Options.PLAIN)), body)).isTrue();
  }

  @Test
  void propertiesThatCannotBeDecodedAreKeptAsTheyCame() throws Exception {
    ActiveMQMessage received = fixture.arrive("body");
    byte[] garbage = {0, 0, 0, 1, 0, 1, 'a', 99};
    ActiveMQTextMessage spoilt = new ActiveMQTextMessage();
    spoilt.setMessageId(received.getMessageId());
    spoilt.setContent(received.getContent());
    spoilt.setMarshalledProperties(new ByteSequence(garbage));

    fixture.deadLetter(spoilt, Reason.UNREADABLE, null);

    Message letter = fixture.queues.peek(fixture.dlq).get(0);
    assertThat(letter.getBody(String.class)).isEqualTo("body");
    assertThat(Base64.getDecoder().decode(letter.getStringProperty("triageUnreadProperties")))
        .isEqualTo(garbage);
  }

  @Test
  void aDeadLetterThatTheBrokerMissedIsFinishedOnceAfterARestart() throws Exception {
    ActiveMQMessage message = fixture.arrive("one");
    try (Proxy proxy = Proxy.to(URI.create(broker.url()).getPort())) {
      restartVia("tcp://127.0.0.1:" + proxy.port());
      proxy.stop();
      assertThatThrownBy(() -> fixture.reject(message, null)).isInstanceOf(BrokerException.class);
      assertThat(fixture.listed()).isEmpty();
      restart();
    }

    assertThat(fixture.writer.recent(fixture.source)).contains(message.getJMSMessageID());
    assertThat(fixture.writer.finishEarlier(fixture.origin(message))).isTrue();
    assertThat(fixture.writer.finishEarlier(fixture.origin(message))).isTrue();
    fixture.reject(message, null);

    fixture.sync();
    assertThat(fixture.queued()).hasSize(1).isEqualTo(fixture.listed());
  }

  @Test
  void aDeadLetterSentTwiceBecauseTheLedgerFailedBecomesOneByItself() throws Exception {
    ActiveMQMessage message = fixture.arrive("one");
    fixture.sync();
    fixture.ledger.write(
        db ->
            db.execute(
                "CREATE TRIGGER away BEFORE UPDATE ON letters WHEN new.state = 'open'"
                    + " BEGIN SELECT RAISE(ABORT, 'away'); END"));
    assertThatThrownBy(() -> fixture.reject(message, null)).isInstanceOf(LedgerException.class);
    assertThatThrownBy(() -> fixture.reject(message, null)).isInstanceOf(LedgerException.class);
    assertThat(fixture.queued()).hasSize(1);
    restart();
    assertThatThrownBy(() -> fixture.reject(message, null)).isInstanceOf(LedgerException.class);
    assertThat(fixture.queued()).hasSize(2);
    fixture.ledger.write(db -> db.execute("DROP TRIGGER away"));

    String id = fixture.reject(message, null);

    await().untilAsserted(() -> assertThat(fixture.queued()).containsExactly(id));
    assertThat(fixture.listed()).containsExactly(id);
  }

  @Test
  void aRedeliveryOfWhatWasSinceReplayedOrDiscardedIsOnlyAcknowledged() throws Exception {
    ActiveMQMessage first = fixture.arrive("first");
    ActiveMQMessage second = fixture.arrive("second");
    assertThat(fixture.writer.finishEarlier(fixture.origin(first))).isFalse();
    ActiveMQMessage replay = fixture.replayOne(fixture.reject(first, null), Options.PLAIN);
    fixture.reject(second, null);
    DeadLetterFixture.finish(
        fixture.admin.recovery().discard(Selection.ALL, DeadLetterFixture.ANA));

    assertThat(fixture.writer.finishEarlier(fixture.origin(first))).isTrue();
    assertThat(fixture.writer.finishEarlier(fixture.origin(second))).isTrue();
    assertThat(fixture.writer.finishEarlier(fixture.origin(replay))).isFalse();
    fixture.writer.delivered(fixture.origin(replay), null);
    assertThat(fixture.writer.finishEarlier(fixture.origin(replay))).isTrue();
    assertThat(fixture.queued()).isEmpty();
  }

  @Test
  void aReplayIsTheSameMessageAndAForwardedDeadLetterIsANewOne() throws Exception {
    ActiveMQMessage original = fixture.arrive("one");
    Origin first = fixture.origin(original);
    ActiveMQMessage replay =
        fixture.replayOne(fixture.reject(original, null), DeadLetterFixture.FORCED);

    Origin second = fixture.origin(replay);
    assertThat(second)
        .extracting(
            Origin::id,
            Origin::position,
            Origin::baseKey,
            Origin::correlationId,
            Origin::fingerprint)
        .containsExactly(
            first.id(),
            first.position(),
            first.messageId(),
            first.messageId(),
            first.fingerprint());
    assertThat(second)
        .extracting(Origin::replays, Origin::forced, Origin::confirmed, Origin::calls)
        .containsExactly(1, true, false, "calls");
    Origin elsewhere = Origin.of(new ActiveMqMessage(replay), "other");
    assertThat(elsewhere.isReplay() || elsewhere.forced()).isFalse();
    assertThat(elsewhere.id()).isNotEqualTo(first.id());

    fixture.reject(replay, null);
    assertThat(fixture.origin(fixture.replayOne(first.id(), Options.PLAIN)).forced()).isFalse();
  }

  @Test
  void aDeadLetterMovedBackByAnotherToolIsDeliveredEachTimeAndNeverConfirmed() throws Exception {
    String id = fixture.deadLetter(fixture.arrive("one"), Reason.OUTCOME_UNKNOWN, null);
    fixture.sync();
    ActiveMQMessage letter = fixture.take(fixture.dlq, 1).get(0);

    for (int life = 1; life <= 2; life++) {
      ActiveMQMessage moved = fixture.arrive(session -> (Message) letter.copy());
      Origin origin = fixture.origin(moved);
      assertThat(origin)
          .extracting(Origin::id, Origin::replays, Origin::confirmed)
          .containsExactly(id, 1, false);
      assertThat(fixture.writer.finishEarlier(origin)).isFalse();
      fixture.reject(moved, null);
      assertThat(fixture.writer.finishEarlier(origin)).isTrue();
      assertThat(fixture.list().get(0).replays()).isEqualTo(life);
      assertThat(fixture.list().get(0).outcomeUnknown()).isTrue();
    }
  }

  @Test
  void credentialsStayOutOfTheLedgerAndTheSendersStayOnTheDeadLetter() throws Exception {
    fixture.secrets.add("configured-secret");
    fixture.queues.send(
        fixture.source, "has configured-secret", Map.of("Authorization", "Bearer senders-secret"));
    ActiveMQMessage message = fixture.take();
    Origin origin = fixture.origin(message);
    fixture.writer.deadLetter(
        origin, fixture.details(Reason.REJECTED, "bad senders-secret", null), null);

    String stored =
        fixture.ledger.read(
            db ->
                db.select("SELECT details || words FROM letter_details NATURAL JOIN letter_words")
                    .mapTo(String.class)
                    .one());
    StringBuilder exported = new StringBuilder();
    fixture
        .admin
        .reader()
        .export(Selection.ALL, letter -> exported.append(StoredJson.write(letter)));
    assertThat(List.of(stored, exported.toString()))
        .allSatisfy(text -> assertThat(text).contains("bad ***").doesNotContain("-secret"));
    assertThat(fixture.replayOne(origin.id(), Options.PLAIN).getStringProperty("Authorization"))
        .isEqualTo("Bearer senders-secret");
  }

  @Test
  void similarDeadLettersAreOneAlertUntilTheyAreDealtWith() throws Exception {
    for (ActiveMQMessage message : fixture.numbered(3)) {
      fixture.reject(message, null);
    }
    fixture.deadLetter(fixture.arrive("late"), Reason.EXPIRED, null);

    assertThat(fixture.admin.counts().alertConditions())
        .extracting(AlertCondition::reason, AlertCondition::count)
        .containsExactlyInAnyOrder(tuple("rejected", 3L), tuple("expired", 1L));
    assertThat(fixture.admin.counts().backlogs().get(0).count()).isEqualTo(4);
    DeadLetterFixture.finish(
        fixture.admin.recovery().discard(Selection.ALL, DeadLetterFixture.ANA));
    assertThat(fixture.admin.counts().alertConditions()).isEmpty();
  }

  @Test
  void onlyClosedDeadLettersArePruned() throws Exception {
    String discarded = fixture.reject(fixture.arrive("a"), null);
    DeadLetterFixture.finish(
        fixture.admin.recovery().discard(Selection.ALL, DeadLetterFixture.ANA));
    String replayed = fixture.reject(fixture.arrive("b"), null);
    fixture.replayOne(replayed, Options.PLAIN);
    String open = fixture.reject(fixture.arrive("c"), null);
    SqlDeadLetterIndex rows = new SqlDeadLetterIndex(fixture.ledger);

    assertThat(rows.prune(Long.MAX_VALUE)).isTrue();

    assertThat(rows.outcomes(List.of(discarded, replayed, open))).containsOnlyKeys(replayed, open);
  }

  private static BytesMessage bytes(Session session, byte[] body) throws JMSException {
    BytesMessage message = session.createBytesMessage();
    message.writeBytes(body);
    return message;
  }

  private static byte[] content(ActiveMQMessage message) {
    ByteSequence content = message.getContent();
    return content == null
        ? null
        : Arrays.copyOfRange(content.data, content.offset, content.offset + content.length);
  }
}
