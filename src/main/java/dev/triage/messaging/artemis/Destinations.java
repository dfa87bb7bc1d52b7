package dev.triage.messaging.artemis;

import jakarta.jms.Destination;
import java.util.regex.Pattern;
import org.apache.activemq.artemis.jms.client.ActiveMQQueue;
import org.apache.activemq.artemis.jms.client.ActiveMQTemporaryQueue;
import org.apache.activemq.artemis.jms.client.ActiveMQTemporaryTopic;
import org.apache.activemq.artemis.jms.client.ActiveMQTopic;
import org.apache.commons.lang3.StringUtils;

/**
 * Artemis's destinations, with the text that Classic gives them, such as {@code queue://orders}. A
 * route may compare that text, or send it to a partner.
 */
final class Destinations {
  private static final Pattern PREFIX = Pattern.compile("(temp-)?(queue|topic)://");

  private Destinations() {}

  /** A name without a prefix, as STOMP gives it, is a queue's. */
  static Destination of(String address) {
    boolean prefixed = PREFIX.matcher(address).lookingAt();
    String text = prefixed ? address : "queue://" + address;
    String name = StringUtils.substringAfter(text, "://");
    return switch (StringUtils.substringBefore(text, "://")) {
      case "topic" ->
          new ActiveMQTopic(name) {
            @Override
            public String toString() {
              return text;
            }
          };
      case "temp-topic" ->
          new ActiveMQTemporaryTopic(name, null) {
            @Override
            public String toString() {
              return text;
            }
          };
      case "temp-queue" ->
          new ActiveMQTemporaryQueue(name, null) {
            @Override
            public String toString() {
              return text;
            }
          };
      default ->
          new ActiveMQQueue(name) {
            @Override
            public String toString() {
              return text;
            }
          };
    };
  }
}
