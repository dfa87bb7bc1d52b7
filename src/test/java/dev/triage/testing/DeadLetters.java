package dev.triage.testing;

import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.util.Text;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.activemq.command.ActiveMQTextMessage;

/** Makes a deep dead-letter queue in a fraction of the time that a feed would take. */
public final class DeadLetters {
  /** A send clears the flag that every dead letter has, and that spares its first scan a write. */
  private static final class Flagged extends ActiveMQTextMessage {
    @Override
    public void setJMSRedelivered(boolean redelivered) {
      super.setJMSRedelivered(true);
    }
  }

  private DeadLetters() {}

  /**
   * Sends dead letters that are like the queue's first, numbered from 1 and in that order. The
   * index learns of them at its next sync.
   */
  public static void copyFirst(Queues queues, String queue, int count, IntFunction<String> bodies)
      throws JMSException {
    Message first = queues.browse(queue).get(0);
    Map<String, Object> properties = new HashMap<>();
    for (Object name : Collections.list((Enumeration<?>) first.getPropertyNames())) {
      properties.put(name.toString(), first.getObjectProperty(name.toString()));
    }
    queues.sendAll(
        queue,
        count,
        (session, index) -> {
          int number = index + 1;
          Flagged copy = new Flagged();
          copy.setText(bodies.apply(number));
          for (var property : properties.entrySet()) {
            copy.setObjectProperty(property.getKey(), property.getValue());
          }
          String messageId = properties.get("triageMessageId") + "-" + number;
          copy.setStringProperty("triageId", Text.name(12, queue, messageId));
          copy.setStringProperty("triageMessageId", messageId);
          copy.setStringProperty("triageCorrelationId", messageId);
          copy.setStringProperty(
              "triagePosition",
              String.format(Locale.ROOT, "%s-%09d", properties.get("triagePosition"), number));
          copy.setStringProperty("triageFingerprint", new ActiveMqMessage(copy).fingerprint());
          return copy;
        });
  }
}
