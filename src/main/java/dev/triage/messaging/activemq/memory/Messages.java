package dev.triage.messaging.activemq.memory;

import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMapMessage;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.filter.BooleanExpression;
import org.apache.activemq.filter.NonCachedMessageEvaluationContext;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.selector.SelectorParser;
import org.jspecify.annotations.Nullable;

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
        set(message, header.getKey(), header.getValue());
      }
      return new ActiveMqMessage(message);
    } catch (JMSException e) {
      throw new IllegalArgumentException("JMS cannot carry this message: " + e.getMessage(), e);
    }
  }

  private static void set(ActiveMQMessage message, String name, Object value) {
    try {
      message.setObjectProperty(name, value);
    } catch (JMSException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "JMS cannot carry the header " + name + ": " + e.getMessage(), e);
    }
  }

  /** Throws IllegalArgumentException for a selector that is not valid. */
  static Predicate<InboundMessage> selector(@Nullable String text) {
    if (text == null) {
      return message -> true;
    }
    try {
      BooleanExpression selector = SelectorParser.parse(text);
      return message -> matches(selector, message);
    } catch (JMSException e) {
      throw new IllegalArgumentException("The selector is not valid: " + text, e);
    }
  }

  private static boolean matches(BooleanExpression selector, InboundMessage message) {
    var context = new NonCachedMessageEvaluationContext();
    context.setMessageReference(ActiveMqMessage.unwrap(message));
    try {
      return selector.matches(context);
    } catch (JMSException e) {
      return false;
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
  static InboundMessage stored(
      InboundMessage sent, ActiveMQDestination to, long sequence, long now) {
    ActiveMQMessage message = (ActiveMQMessage) ActiveMqMessage.unwrap(sent).copy();
    if (message.getMessageId() != null) {
      message.setExpiration(0);
    }
    MessageId id = new MessageId("ID:try-1:1:1:" + sequence);
    id.setBrokerSequenceId(sequence);
    message.setMessageId(id);
    message.setDestination(to);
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
