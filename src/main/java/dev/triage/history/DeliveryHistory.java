package dev.triage.history;

import dev.triage.alert.AlertCondition;
import dev.triage.alert.AlertCondition.Problem;
import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.deadletter.Envelope;
import dev.triage.delivery.DeliveryListener;
import dev.triage.ledger.Audit;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An instance's history, with the thread that writes it. Its failures never reach a feed. */
public final class DeliveryHistory implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DeliveryHistory.class);
  private static final Duration BETWEEN_WRITES = Duration.ofMillis(500);
  private static final long BUFFER_BYTES =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

  /** A search that no index helps reads so many events in under a second. */
  private static final int MOST_READ = 1_000_000;

  private static final int MOST_GAPS = 100;

  /** A failure that lasts so long raises an alert. */
  private static final Duration LASTING = Duration.ofSeconds(30);

  private final HistoryDatabase database;
  private final HistoryWriter writer;
  private final Secrets secrets;
  private final Clock clock;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Threads.daemon("triage-history"));
  private final Recorder recorder;
  private volatile Config.History settings;
  private volatile @Nullable String problem;

  /** When {@link #conditions} last had nothing to report. */
  private long soundAt;

  DeliveryHistory(
      String ledgerUrl, EventBuffer buffer, Config.History settings, Secrets secrets, Clock clock) {
    this.database = new HistoryDatabase(ledgerUrl);
    this.writer = new HistoryWriter(database, buffer, clock);
    this.recorder = new Recorder(buffer, secrets, clock);
    this.settings = settings;
    this.secrets = secrets;
    this.clock = clock;
    this.soundAt = clock.nanos();
  }

  /** Starts even if the database fails, which the next write then reports. */
  public static DeliveryHistory start(
      String ledgerUrl, Config.History settings, Secrets secrets, Clock clock) {
    var history =
        new DeliveryHistory(ledgerUrl, new EventBuffer(BUFFER_BYTES), settings, secrets, clock);
    history.await(history.writer::register);
    Threads.every(history.thread, BETWEEN_WRITES, history::write);
    return history;
  }

  public void configure(Config.History edited) {
    settings = edited;
  }

  public DeliveryListener listener() {
    return recorder;
  }

  public void discarded(Envelope letter, InboundMessage message, Audit.Actor actor) {
    if (settings.enabled()) {
      recorder.discarded(letter, message, actor);
    }
  }

  private void write() {
    try {
      writer.flush(settings);
      if (problem != null) {
        LOG.info("The history is being written again.");
      }
      problem = null;
    } catch (LedgerException e) {
      String why = secrets.mask(String.valueOf(e.getMessage()));
      if (problem == null) {
        LOG.warn(
            "The history cannot be written, and waits in memory while there is room. {}.", why);
      }
      problem = why;
    }
  }

  /**
   * For one thread, which asks often.
   *
   * @param ledgerAway that has an alert of its own, and the history is likely to return with it
   */
  public List<AlertCondition> conditions(boolean ledgerAway) {
    String why = problem;
    if (why == null || ledgerAway || !settings.enabled()) {
      soundAt = clock.nanos();
    }
    if (clock.nanos() - soundAt < LASTING.toNanos()) {
      return List.of();
    }
    String text =
        why
            + ". Deliveries go on. Their history waits in memory, and is lost if that fills up or"
            + " Triage stops.";
    return List.of(new AlertCondition("", "", Problem.CANNOT_WRITE_HISTORY, 0, 0, text));
  }

  /** Waits a few seconds at most until what has happened here so far is written. */
  void flush() {
    await(this::write);
  }

  /** False if the task failed, or has not ended. */
  private boolean await(Runnable task) {
    try {
      thread.submit(task).get(5, TimeUnit.SECONDS);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException | RejectedExecutionException e) {
      LOG.debug("The history was not written in time.", e);
    }
    return false;
  }

  /** Throws LedgerException if the history cannot be read. */
  public Page find(Query query) {
    return find(query, MOST_READ);
  }

  Page find(Query query, int mostRead) {
    if (problem == null && query.after() == null) {
      flush();
    }
    String failure = problem;
    long now = clock.millis();
    long oldest = now - settings.keep().toMillis();
    List<Segment> segments = database.read(SegmentTables::all);
    Search.Found found = new Search(database, segments, query, oldest, mostRead).run(secrets::mask);
    List<Gap> gaps = database.read(db -> GapTables.all(db, writer.id, database.isShared(), now));
    if (failure != null) {
      gaps.add(new Gap(writer.completeUntil(), null, Gap.Cause.UNAVAILABLE));
    }
    return new Page(
        found.entries(),
        found.next(),
        gaps.stream()
            .filter(gap -> gap.overlaps(Math.max(oldest, query.since()), query.until()))
            .sorted(Comparator.comparingLong(Gap::since).reversed())
            .limit(MOST_GAPS)
            .toList(),
        segments.stream()
            .filter(segment -> segment.lastAt() >= oldest)
            .map(segment -> Math.max(oldest, segment.firstAt()))
            .min(Comparator.naturalOrder())
            .orElse(null),
        settings.enabled(),
        failure);
  }

  /** Call after the feeds have stopped. */
  @Override
  public void close() {
    Runnable finish =
        () -> {
          thread.shutdown(); // No periodic write may follow.
          writer.finish(settings);
        };
    if (!await(finish)) {
      LOG.warn("The history could not be written to its end, and will show a gap.");
    }
    thread.shutdown();
    database.close();
  }
}
