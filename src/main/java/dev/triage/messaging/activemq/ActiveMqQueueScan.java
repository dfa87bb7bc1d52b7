package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueScan;
import dev.triage.messaging.client.IdSelector;
import dev.triage.util.Clock;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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
import org.jspecify.annotations.Nullable;

/** A scan with a connection of its own, whose client id is the lease on the queue. */
final class ActiveMqQueueScan implements QueueScan {
  // A prefetch counts messages, of any size. So it is kept small, and widened by as many messages
  // as fit in memory if they are like the largest so far.
  private static final int PREFETCH = 4;
  private static final int MOST_AHEAD = 300;
  private static final int BYTES_AHEAD = 4 << 20;

  private final ActiveMQConnection connection;
  private final String name;
  private final TransactedSender sender;
  private final ConsumerId consumer;
  private final BlockingQueue<MessageDispatch> arrived = new LinkedBlockingQueue<>();
  private final Map<Long, MessageId> unacknowledged = new HashMap<>();
  private final TreeMap<Long, MessageId> removed = new TreeMap<>();
  private boolean subscribed;
  private long received;
  private long granted;
  private int largest = 1;

  ActiveMqQueueScan(ActiveMQConnection connection, String name, Clock clock)
      throws BrokerException {
    this.connection = connection;
    this.name = name;
    this.sender = new TransactedSender(connection, clock);
    this.consumer = new ConsumerId(TransactedSender.sessionOf(connection), 1);
  }

  /** Any other Classic tries a selector only on the first few hundred messages. */
  @Override
  public boolean lookUp(Set<String> ids) throws BrokerException {
    if (ActiveMqBroker.isEmbedded(connection)) {
      subscribe(IdSelector.of(ids));
    }
    return subscribed;
  }

  private void subscribe(@Nullable String selector) throws BrokerException {
    subscribed = true;
    ConsumerInfo info = new ConsumerInfo(consumer);
    info.setSelector(selector);
    info.setDestination(new ActiveMQQueue(name));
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

  @Override
  public @Nullable Item next(long waitMillis) throws BrokerException {
    if (!subscribed) {
      subscribe(null);
    }
    MessageDispatch dispatch;
    try {
      dispatch = arrived.poll(waitMillis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    if (connection.getFirstFailureError() != null) {
      throw new BrokerException(connection.getFirstFailureError());
    }
    if (dispatch == null || !(dispatch.getMessage() instanceof ActiveMQMessage message)) {
      return null;
    }
    MessageId id = message.getMessageId();
    Item item =
        new Item(++received, sender.numberOf(id), message.getSize(), new ActiveMqMessage(message));
    unacknowledged.put(received, id);
    largest = Math.max(largest, item.size());
    long ahead = Math.min(received, Math.min(MOST_AHEAD, BYTES_AHEAD / largest));
    if (granted - received < Math.max(1, ahead / 2)) {
      int more = (int) (received + ahead - granted);
      CommitTimeout.guard(
          connection,
          () -> connection.asyncSendPacket(ack(MessageAck.DELIVERED_ACK_TYPE, id, id, more)));
      granted += more;
    }
    return item;
  }

  @Override
  public long move(Item item, String to, InboundMessage message) throws BrokerException {
    remove(item);
    return sender.send(to, ActiveMqMessage.unwrap(message), to.equals(name));
  }

  @Override
  public void remove(Item item) {
    removed.put(item.number(), Objects.requireNonNull(unacknowledged.remove(item.number())));
  }

  /** One acknowledgement for each run of neighbours, because the broker scans a list for each. */
  @Override
  public void commit() throws BrokerException {
    List<Long> numbers = List.copyOf(removed.keySet());
    List<MessageId> ids = List.copyOf(removed.values());
    int first = 0;
    for (int last = 0; last < ids.size(); last++) {
      if (!removed.containsKey(numbers.get(last) + 1)) {
        sender.acknowledge(
            ack(MessageAck.STANDARD_ACK_TYPE, ids.get(first), ids.get(last), last - first + 1));
        first = last + 1;
      }
    }
    removed.clear();
    sender.commit();
  }

  private MessageAck ack(byte type, MessageId first, MessageId last, int count) {
    MessageAck ack = new MessageAck();
    ack.setAckType(type);
    ack.setConsumerId(consumer);
    ack.setDestination(new ActiveMQQueue(name));
    ack.setFirstMessageId(first);
    ack.setLastMessageId(last);
    ack.setMessageCount(count);
    return ack;
  }

  @Override
  public boolean isEmpty() throws BrokerException {
    return isEmpty(connection, name);
  }

  /** A browse shows unacknowledged messages too, and any that were passed over are at the head. */
  @Override
  public boolean mayHavePassedOver() throws BrokerException {
    Set<MessageId> held = Set.copyOf(unacknowledged.values());
    int most = Math.min(held.size() + 1, Short.MAX_VALUE);
    for (ActiveMQMessage message :
        BrokerException.from(() -> Browse.first(most, connection, name, null))) {
      if (sender.numberOf(message.getMessageId()) > 0) {
        return false;
      } else if (!held.contains(message.getMessageId())) {
        return true;
      }
    }
    // The browse ended within what this scan holds.
    return !held.isEmpty();
  }

  static boolean isEmpty(ActiveMQConnection connection, String queue) throws BrokerException {
    return BrokerException.from(() -> Browse.first(1, connection, queue, null)).isEmpty();
  }

  @Override
  public void close() {
    ActiveMqBroker.close(connection);
  }
}
