package dev.triage.messaging.activemq.embedded;

import dev.triage.messaging.DurableSubscription;
import dev.triage.messaging.activemq.MarkQueue;
import java.io.IOException;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageDispatch;
import org.slf4j.LoggerFactory;

/** Keeps the embedded broker from dropping a message where nobody would see. */
final class NoLossFilter extends BrokerFilter {
  /** Part of the store's format. */
  private static final String EXPIRATION = "triageHiddenExpiration";

  NoLossFilter(org.apache.activemq.broker.Broker next) {
    super(next);
  }

  @Override
  public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
    ActiveMQDestination to = message.getDestination();
    if (!to.isTemporary() && !AdvisorySupport.isAdvisoryTopic(to)) {
      // A STOMP message is not persistent unless its sender remembers to say so.
      message.setPersistent(true);
      // The broker is not told when a feed's message expires, so that it reaches the feed, which
      // dead-letters it. Answering false to isExpired instead would strand it on its queue.
      if (message.getExpiration() > 0 && hasFeed(to)) {
        message.setProperty(EXPIRATION, message.getExpiration());
        message.setExpiration(0);
      }
    }
    super.send(exchange, message);
  }

  private boolean hasFeed(ActiveMQDestination to) {
    if (to.isTopic()) {
      return getDestinations(to).stream()
          .flatMap(topic -> topic.getConsumers().stream())
          .anyMatch(subscriber -> subscriber.getConsumerInfo().isDurable());
    }
    String queue = to.getPhysicalName();
    return queue.startsWith(DurableSubscription.PREFIX)
        || !getDestinations(MarkQueue.queueFor(queue)).isEmpty();
  }

  @Override
  public void preProcessDispatch(MessageDispatch dispatch) {
    super.preProcessDispatch(dispatch);
    Message stored = dispatch.getMessage();
    try {
      if (stored != null && stored.getProperty(EXPIRATION) instanceof Long expiration) {
        Message asSent = stored.copy();
        asSent.removeProperty(EXPIRATION);
        asSent.setExpiration(expiration);
        dispatch.setMessage(asSent);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(NoLossFilter.class)
          .debug("A message with unreadable properties goes to its consumer as it is.", e);
    }
  }
}
