package dev.triage.app;

import dev.triage.alert.AlertCondition;
import dev.triage.alert.Alerts;
import dev.triage.camel.Replies;
import dev.triage.config.Secrets;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.deadletter.recovery.DeadLetterAdmin;
import dev.triage.delivery.CrashMarks;
import dev.triage.delivery.DeliveryListener;
import dev.triage.gate.Pauses;
import dev.triage.history.DeliveryHistory;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.SessionStore;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.ledger.sql.TokenStore;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.messaging.client.BrokerAdapter;
import dev.triage.routes.Routes;
import dev.triage.status.Backlog;
import dev.triage.status.Search;
import dev.triage.tracing.Tracing;
import dev.triage.util.Clock;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;

/** A running instance, as its parts. Those from {@code stores} on are for this package only. */
public record Triage(
    Clock clock,
    Secrets secrets,
    Metrics metrics,
    QueueClient queues,
    DeadLetterAdmin deadLetters,
    DeliveryHistory history,
    Alerts alerts,
    Controls controls,
    Stores stores,
    Maintenance maintenance,
    Closer opened)
    implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Triage.class);

  /**
   * Starts delivering. No message is touched unless the routes are sound.
   *
   * @throws dev.triage.config.ConfigException for a mistake in the routes folder
   * @throws IOException with one line for an operator, if the broker or the data folder is
   *     unavailable
   */
  public static Triage start(RunOptions options, Secrets secrets) throws IOException {
    return start(options, secrets, Clock.system());
  }

  /** The same, on a clock that may show another date. It must run at the real speed. */
  public static Triage start(RunOptions options, Secrets secrets, Clock clock) throws IOException {
    Stream.of(options.brokerUrl(), options.ledgerUrl())
        .filter(url -> url != null)
        .forEach(secrets::learnUri);
    Stream.of(options.access().password(), options.access().trustStorePassword())
        .filter(password -> password != null)
        .forEach(secrets::add);
    CachingConnectionFactory sender = new CachingConnectionFactory();
    sender.setSessionCacheSize(32);
    sender.setCacheProducers(false); // One for each reply address would pile up.
    Closer opened = new Closer();
    Supplier<Routes> load =
        () -> Routes.load(options.routes(), options.env(), secrets, clock, sender);
    // Each half takes about as long as the other, and neither needs the other.
    CompletableFuture<Routes> loading =
        CompletableFuture.supplyAsync(load, work -> new Thread(work, "triage-load").start());
    try {
      Stores stores;
      try {
        stores = Stores.open(options, clock, opened);
      } catch (IOException | RuntimeException e) {
        loaded(loading).close(); // A mistake in the routes is the one to hear of first.
        throw e;
      }
      Routes first = loaded(loading);
      sender.setTargetConnectionFactory(stores.broker().asFactory());
      opened.add(sender::destroy);
      return assemble(options, secrets, clock, stores, first, load, new Replies(sender), opened);
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    } catch (InterruptedException e) {
      opened.close();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped while starting.");
    }
  }

  private static Triage assemble(
      RunOptions options,
      Secrets secrets,
      Clock clock,
      Stores stores,
      Routes first,
      Supplier<Routes> load,
      Replies replies,
      Closer opened)
      throws InterruptedException, IOException {
    Ledger ledger = stores.ledger();
    Metrics metrics = new Metrics(clock);
    DeliveryHistory history =
        opened.add(
            DeliveryHistory.start(
                Stores.ledgerUrl(options), first.config().history(), secrets, clock));
    QueueClient queues = opened.add(stores.broker().queues(clock));
    DeadLetterAdmin deadLetters = opened.add(DeadLetterAdmin.of(queues, ledger, secrets, clock));
    deadLetters.recovery().onDiscard(history::discarded);
    DeadLetterWriter writer =
        new DeadLetterWriter(new SqlDeadLetterIndex(ledger), queues, secrets, clock, deadLetters);
    Alerts alerts = new Alerts(ledger, secrets, clock);
    Pauses pauses = new Pauses(ledger.pauses(), clock);
    CrashMarks marks = CrashMarks.open(options.data().resolve("crashes"));
    DeliveryListener listener =
        metrics.and(history.listener()).and(Tracing.start(options.env(), secrets, opened::add));
    RunningFeeds running =
        new RunningFeeds(stores, replies, pauses, writer, marks, listener, clock);
    SkipWatch skips = opened.add(new SkipWatch(running.feeds, ledger, clock));
    Controls controls =
        new Controls(
            running.feeds, running.gates, pauses, ledger.audit(), deadLetters.recovery(), skips);
    LiveRoutes routes =
        new LiveRoutes(first, load, options.routes(), secrets, running, history, alerts, clock);
    opened.add(routes).start();
    Maintenance maintenance = opened.add(new Maintenance(stores, pauses, running, routes, clock));
    maintenance.every(Duration.ofMillis(500), skips::look);
    maintenance.every(Duration.ofSeconds(5), deadLetters.jobs()::auditInterrupted);
    alerts.watch(maintenance::conditions);
    alerts.watch(deadLetters.counts()::alertConditions);
    alerts.watch(() -> history.conditions(maintenance.ledgerProblem() != null));
    alerts.start();
    announce(stores, running.feeds.names());
    return new Triage(
        clock,
        secrets,
        metrics,
        queues,
        deadLetters,
        history,
        alerts,
        controls,
        stores,
        maintenance,
        opened);
  }

  private static Routes loaded(CompletableFuture<Routes> loading) {
    try {
      return loading.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException mistake ? mistake : e;
    }
  }

  private static void announce(Stores stores, Collection<String> feeds) {
    EmbeddedBroker embedded = stores.embedded();
    if (embedded != null) {
      LOG.info("The embedded broker is at {} and {}", embedded.url(), embedded.stompUrl());
    }
    String names = feeds.isEmpty() ? "none" : String.join(", ", feeds);
    LOG.info("Triage is running on the broker at {}, with the feeds: {}", stores.broker(), names);
  }

  /** {@code search} matches a waiting message's key, id or correlation id. */
  public Status status(@Nullable String search, int limit) {
    return status(new Search(search, 0, limit));
  }

  public Status status(Search search) {
    return maintenance.status(search, secrets);
  }

  /** By the feed's name. It may wait two seconds for the broker. */
  public Function<String, Backlog> backlogs() {
    return maintenance.backlogs();
  }

  /** What is wrong now, dead letters aside. An alert lasts a while longer than its condition. */
  public List<AlertCondition> conditions() {
    return maintenance.conditions();
  }

  /** A paused partner or a standby is still ready. */
  public boolean ready() {
    return maintenance.isReady();
  }

  public BrokerAdapter broker() {
    return stores.broker();
  }

  public TopicFeeds topics() {
    return maintenance.topics();
  }

  public AuditTrail audit() {
    return controls.audit();
  }

  public TokenStore tokens() {
    return new TokenStore(stores.ledger());
  }

  public SessionStore sessions() {
    return new SessionStore(stores.ledger());
  }

  /** As of a second ago at most. */
  public boolean ledgerIsAvailable() {
    return maintenance.ledgerProblem() == null;
  }

  /** Lets the calls in flight finish, and leaves every other message on its queue. */
  @Override
  public void close() {

    opened.close();
  }
}
