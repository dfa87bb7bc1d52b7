package dev.triage.messaging.activemq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.InboundMessage;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.util.ByteSequence;
import org.junit.jupiter.api.Test;

class ActiveMqMessageTest {
  @Test
  void propertiesThatCannotBeDecodedFailOnlyTheReadingOfTheBody() {
    ActiveMQMessage spoilt = ActiveMqMessage.create("body");
    spoilt.setMarshalledProperties(new ByteSequence(new byte[] {0, 0, 0, 1, 0, 1, 'a', 99}));
    InboundMessage message = new ActiveMqMessage(spoilt);

    assertThat(message.properties()).isEmpty();
    assertThat(message.preview(100).text()).isEqualTo("body");
    assertThatThrownBy(message::body).isInstanceOf(IOException.class);
  }

  @Test
  void aCopyLeavesTheOriginalAsItWas() throws Exception {
    var sent = ActiveMqMessage.create("old");
    sent.setStringProperty("a", "1");
    sent.setGroupID("g");
    InboundMessage original = new ActiveMqMessage(sent);

    InboundMessage copy = original.withProperties(Set.of("a"), Map.of("b", 2)).withBody("new");

    assertThat(copy.properties()).isEqualTo(Map.of("b", 2));
    assertThat(copy.group()).isEqualTo("g");
    assertThat(copy.body()).isEqualTo("new");
    assertThat(original.properties()).isEqualTo(Map.of("a", "1"));
    assertThat(original.body()).isEqualTo("old");
  }
}
