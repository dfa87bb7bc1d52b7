package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueCounter;
import dev.triage.messaging.client.SharedConnection;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.time.Duration;
import java.util.HashSet;
import java.util.LongSummaryStatistics;
import java.util.Set;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts with the broker's statistics plugin if it has that, or by browsing. */
final class ActiveMqCounter implements QueueCounter {
  private static final Logger LOG = LoggerFactory.getLogger(ActiveMqCounter.class);

  /** Under any policy, the broker ends a browse here without a word. */
  private static final int MOST_BROWSED = 400;

  private static final long MOST_BYTES_BROWSED = 16L << 20;
  private static final Duration BROWSE_LIMIT = Duration.ofSeconds(5);

  private final SharedConnection<ActiveMQConnection> connection;
  private @Nullable ActiveMQConnection asked;
  private @Nullable BrokerStatistics statistics;

  ActiveMqCounter(ActiveMqBroker broker) {
    this.connection = new SharedConnection<>(broker.connector());
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Depth count(String queue) throws BrokerException {
    ActiveMQConnection current = connection.get();
    try {
      if (current != asked) {
        statistics = BrokerStatistics.on(current);
        asked = current;
      }
      return statistics == null ? null : statistics.count(queue);
    } catch (JMSSecurityException e) {
      // The broker logs each refusal, so this connection does not ask again.
      LOG.warn("The broker's statistics cannot be used for the backlog: {}", e.getMessage());
      statistics = null;
      return null;
    } catch (JMSException e) {
      ActiveMqBroker.close(current); // A late answer would pass for the next one.
      throw new BrokerException(e);
    }
  }

  @Override
  public Browsed browse(String queue, @Nullable String selector) {
    return new BrowsedQueue(queue, selector);
  }

  /**
   * Each browse has the broker read another page into memory, where it stays until it is consumed.
   * So a queue that has proved too deep is not browsed again.
   */
  private final class BrowsedQueue implements Browsed {
    private final String queue;
    private final String selector;
    private final Set<String> ids = new HashSet<>();
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private long bytes;

    BrowsedQueue(String queue, @Nullable String selector) {
      this.queue = queue;
      this.selector = selector == null || selector.isBlank() ? "TRUE" : selector;
    }

    @Override
    public Depth update() throws BrokerException {
      if (hasRoom()) {
        // A message from a slow transaction has an early time, but has not been sent to anyone.
        String unseen =
            "(%s > %s OR %s = 0) AND (%s)"
                .formatted(
                    ActiveMqProbe.IN, Math.max(-1, times.getMax()), ActiveMqProbe.OUT, selector);
        ActiveMQConnection current = connection.get();
        boolean ended = false;
        try {
          Browse.each(MOST_BROWSED, current, queue, unseen, BROWSE_LIMIT, this::add);
          ended = hasRoom();
        } catch (JMSException e) {
          throw new BrokerException(e);
        } finally {
          if (!ended) {
            ActiveMqBroker.close(current); // The broker would go on sending what it has queued.
          }
        }
      }
      return new Depth(ids.size(), hasRoom(), ids.isEmpty() ? 0 : times.getMin());
    }

    private boolean add(ActiveMQMessage message) {
      if (ids.add(message.getMessageId().toString())) {
        times.accept(message.getBrokerInTime());
        bytes += PrefetchLimit.bytesOf(message);
      }
      return hasRoom();
    }

    private boolean hasRoom() {
      return ids.size() < MOST_BROWSED && bytes < MOST_BYTES_BROWSED;
    }
  }

  @Override
  public void close() {
    connection.close();
  }
}
