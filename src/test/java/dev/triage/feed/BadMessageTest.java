package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Call;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.ActiveMQConnection;
import org.junit.jupiter.api.Test;

class BadMessageTest extends OnRig {
  /** Notes being deserialised. */
  static final class Trap implements Serializable {
    private static final long serialVersionUID = 1L;
    static final AtomicBoolean SPRUNG = new AtomicBoolean();

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      SPRUNG.set(true);
    }
  }

  @Test
  void anObjectIsNeverOpenedAMapGoesAsJsonAndAnEmptyTextKeepsItsMethod() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, "order: strict\nafter-dead-letter: continue");
    rig.queues().send("in", session -> session.createObjectMessage(new Trap()));
    rig.queues()
        .send(
            "in",
            session -> {
              MapMessage map = session.createMapMessage();
              map.setString("sku", "A\"1");
              return map;
            });
    rig.queues().send("in", session -> session.createTextMessage());
    rig.queues().send("in", "ordinary");
    rig.awaitSettled("in", 4);

    assertThat(bodies()).containsExactly("{\"sku\":\"A\\\"1\"}", "", "ordinary");
    assertThat(calls()).extracting(Call::method).containsOnly("POST");
    assertThat(onlyDeadLetter("unreadable")).isInstanceOf(ObjectMessage.class);
    assertThat(Trap.SPRUNG).isFalse();
  }

  @Test
  void aMessageOver32MegabytesIsDeadLetteredIntact() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, "order: strict\nafter-dead-letter: continue");
    byte[] huge = new byte[33 * 1024 * 1024];
    new Random(1).nextBytes(huge);
    rig.queues()
        .send(
            "in",
            session -> {
              BytesMessage message = session.createBytesMessage();
              message.writeBytes(huge);
              return message;
            });
    rig.queues().send("in", "next");
    rig.awaitSettled("in", 2);
    assertThat(bodies()).containsExactly("next");
    assertThat(Arrays.equals(onlyDeadLetter("unreadable").getBody(byte[].class), huge)).isTrue();
  }

  @Test
  void aCompressedMessageIsMeasuredAsItWouldBeOnceOpened() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, "order: strict\nafter-dead-letter: continue");
    ((ActiveMQConnection) rig.queues().connection()).setUseCompression(true);
    sendAndSettle("x".repeat(33 * 1024 * 1024), "small");
    assertThat(bodies()).containsExactly("small");
    assertThat(onlyDeadLetter("unreadable").getStringProperty("triageWhy")).contains("32 MB");
  }

  @Test
  void aMessageThatExpiresOnItsQueueOrWhileItWaitsIsDeadLettered() throws Exception {
    answer(503);
    start(TO_PARTNER, IDEMPOTENT, "retry: { attempts: 1000, first-wait: 50ms, multiplier: 1 }");
    rig.stop();
    long expiry = sendExpiring("on its queue", 50);
    until("its expiry", () -> System.currentTimeMillis() > expiry);
    rig.start().awaitSettled("in", 1);
    sendExpiring("while it waits", 1_500);
    rig.awaitSettled("in", 2);

    assertThat(bodies()).doesNotContain("on its queue");
    assertThat(rig.deadLetters("in"))
        .hasSize(2)
        .allSatisfy(
            letter -> {
              assertThat(letter.getStringProperty("triageReason")).isEqualTo("expired");
              assertThat(letter.getJMSExpiration()).isZero();
            });
    assertThat(rig.queues().peek("ActiveMQ.DLQ")).isEmpty();
  }

  private long sendExpiring(String body, long millis) throws JMSException {
    try (var session = rig.queues().connection().createSession()) {
      var producer = session.createProducer(session.createQueue("in"));
      producer.setTimeToLive(millis);
      Message message = session.createTextMessage(body);
      producer.send(message);
      return message.getJMSExpiration();
    }
  }

  @Test
  void aMessageWithoutItsKeyIsUnreadable() {
    start(TO_PARTNER, IDEMPOTENT, "key: ${jsonpath($.id)}");
    sendAndSettle("not json", "{}", "{\"id\": \"\"}", "{\"id\": 1}");
    assertThat(bodies()).containsExactly("{\"id\": 1}");
    assertThat(rig.deadLetters("in"))
        .extracting(letter -> letter.getStringProperty("triageReason"))
        .containsExactly("unreadable", "unreadable", "unreadable");
  }

  @Test
  void aBodyThatAStepCannotParseIsDeadLetteredAtOnce() throws Exception {
    start("- unmarshal: { json: {} }\n" + TO_PARTNER, IDEMPOTENT, QUICKLY);
    sendAndSettle("{broken");
    Message letter = onlyDeadLetter("unreadable");
    assertThat(letter.getIntProperty("triageAttempts")).isEqualTo(1);
    assertThat(letter.getStringProperty("triageStep")).isEqualTo("unmarshal");
    assertThat(calls()).isEmpty();
  }

  @Test
  void aMissingFieldIsNamedAsSuch() throws Exception {
    start("- setHeader: { name: id, jsonpath: $.order.id }\n" + TO_PARTNER, UNSAFE, QUICKLY);
    sendAndSettle("{}");
    Message letter = onlyDeadLetter("rejected");
    assertThat(letter.getStringProperty("triageWhy")).contains("lacks a field", "JSONPath");
    assertThat(letter.getStringProperty("triageError")).contains("$['order']");
  }
}
