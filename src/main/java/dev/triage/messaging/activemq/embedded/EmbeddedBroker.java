package dev.triage.messaging.activemq.embedded;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.util.Clock;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.SuppressReplyException;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.broker.region.policy.StorePendingDurableSubscriberMessageStoragePolicy;
import org.apache.activemq.plugin.StatisticsBroker;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;
import org.apache.activemq.util.DefaultIOExceptionHandler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;

/**
 * A persistent ActiveMQ on loopback, set up so that it loses and reorders nothing. It stops when
 * its store fails or its heap runs out, and {@link #check} starts it again from what is on disk,
 * unless that is corrupt.
 */
public final class EmbeddedBroker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBroker.class);
  private static final long MB = 1024 * 1024;
  private static final String OPTIONS = "?wireFormat.maxFrameSize=" + 100 * MB;

  /** A store that fails again and again is not opened more often than this. */
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final StoreDisk disk;
  private final Clock clock;
  private BrokerService service = new BrokerService();
  private volatile int port;
  private volatile int stompPort;
  private volatile StopOnFailure running = new StopOnFailure();

  /** In a row, on a disk that takes writes. One may be a disk that was full for a moment. */
  private volatile int unexplainedFailures;

  private long nextStart;
  private boolean closed;

  private EmbeddedBroker(StoreDisk disk, int port, int stompPort, Clock clock) {
    this.disk = disk;
    this.clock = clock;
    this.nextStart = clock.nanos();
    this.port = port;
    this.stompPort = stompPort;
  }

  /** Starts on the store in {@code folder}. Port 0 takes any free port. */
  public static EmbeddedBroker start(Path folder, int port, int stompPort, Clock clock)
      throws IOException {
    return start(StoreDisk.under(folder), port, stompPort, clock);
  }

  static EmbeddedBroker start(StoreDisk disk, int port, int stompPort, Clock clock)
      throws IOException {
    EmbeddedBroker broker = new EmbeddedBroker(disk, port, stompPort, clock);
    broker.startService();
    return broker;
  }

  private void startService() throws IOException {
    StopOnFailure handler = new StopOnFailure();
    try {
      configure(handler);
      TransportConnector openWire = listen("tcp", port, handler.heap);
      TransportConnector stomp = listen("stomp", stompPort, handler.heap);
      service.start();
      port = openWire.getServer().getSocketAddress().getPort();
      stompPort = stomp.getServer().getSocketAddress().getPort();
      running = handler;
    } catch (Exception e) {
      try {
        service.stop();
      } catch (Exception stopping) {
        e.addSuppressed(stopping);
      }
      boolean portTaken = NestedExceptionUtils.getMostSpecificCause(e) instanceof BindException;
      throw new IOException(
          portTaken
              ? "Cannot start the embedded broker: " + e.getMessage()
              : diagnose(e, disk.writeFailure()),
          e);
    }
  }

  private TransportConnector listen(String protocol, int on, HeapFailure heap) throws Exception {
    String url = protocol + "://127.0.0.1:" + on + OPTIONS;
    return service.addConnector(new FlaggingConnector(service, url, heap));
  }

  private String diagnose(Exception storeFailure, @Nullable String writeFailure) {
    if (writeFailure != null) {
      return cannotWrite(writeFailure);
    } else if (HeapFailure.caused(storeFailure)) {
      return HeapFailure.PROBLEM;
    }
    Path store = disk.folder.resolve("kahadb");
    return ("The embedded broker's store in %s cannot be used, and may be corrupt: %s. Stop Triage"
            + " and copy that folder. Then restore it from a backup, or delete its db.data and"
            + " db.redo, so that the next start recovers the messages that are still readable")
        .formatted(store, BrokerException.describe(storeFailure));
  }

  private String cannotWrite(String why) {
    return "The embedded broker cannot write to %s: %s. Free some space on that disk, or fix it"
        .formatted(disk.folder, why);
  }

  /** What keeps it from storing messages, and what an operator can do; null if nothing does. */
  public @Nullable String problem() {
    String stopped = running.problem();
    if (stopped == null && disk.isNearlyFull()) {
      return disk.describeNearlyFull() + ". Free some space, or let the feeds drain their queues";
    }
    return stopped;
  }

  /** Call it every second or so. It may take as long as a start. */
  public synchronized void check() {
    try {
      if (!closed && running.problem() != null) {
        restart();
      } else if (!closed && disk.isNearlyFull()) {
        deleteSpentJournalFiles();
      }
    } catch (IOException | SuppressReplyException e) {
      LOG.debug("The embedded broker's store is still failing.", e);
    }
  }

  /** ActiveMQ does this only twice a minute. */
  private void deleteSpentJournalFiles() {
    try {
      service.getPersistenceAdapter().checkpoint(true);
    } catch (IOException e) {
      running.handle(e);
    }
  }

  private void restart() throws IOException {
    stopService();
    String writeFailure = disk.writeFailure();
    if (writeFailure != null) {
      running.failure = cannotWrite(writeFailure);
    } else if (unexplainedFailures < 2 && clock.nanos() - nextStart >= 0) {
      nextStart = clock.nanos() + RETRY_NANOS;
      service = new BrokerService();
      try {
        startService();
      } catch (IOException e) {
        running.failure = e.getMessage();
        throw e;
      }
      LOG.info("The embedded broker has started again.");
    }
  }

  /**
   * By default ActiveMQ carries on when the disk is full. But its index by then lists writes that
   * never reached the journal, and only a start reconciles the two.
   */
  private final class StopOnFailure extends DefaultIOExceptionHandler {
    final HeapFailure heap = new HeapFailure();
    volatile @Nullable String failure;

    StopOnFailure() {
      setIgnoreNoSpaceErrors(false);
    }

    @Nullable String problem() {
      return failure == null && heap.hasHappened() ? HeapFailure.PROBLEM : failure;
    }

    @Override
    public synchronized void handle(IOException exception) {
      if (HeapFailure.caused(exception)) {
        heap.report();
      } else if (problem() == null) {
        String writeFailure = disk.writeFailure();
        unexplainedFailures = writeFailure == null ? unexplainedFailures + 1 : 0;
        failure = diagnose(exception, writeFailure);
        LOG.error("The embedded broker has stopped. {}.", failure);
      }
      super.handle(exception);
    }
  }

  private void configure(StopOnFailure handler) throws IOException {
    Path folder = disk.folder;
    service.setBrokerName("triage");
    service.setBrokerId(ActiveMqBroker.EMBEDDED_ID + UUID.randomUUID());
    service.setDataDirectoryFile(folder.toFile());
    service.setUseJmx(false);
    service.setUseShutdownHook(false);
    // A message passes them from last to first, so it is persistent when it meets the reserve.
    service.setPlugins(
        new BrokerPlugin[] {
          next -> new DiskReserveFilter(next, disk),
          NoLossFilter::new,
          StatisticsBroker::new,
          ReadAheadFilter::new,
          next -> new LookUpFilter(next, clock)
        });
    service.setIoExceptionHandler(handler);
    service.getSystemUsage().getStoreUsage().setLimit(0);
    service.getSystemUsage().getMemoryUsage().setLimit(Runtime.getRuntime().maxMemory() * 2 / 5);

    KahaDBPersistenceAdapter store = new BoundedBatchAdapter(handler.heap);
    store.setDirectory(folder.resolve("kahadb").toFile());
    // Otherwise a message that is consumed quickly is never stored, and a kill can bring back an
    // earlier message of its key without it.
    store.setConcurrentStoreAndDispatchQueues(false);
    // Otherwise a start that cannot write its lock file waits for ever.
    store.getLocker().setFailIfLocked(true);
    service.setPersistenceAdapter(store);

    // The index of a feed's wait queues must be browsed whole, and a browse ends at the limit.
    PolicyEntry waitQueues = policyFor(WaitQueues.PREFIX + ">");
    waitQueues.setMemoryLimit(0);
    PolicyMap policies = new PolicyMap();
    // As the default entry it would reach temporary queues too.
    policies.setPolicyEntries(List.of(policyFor(">"), waitQueues, topicPolicy()));
    service.setDestinationPolicy(policies);
  }

  private static PolicyEntry policyFor(String names) {
    PolicyEntry queues = new PolicyEntry();
    queues.setQueue(names);
    // Keeps redeliveries in order when consumers die in quick succession.
    queues.setStrictOrderDispatch(true);
    // Held messages stay in the broker's memory. A dead letter that had to wait for memory would
    // block the acknowledgement that frees it.
    queues.setProducerFlowControl(false);
    // A queue pages in up to 70% of this, which must cover what a feed may hold.
    queues.setMemoryLimit(100 * MB);
    // The caches of a few deep queues would together take all of the broker's memory.
    queues.setUseCache(false);
    queues.setExpireMessagesPeriod(0);
    queues.setPendingQueuePolicy(LookUpCursor::new);
    return queues;
  }

  /**
   * A subscription can read a message from the store before its sender's commit has put it in the
   * cache. ActiveMQ then takes it for a duplicate and deletes it, though it is unacknowledged.
   */
  private static PolicyEntry topicPolicy() {
    var uncached = new StorePendingDurableSubscriberMessageStoragePolicy();
    uncached.setUseCache(false);
    PolicyEntry topics = new PolicyEntry();
    topics.setTopic(">");
    topics.setPendingDurableSubscriberPolicy(uncached);
    return topics;
  }

  synchronized BrokerService service() {
    return service;
  }

  public String url() {
    return "tcp://127.0.0.1:" + port;
  }

  public String stompUrl() {
    return "stomp://127.0.0.1:" + stompPort;
  }

  /** As {@link #url}, for Triage's own connections, which may use the disk's reserve. */
  public String ownUrl() {
    return url() + "?jms.clientIDPrefix=" + DiskReserveFilter.OWN_CLIENTS;
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    stopService();
  }

  private void stopService() throws IOException {
    try {
      service.stop();
      service.waitUntilStopped(); // After a failure, another thread is stopping it.
    } catch (Exception e) {
      throw new IOException("Cannot stop the embedded broker: " + e.getMessage(), e);
    }
  }
}
