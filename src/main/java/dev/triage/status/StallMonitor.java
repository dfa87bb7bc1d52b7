package dev.triage.status;

import dev.triage.delivery.Feed;
import dev.triage.delivery.Workers;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.QueueProbe;
import java.util.Collection;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs each feed's {@link StallWatch}, on threads that no route can take. */
public final class StallMonitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StallMonitor.class);

  private final Supplier<Collection<Feed>> feeds;
  private final QueueProbe probe;

  /** One thread may be waiting for the broker, while the other goes on looking. */
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(2, Workers.daemons("triage-stall-monitor-")) {
        @Override
        protected void terminated() {
          probe.close();
        }
      };

  public StallMonitor(ActiveMqBroker broker, Supplier<Collection<Feed>> feeds) {
    this.feeds = feeds;
    this.probe = new QueueProbe(broker);
    eachSecond(StallWatch::look);
    eachSecond(watch -> watch.backlog.tick(probe, watch.stall() != null));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Failures are caught within the task.
  private void eachSecond(Consumer<StallWatch> check) {
    timer.scheduleWithFixedDelay(
        () -> {
          for (Feed feed : feeds.get()) {
            try {
              check.accept(feed.stalls);
            } catch (RuntimeException | Error e) {
              LOG.error("A check of feed {} failed, and will be made again.", feed.name(), e);
            }
          }
        },
        1,
        1,
        TimeUnit.SECONDS);
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
