package dev.triage.messaging.activemq;

import jakarta.jms.JMSException;
import java.net.Socket;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.util.JMSExceptionSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reads a queue from its head. A message stays on the queue until it is removed in a transaction,
 * which may be in any order. One to a connection, for one thread.
 */
public final class QueueCursor {
  /** A message, with the id that it arrived under and its turn in the order of arrival. */
  public record Item(long turn, MessageId id, int size, ActiveMQMessage message) {}

  // A prefetch counts messages, of any size. So it is kept small, and widened by as many messages
  // as fit in memory if they are like the largest so far.
  private static final int PREFETCH = 4;
  private static final int MOST_AHEAD = 300;
  private static final int BYTES_AHEAD = 4 << 20;

  private final ActiveMQConnection connection;
  private final ActiveMQQueue queue;
  private final ConsumerId consumer;
  private final BlockingQueue<MessageDispatch> arrived = new LinkedBlockingQueue<>();
  private final TreeMap<Long, MessageId> removed = new TreeMap<>();
  private long received;
  private long granted;
  private int largest = 1;

  public QueueCursor(ActiveMQConnection connection, String name) throws JMSException {
    this.connection = connection;
    this.queue = new ActiveMQQueue(name);
    this.consumer = new ConsumerId(TransactedSender.sessionOf(connection), 1);
    ConsumerInfo info = new ConsumerInfo(consumer);
    info.setDestination(queue);
    info.setPrefetchSize(PREFETCH);
    info.setDispatchAsync(true);
    connection.addDispatcher(consumer, arrived::add);
    CommitTimeout.guard(
        connection,
        () -> {
          // A burst overflows ActiveMQ's small socket buffer, and each retransmission costs 200 ms.
          connection.getTransport().narrow(Socket.class).setReceiveBufferSize(BYTES_AHEAD);
          connection.syncSendPacket(info);
        });
  }

  public @Nullable Item poll(long millis) throws JMSException {
    MessageDispatch dispatch;
    try {
      dispatch = arrived.poll(millis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    if (connection.getFirstFailureError() != null) {
      throw JMSExceptionSupport.create(connection.getFirstFailureError());
    }
    if (dispatch == null || !(dispatch.getMessage() instanceof ActiveMQMessage message)) {
      return null;
    }
    Item item = new Item(++received, message.getMessageId(), message.getSize(), message);
    largest = Math.max(largest, item.size());
    long ahead = Math.min(received, Math.min(MOST_AHEAD, BYTES_AHEAD / largest));
    if (granted - received < Math.max(1, ahead / 2)) {
      int more = (int) (received + ahead - granted);
      connection.asyncSendPacket(ack(MessageAck.DELIVERED_ACK_TYPE, item.id(), item.id(), more));
      granted += more;
    }
    return item;
  }

  /** Takes effect with the next {@link #acknowledgeIn}. */
  public void remove(Item item) {
    removed.put(item.turn(), item.id());
  }

  /** One acknowledgement for each run of neighbours, because the broker scans a list for each. */
  public void acknowledgeIn(TransactedSender transaction) throws JMSException {
    List<Long> turns = List.copyOf(removed.keySet());
    List<MessageId> ids = List.copyOf(removed.values());
    int first = 0;
    for (int last = 0; last < ids.size(); last++) {
      if (!removed.containsKey(turns.get(last) + 1)) {
        transaction.acknowledge(
            ack(MessageAck.STANDARD_ACK_TYPE, ids.get(first), ids.get(last), last - first + 1));
        first = last + 1;
      }
    }
    removed.clear();
  }

  private MessageAck ack(byte type, MessageId first, MessageId last, int count) {
    MessageAck ack = new MessageAck();
    ack.setAckType(type);
    ack.setConsumerId(consumer);
    ack.setDestination(queue);
    ack.setFirstMessageId(first);
    ack.setLastMessageId(last);
    ack.setMessageCount(count);
    return ack;
  }

  /** The broker's word for it, counting what any consumer holds. Silence would prove nothing. */
  public static boolean isEmpty(ActiveMQConnection connection, String queue) throws JMSException {
    return Browse.first(1, connection, queue, null).isEmpty();
  }
}
