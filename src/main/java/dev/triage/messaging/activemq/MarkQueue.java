package dev.triage.messaging.activemq;

import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.OwnerMark.CleanStop;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.jspecify.annotations.Nullable;

/**
 * The queue {@code triage.owner.<queue>}, whose last message is the {@link OwnerMark}.
 *
 * <p>One send replaces it, and the older messages are removed afterwards. A transaction would not
 * do: a browser sees neither message between its acknowledgement and its commit.
 */
public final class MarkQueue {
  private static final long REMOVAL_MILLIS = 1_000;

  private final ActiveMQConnection connection;
  private final Queue queue;

  MarkQueue(ActiveMQConnection connection, String feedQueue) {
    this.connection = connection;
    this.queue = queueFor(feedQueue);
  }

  public static ActiveMQQueue queueFor(String feedQueue) {
    return new ActiveMQQueue(OwnerMark.queueOf(feedQueue));
  }

  @Nullable OwnerMark read() throws JMSException {
    return newest(browse());
  }

  void write(
      String ledger,
      boolean sharedLedger,
      boolean tookOver,
      String progress,
      @Nullable Long inheritedUntil)
      throws JMSException {
    try (Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      replace(
          session,
          browse(),
          message(session, ledger, sharedLedger, tookOver, progress, inheritedUntil));
    }
  }

  boolean advance(OwnerMark mark, String progress, BooleanSupplier stillServing)
      throws JMSException {
    try (Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      List<ActiveMQMessage> old = browse();
      OwnerMark now = newest(old);
      boolean replaced = now != null && !now.isSameAs(mark);
      if (replaced || !stillServing.getAsBoolean()) {
        return false;
      }
      Message next =
          message(
              session,
              mark.ledger(),
              mark.sharedLedger(),
              mark.tookOver(),
              progress,
              mark.inheritedUntil());
      next.setLongProperty("since", mark.since());
      if (mark.stop() != null) {
        next.setStringProperty("stopBegun", String.join(",", mark.stop().begun()));
        next.setLongProperty("stopUnknownUntil", mark.stop().unknownUntil());
      }
      replace(session, old, next);
      return true;
    }
  }

  private List<ActiveMQMessage> browse() throws JMSException {
    return Browse.all(connection, queue.getQueueName());
  }

  private static @Nullable OwnerMark newest(List<ActiveMQMessage> messages) throws JMSException {
    if (messages.isEmpty()) {
      return null;
    }
    ActiveMQMessage last = messages.get(messages.size() - 1);
    return new OwnerMark(
        String.valueOf(last.getStringProperty("ledger")),
        last.getBooleanProperty("sharedLedger"),
        last.getBooleanProperty("tookOver"),
        last.getObjectProperty("since") instanceof Long since ? since : last.getBrokerInTime(),
        last.getStringProperty("progress"),
        last.getObjectProperty("inheritedUntil") instanceof Long until ? until : null,
        stopIn(last));
  }

  private static @Nullable CleanStop stopIn(Message mark) throws JMSException {
    return mark.getObjectProperty("stopBegun") instanceof String ids
            && mark.getObjectProperty("stopUnknownUntil") instanceof Long until
        ? new CleanStop(ids.isEmpty() ? List.of() : List.of(ids.split(",")), until)
        : null;
  }

  private static Message message(
      Session session,
      String ledger,
      boolean sharedLedger,
      boolean tookOver,
      String progress,
      @Nullable Long inheritedUntil)
      throws JMSException {
    Message mark = session.createTextMessage("Triage keeps this message. Please leave it here.");
    mark.setStringProperty("ledger", ledger);
    mark.setBooleanProperty("sharedLedger", sharedLedger);
    mark.setBooleanProperty("tookOver", tookOver);
    mark.setStringProperty("progress", progress);
    if (inheritedUntil != null) {
      mark.setLongProperty("inheritedUntil", inheritedUntil);
    }
    return mark;
  }

  private void replace(Session session, List<ActiveMQMessage> old, Message next)
      throws JMSException {
    session.createProducer(queue).send(next);
    if (old.isEmpty()) {
      return;
    }
    // By id, so that instances that write at the same time cannot remove each other's new marks.
    String selector =
        old.stream()
            .map(message -> "'" + message.getJMSMessageID().replace("'", "''") + "'")
            .collect(Collectors.joining(",", "JMSMessageID IN (", ")"));
    try (MessageConsumer remover = session.createConsumer(queue, selector)) {
      int left = old.size();
      while (left > 0 && remover.receive(REMOVAL_MILLIS) != null) {
        left--;
      }
    }
  }
}
