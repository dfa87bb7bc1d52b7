package dev.triage.messaging.activemq.embedded;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.filter.DestinationFilter;

/**
 * Tells each {@link ReadAheadCursor} what has been sent, and who consumes its queue. A cursor
 * cannot ask its queue for the consumers, because the queue takes those two locks in the other
 * order.
 */
final class ReadAheadFilter extends BrokerFilter {
  private final Map<ConsumerId, ConsumerInfo> consumers = new ConcurrentHashMap<>();

  ReadAheadFilter(Broker next) {
    super(next);
  }

  List<ConsumerInfo> consumersOf(ActiveMQDestination queue) {
    return consumers.values().stream()
        .filter(it -> DestinationFilter.parseFilter(it.getDestination()).matches(queue))
        .toList();
  }

  @Override
  public Subscription addConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
    if (info.getDestination() != null && info.getDestination().isQueue()) {
      consumers.put(info.getConsumerId(), info);
    }
    try {
      return super.addConsumer(context, info);
    } catch (Exception refused) {
      consumers.remove(info.getConsumerId());
      throw refused;
    }
  }

  @Override
  public void removeConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
    consumers.remove(info.getConsumerId());
    super.removeConsumer(context, info);
  }

  @Override
  public void postProcessDispatch(MessageDispatch dispatch) {
    super.postProcessDispatch(dispatch);
    Message message = dispatch.getMessage();
    if (message != null
        && message.getRegionDestination() instanceof Queue from
        && from.getMessages() instanceof ReadAheadCursor cursor) {
      cursor.forget(message.getMessageId());
    }
  }
}
