package dev.triage.app;

import dev.triage.alert.Alerts;
import dev.triage.camel.Replies;
import dev.triage.config.Secrets;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.deadletter.recovery.DeadLetterAdmin;
import dev.triage.delivery.CrashMarks;
import dev.triage.gate.PartnerStatus;
import dev.triage.gate.Pauses;
import dev.triage.ledger.Audit;
import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.sql.SessionStore;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqQueueClient;
import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.connection.CachingConnectionFactory;

/** A running instance. */
public final class Triage implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Triage.class);

  private final Closer opened;
  private final Stores stores;
  private final Secrets secrets;
  private final Clock clock;
  private final Metrics metrics;
  private final Audit audit;
  private final QueueClient queues;
  private final DeadLetterAdmin deadLetters;
  private final Alerts alerts;
  private final RunningFeeds running;
  private final LiveRoutes routes;
  private final Controls controls;
  private final Maintenance maintenance;
  private volatile boolean stopping;

  private Triage(
      RunOptions options,
      Secrets secrets,
      Stores stores,
      Routes first,
      Supplier<Routes> load,
      CachingConnectionFactory sender,
      Clock clock,
      Closer opened)
      throws InterruptedException, IOException {
    this.opened = opened;
    this.clock = clock;
    this.metrics = new Metrics(clock);
    this.stores = stores;
    this.secrets = secrets;
    this.audit = stores.ledger().audit();
    sender.setTargetConnectionFactory(stores.broker().asFactory());
    opened.add(sender::destroy);
    this.queues = opened.add(new ActiveMqQueueClient(stores.broker(), clock));
    this.deadLetters = opened.add(new DeadLetterAdmin(queues, stores.ledger(), secrets, clock));
    DeadLetterWriter writer =
        new DeadLetterWriter(
            new SqlDeadLetterIndex(stores.ledger()), queues, secrets, clock, deadLetters);
    this.alerts = new Alerts(stores.ledger(), secrets, clock);
    Pauses pauses = new Pauses(stores.ledger().pauses(), clock);
    CrashMarks crashMarks = CrashMarks.open(options.data().resolve("crashes"));
    this.running =
        new RunningFeeds(stores, new Replies(sender), pauses, writer, crashMarks, metrics, clock);
    this.controls = new Controls(running.feeds, running.gates, pauses, audit);
    this.routes =
        opened.add(new LiveRoutes(first, load, options.routes(), secrets, running, alerts));
    routes.start();
    this.maintenance = opened.add(new Maintenance(stores, pauses, running, routes, clock));
    alerts.watch(maintenance::conditions);
    alerts.watch(deadLetters.counts()::alertConditions);
    alerts.start();
  }

  /**
   * Starts delivering. No message is touched unless the routes are sound.
   *
   * @throws dev.triage.config.ConfigException for a mistake in the routes folder
   * @throws IOException with one line for an operator, if the broker or the data folder is
   *     unavailable
   */
  public static Triage start(RunOptions options, Secrets secrets) throws IOException {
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
    Clock clock = Clock.system();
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
      Triage triage =
          new Triage(options, secrets, stores, loaded(loading), load, sender, clock, opened);
      triage.announce();
      return triage;
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    } catch (InterruptedException e) {
      opened.close();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Stopped while starting.");
    }
  }

  private static Routes loaded(CompletableFuture<Routes> loading) {
    try {
      return loading.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException mistake ? mistake : e;
    }
  }

  private void announce() {
    EmbeddedBroker embedded = stores.embedded();
    if (embedded != null) {
      LOG.info("The embedded broker is at {} and {}", embedded.url(), embedded.stompUrl());
    }
    LOG.info(
        "Triage is running on the broker at {}, with the feeds: {}",
        stores.broker(),
        running.feeds.names().isEmpty() ? "none" : String.join(", ", running.feeds.names()));
  }

  /** {@code search} matches a waiting message's key, id or correlation id. */
  public Status status(@Nullable String search, int limit) {
    List<PartnerStatus> partners = running.gates.status();
    return new Status(
        running.monitor.status(partners, search, limit),
        partners,
        masked(stores.brokerProblem()),
        masked(maintenance.ledgerProblem()),
        routes.problem());
  }

  private @Nullable String masked(@Nullable String text) {
    return text == null ? null : secrets.mask(text);
  }

  /** A paused partner or a standby is still ready. */
  public boolean ready() {
    return !stopping
        && !running.monitor.anyStalled()
        && stores.brokerProblem() == null
        && maintenance.ledgerProblem() == null;
  }

  /** Returns a sentence for the user, or throws NoSuchElementException with one. */
  public String pause(String name, Actor actor) {
    return controls.pause(name, actor);
  }

  /** As {@link #pause}. */
  public String resume(String name, Actor actor) {
    return controls.resume(name, actor);
  }

  /** As {@link #pause}. */
  public String skip(String id, Actor actor) {
    return controls.skip(id, actor);
  }

  public ActiveMqBroker broker() {
    return stores.broker();
  }

  public QueueClient queues() {
    return queues;
  }

  public Audit audit() {
    return audit;
  }

  public SessionStore sessions() {
    return new SessionStore(stores.ledger());
  }

  /** As of a second ago at most. */
  public boolean ledgerIsAvailable() {
    return maintenance.ledgerProblem() == null;
  }

  public Alerts alerts() {
    return alerts;
  }

  public DeadLetterAdmin deadLetters() {
    return deadLetters;
  }

  public Clock clock() {
    return clock;
  }

  public Metrics metrics() {
    return metrics;
  }

  public Secrets secrets() {
    return secrets;
  }

  /** Lets the calls in flight finish, and leaves every other message on its queue. */
  @Override
  public void close() {
    stopping = true;
    opened.close();
  }
}
