package dev.triage.messaging.activemq;

import static dev.triage.messaging.activemq.ActiveMqMessage.arrivalOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.client.PriorityReordering;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.LocalTransactionId;
import org.apache.activemq.command.MessageId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriorityReorderingTest {
  /** The first message received has the key a, the sender s, the priority 6 and the place 10. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "an earlier one of lower priority,     a, s, 4,  9, false, true",
    "the same from another sender,         a, t, 4,  9, false, true",
    "the same in its sender's transaction, a, s, 4,  9, true,  true",
    "another sender's late commit,         a, t, 4,  9, true,  false",
    "a later one,                          a, s, 4, 11, false, false",
    "another key,                          b, s, 4,  9, false, false",
    "an earlier one of the same priority,  a, t, 6,  9, false, false"
  })
  void onlyPriorityWithinOneKeyCounts(
      String name,
      String key,
      String sender,
      int priority,
      int place,
      boolean transacted,
      boolean overtaken) {
    PriorityReordering order = new PriorityReordering();
    assertThat(order.wasOvertaken("a", arrivalOf(message("s", 6, 10)))).isFalse();
    ActiveMQMessage next = message(sender, priority, place);
    next.setTransactionId(transacted ? new LocalTransactionId(new ConnectionId(sender), 1) : null);

    assertThat(order.wasOvertaken(key, arrivalOf(next))).isEqualTo(overtaken);
  }

  private static ActiveMQMessage message(String sender, int priority, int place) {
    ActiveMQMessage message = new ActiveMQMessage();
    message.setMessageId(new MessageId("ID:" + sender + ":1:1:" + place));
    message.getMessageId().setBrokerSequenceId(place);
    message.setBrokerInTime(1_000);
    message.setPriority((byte) priority);
    return message;
  }
}
