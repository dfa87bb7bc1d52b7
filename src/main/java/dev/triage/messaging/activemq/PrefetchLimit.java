package dev.triage.messaging.activemq;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.Response;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFilter;
import org.jspecify.annotations.Nullable;

/**
 * Bounds a consumer's prefetch in bytes. ActiveMQ counts only messages, and 200 large ones would
 * fill the heap. Past the limit the socket is simply not read, so nothing on this connection may
 * wait for an answer once messages can come. The subscription itself has an answer, which the
 * broker may send behind any number of them. So it asks for none, and its prefetch is set
 * afterwards.
 */
final class PrefetchLimit {
  private static final long LIMIT = 8L * 1024 * 1024;

  private final ActiveMQQueue queue;
  private final Deque<Long> unreadTimes = new ArrayDeque<>();
  private long unread;
  private boolean closing;

  PrefetchLimit(String queue) {
    this.queue = new ActiveMQQueue(queue);
  }

  Transport filter(Transport next) {
    return new TransportFilter(next) {
      private volatile @Nullable ConsumerId bounded;

      @Override
      public Object request(Object command) throws IOException {
        if (!(command instanceof ConsumerInfo consumer
            && queue.equals(consumer.getDestination()))) {
          return super.request(command);
        }
        bounded = consumer.getConsumerId();
        // A copy, because a client that sees no prefetch asks for each message by itself.
        ConsumerInfo idle = consumer.copy();
        idle.setPrefetchSize(0);
        Response answer = (Response) super.request(idle);
        if (!answer.isException()) {
          ConsumerControl start = new ConsumerControl();
          start.setConsumerId(consumer.getConsumerId());
          start.setDestination(queue);
          start.setPrefetch(consumer.getPrefetchSize());
          oneway(start);
        }
        return answer;
      }

      @Override
      public void onCommand(Object command) {
        if (!(command instanceof MessageDispatch dispatch)
            || dispatch.getMessage() == null
            || !dispatch.getConsumerId().equals(bounded)
            || admit(dispatch.getMessage())) {
          super.onCommand(command);
        }
      }
    };
  }

  /** False once closing: the message is left unacknowledged, for the next consumer. */
  private synchronized boolean admit(Message message) {
    try {
      while (unread > LIMIT && !closing) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    unread += bytesOf(message);
    unreadTimes.add(message.getBrokerInTime());
    return !closing;
  }

  /** A message's size as it came over the wire, without its fixed headers. */
  static long bytesOf(Message message) {
    long body = message.getContent() == null ? 0 : message.getContent().getLength();
    return message.getMarshalledProperties() == null
        ? body
        : body + message.getMarshalledProperties().getLength();
  }

  /** Whether the socket may have stopped being read. */
  synchronized boolean isReached() {
    return unread > LIMIT;
  }

  synchronized void read(Message message) {
    unread -= bytesOf(message);
    unreadTimes.poll();
    notifyAll();
  }

  /** When the broker took the first message that has not been read; 0 if there is none. */
  synchronized long firstUnreadAt() {
    return unreadTimes.isEmpty() ? 0 : unreadTimes.getFirst();
  }

  synchronized void close() {
    closing = true;
    notifyAll();
  }
}
