package dev.triage.messaging.activemq.memory;

import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.openwire.OpenWireFormat;

/** Does to a message what ActiveMQ's client and broker do. */
final class Messages {
  private Messages() {}

  static InboundMessage create(Object body, Map<String, ?> headers) {
    if (!(body instanceof String || body instanceof byte[] || body instanceof Map)) {
      throw new IllegalArgumentException(
          "A message's body is a String, a byte[] or a Map, not a " + body.getClass().getName());
    }
    try {
      ActiveMQMessage message =
          body instanceof Map<?, ?> map ? mapMessage(map) : ActiveMqMessage.create(body);
      message.setPersistent(true);
      message.setJMSPriority(Message.DEFAULT_PRIORITY);
      for (Map.Entry<String, ?> header : headers.entrySet()) {
        message.setObjectProperty(header.getKey(), header.getValue());
      }
      return new ActiveMqMessage(message);
    } catch (JMSException e) {
      throw new IllegalArgumentException("JMS cannot carry this message: " + e.getMessage(), e);
    }
  }

  private static ActiveMQMessage mapMessage(Map<?, ?> fields) throws JMSException {
    ActiveMQMapMessage message = new ActiveMQMapMessage();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      message.setObject(String.valueOf(field.getKey()), field.getValue());
    }
    return message;
  }

  /** A copy that has been over the wire. A copy of an earlier message loses its expiry. */
  static InboundMessage stored(InboundMessage sent, String queue, long sequence, long now) {
    ActiveMQMessage message = (ActiveMQMessage) ActiveMqMessage.unwrap(sent).copy();
    if (message.getMessageId() != null) {
      message.setExpiration(0);
    }
    MessageId id = new MessageId("ID:try-1:1:1:" + sequence);
    id.setBrokerSequenceId(sequence);
    message.setMessageId(id);
    message.setDestination(new ActiveMQQueue(queue));
    message.setTimestamp(now);
    message.setBrokerInTime(now);
    OpenWireFormat wire = new OpenWireFormat();
    try {
      ActiveMQMessage received = (ActiveMQMessage) wire.unmarshal(wire.marshal(message));
      received.setReadOnlyBody(true);
      return new ActiveMqMessage(received);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
