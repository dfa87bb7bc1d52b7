package dev.triage.messaging.activemq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.triage.messaging.InboundMessage;
import dev.triage.util.Clock;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;

class WaitCopyTest {
  private static ActiveMQMessage overTheWire(ActiveMQMessage message) throws IOException {
    OpenWireFormat wire = new OpenWireFormat();
    var received = (ActiveMQMessage) wire.unmarshal(wire.marshal(message));
    received.setReadOnlyBody(true);
    received.setReadOnlyProperties(true);
    return received;
  }

  private static ActiveMQMessage received(ActiveMQMessage message) throws Exception {
    message.setMessageId(new MessageId("ID:sender-1:1:1:9"));
    message.getMessageId().setBrokerSequenceId(41);
    message.setBrokerInTime(1_000);
    message.setDestination(new ActiveMQQueue("in"));
    message.setTimestamp(900);
    message.setExpiration(5_000);
    message.setPriority((byte) 9);
    message.setUserID("shop");
    message.setGroupID("k");
    message.setCorrelationId("order-1");
    message.setRedelivered(true);
    message.setProperty("amount", 19.9);
    message.onSend();
    return overTheWire(message);
  }

  private static ActiveMQMessage moved(ActiveMQMessage message) throws IOException {
    ActiveMQMessage copy = WaitCopy.of(message, "a label");
    TransactedSender.address(
        copy, new MessageId("ID:triage-1:1:1:1"), "triage.wait.in.0", null, Clock.system());
    copy.setBrokerInTime(2_000);
    copy.setUserID("triage");
    return overTheWire(copy);
  }

  private static InboundMessage movedTwiceAndRead(ActiveMQMessage message) throws IOException {
    ActiveMQMessage copy = message;
    for (int move = 0; move < 2; move++) {
      copy = moved(copy);
      assertThat(WaitCopy.labelOf(copy)).isEqualTo("a label");
      assertThat(WaitCopy.restore(copy, "in")).isTrue();
    }
    return new ActiveMqMessage(copy);
  }

  @Test
  void aMessageComesBackAsItWas() throws Exception {
    ActiveMQMapMessage map = new ActiveMQMapMessage();
    map.setString("sku", "café");
    for (ActiveMQMessage sent :
        List.of(ActiveMqMessage.create("café"), ActiveMqMessage.create(new byte[] {0, -1}), map)) {
      ActiveMQMessage original = received(sent);
      InboundMessage before = new ActiveMqMessage(original);
      InboundMessage after = movedTwiceAndRead(original);

      assertThat(after.headers()).isEqualTo(before.headers());
      assertThat(after.properties()).isEqualTo(Map.of("amount", 19.9));
      assertThat(after.position()).isEqualTo(before.position());
      assertThat(after.fingerprint()).isEqualTo(before.fingerprint());
      assertThat(after.body()).isEqualTo(before.body());
    }
  }

  @Test
  void theBrokerCanNeitherExpireNorPrioritiseACopy() throws Exception {
    ActiveMQMessage copy = moved(received(ActiveMqMessage.create("")));

    assertThat(copy.getExpiration()).isZero();
    assertThat(copy.getPriority()).isEqualTo((byte) 4);
    assertThat(copy.getStringProperty("triageWaitHeaders"))
        .isEqualTo(
            "{\"id\":\"ID:sender-1:1:1:9\",\"receivedAt\":1000,\"sequence\":41,\"timestamp\":900,"
                + "\"expiresAt\":5000,\"priority\":9,\"persistent\":false,\"redelivered\":true,"
                + "\"user\":\"shop\"}");
  }

  @Test
  void propertiesThatCannotBeDecodedStayThatWay() throws Exception {
    ActiveMQMessage original = received(ActiveMqMessage.create("text"));
    original.setMarshalledProperties(new ByteSequence(new byte[] {0, 0, 0, 9, 1}));

    InboundMessage after = movedTwiceAndRead(original);

    assertThat(after.id()).isEqualTo("ID:sender-1:1:1:9");
    assertThatException().isThrownBy(after::body);
  }
}
