package dev.triage.alert;

import dev.triage.alert.Destination.Result;
import dev.triage.alert.NotificationState.Owed;
import dev.triage.config.AlertsConfig;
import dev.triage.config.AlertsConfig.Target;
import dev.triage.config.Secrets;
import dev.triage.ledger.sql.AlertRows;
import dev.triage.ledger.sql.AlertRows.Topic;
import dev.triage.ledger.sql.Ledger;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Tells people what needs them. Alerts are derived from state, never from events: each second it
 * compares what is wrong with what each destination has been told. So a crash cannot lose one, and
 * at worst repeats the one that was being sent.
 */
public final class Alerts implements AutoCloseable {
  /** Delivers one alert, or throws. It must return in bounded time. */
  public interface Sender {
    void send(Target target, Alert alert) throws Exception;
  }

  private record Setup(Map<String, Destination> byId, long remindAfter, @Nullable String link) {}

  /** A state's {@code seenAt}, and when by this instance's clock it took that value. */
  private record Sighting(long seenAt, long noticedAt) {}

  private static final long CLAIM = 15_000;
  private static final long ABANDONED = Duration.ofDays(7).toMillis();
  private static final Logger LOG = LoggerFactory.getLogger(Alerts.class);

  private final Secrets secrets;
  private final Clock clock;
  private final AlertSources sources;
  private final NotificationStates states;
  private final Destination log;
  private final Map<Topic, Sighting> sightings = new HashMap<>();
  private final Map<String, CompletableFuture<Result>> sends = new ConcurrentHashMap<>();
  private final Map<String, String> failing = new ConcurrentHashMap<>();
  private final ScheduledExecutorService thread =
      new ScheduledThreadPoolExecutor(1, Threads.daemon("alerts"), new DiscardPolicy());
  private volatile Setup setup;
  private volatile String console = "";
  private volatile boolean started;

  public Alerts(Ledger ledger, Secrets secrets, Clock clock) {
    this.secrets = secrets;
    this.clock = clock;
    this.sources = new AlertSources(secrets::mask);
    this.states = new NotificationStates(new AlertRows(ledger));
    this.log = new Destination(Target.of("log"), (unused, alert) -> log(alert), clock);
    this.setup = new Setup(Map.of(log.id(), log), 3_600_000, null);
  }

  /** Adds a source, to be asked every second. While it throws, its last answer stands. */
  public void watch(Supplier<List<AlertCondition>> source) {
    sources.add(source);
  }

  /** Sets or replaces the destinations. A new one hears of whatever is open. */
  public void configure(AlertsConfig config, Sender sender) {
    Map<String, Destination> byId = new LinkedHashMap<>(Map.of(log.id(), log));
    for (Target target : config.to()) {
      Destination destination = new Destination(target, sender, clock);
      byId.put(destination.id(), destination);
    }
    boolean changed = !byId.keySet().equals(setup.byId().keySet());
    setup = new Setup(byId, config.remindAfter().toMillis(), config.link());
    if (changed && started) {
      announce();
    }
  }

  /** The console's address, for links. A configured {@code link} wins. */
  public void link(String consoleUrl) {
    console = consoleUrl;
  }

  /** What this instance sees wrong now, as of a second ago at most. */
  public List<Alert> open() {
    return sources.current().values().stream().map(c -> alert(Alert.Kind.RAISED, c)).toList();
  }

  /** The scheme and host of each destination, the log aside. */
  public List<String> destinations() {
    return setup.byId().values().stream().filter(d -> d != log).map(Destination::label).toList();
  }

  /** One line for each destination whose latest send failed. */
  public List<String> failures() {
    return setup.byId().keySet().stream().map(failing::get).filter(Objects::nonNull).toList();
  }

  public void start() {
    announce();
    started = true;
    // The first poll waits too, so that start-up has set the link and has the processor to itself.
    Threads.every(thread, Duration.ofSeconds(1), this::poll);
  }

  private void announce() {
    if (destinations().isEmpty()) {
      LOG.warn(
          "No alert destination is set, so alerts go only to this log. Name one under alerts.to"
              + " in triage.yaml.");
    } else {
      LOG.info("Alerts go to {}", String.join(", ", destinations()));
    }
  }

  /** One look at the sources, and whatever follows from it. */
  void poll() {
    long now = clock.millis();
    sources.poll(now);
    Setup settings = setup;
    Map<Topic, NotificationState> before = states.load();
    Set<Topic> keys = new HashSet<>(before.keySet());
    for (String cause : sources.current().keySet()) {
      settings.byId().keySet().forEach(id -> keys.add(new Topic(id, cause)));
    }
    sightings.keySet().retainAll(keys);
    Map<Topic, NotificationState> after = new HashMap<>();
    for (Topic key : keys) {
      NotificationState state = before.get(key);
      if (settings.byId().containsKey(key.destination())) {
        state = advance(key, state == null ? null : withOutcome(state), now);
        state = state == null ? null : claimed(state, clock.millis());
      } else if (state != null && now - state.seenAt() > ABANDONED) {
        state = null;
      }
      if (state != null) {
        after.put(key, state);
      }
    }
    keys.removeIf(key -> Objects.equals(before.get(key), after.get(key)));
    sends
        .keySet()
        .retainAll(
            before.values().stream().map(NotificationState::claim).collect(Collectors.toSet()));
    for (Topic key : states.save(keys, after)) {
      NotificationState state = after.get(key);
      String claim = state == null ? null : state.claim();
      NotificationState old = before.get(key);
      if (state != null && claim != null && (old == null || !claim.equals(old.claim()))) {
        Destination destination = Objects.requireNonNull(settings.byId().get(key.destination()));
        CompletableFuture<Result> send = send(destination, state);
        sends.put(claim, send);
        var unused = send.thenRun(this::recordSendsSoon);
      }
    }
  }

  private @Nullable NotificationState advance(
      Topic key, @Nullable NotificationState state, long now) {
    AlertCondition condition = sources.current().get(key.cause());
    if (state == null) {
      return condition == null ? null : NotificationState.begin(condition, now);
    }
    // Quiet is timed on this clock alone, so instances whose clocks differ do not end each other's.
    Sighting sighting = sightings.get(key);
    boolean blind = states.ledgerDown() || !sources.complete();
    if (sighting == null || sighting.seenAt() != state.seenAt() || condition != null || blind) {
      sighting = new Sighting(state.seenAt(), now);
      sightings.put(key, sighting);
    }
    return condition == null
        ? state.unseen(now - sighting.noticedAt(), now, setup.remindAfter())
        : state.seen(condition, now, setup.remindAfter());
  }

  /** Takes an owed alert that is due, or keeps hold of one that this instance is sending. */
  private NotificationState claimed(NotificationState state, long now) {
    Owed owed = state.owed();
    if (owed == null) {
      return state;
    } else if (owed.claim() != null && sends.containsKey(owed.claim())) {
      return state.owing(new Owed(owed.claim(), now + CLAIM, owed.failures()));
    }
    return owed.dueAt() > now || isOutdatedReminder(state)
        ? state
        : state.owing(new Owed(UUID.randomUUID().toString(), now + CLAIM, owed.failures()));
  }

  /** Whether it is a reminder whose count is not the one that this instance last saw. */
  private boolean isOutdatedReminder(NotificationState state) {
    AlertCondition current = sources.current().get(state.concern().cause());
    return state.last() == Alert.Kind.REMINDER
        && (current == null || current.count() != state.concern().count());
  }

  private NotificationState withOutcome(NotificationState state) {
    Owed owed = state.owed();
    CompletableFuture<Result> send = state.claim() == null ? null : sends.get(state.claim());
    if (owed == null || send == null || !send.isDone()) {
      return state;
    }
    Result result = send.join();
    long now = clock.millis();
    if (result.equals(Result.WITHDRAWN)) {
      return state.owing(new Owed(null, 0, owed.failures()));
    } else if (result.failure() == null) {
      return state.arrived(now);
    }
    // Waiting for a rate limit is no failure of this alert, and does not lengthen its backoff.
    return state.owing(
        result.heldUntil() > 0
            ? new Owed(null, result.heldUntil(), owed.failures())
            : new Owed(null, now + Destination.backoff(owed.failures()), owed.failures() + 1));
  }

  private void recordSendsSoon() {
    if (started) {
      thread.execute(this::recordSends); // If this fails, the next poll records them.
    }
  }

  /** Done as soon as a send ends, since a kill before it is recorded repeats the alert. */
  void recordSends() {
    Map<Topic, NotificationState> before = states.load();
    Map<Topic, NotificationState> after = new HashMap<>(before);
    after.replaceAll((key, state) -> withOutcome(state));
    after.entrySet().removeAll(before.entrySet());
    states.save(after.keySet(), after);
  }

  /**
   * Waits for the sends of the sender that was replaced, so that it can be closed. One that is cut
   * off may have arrived, and would be sent twice.
   */
  public void awaitEarlierSends(Duration limit) {
    // After the poll that is under way, which may still start one.
    await(CompletableFuture.runAsync(() -> {}, thread).thenCompose(polled -> allSends()), limit);
  }

  void awaitSends(Duration limit) {
    await(allSends(), limit);
  }

  private CompletableFuture<Void> allSends() {
    return CompletableFuture.allOf(sends.values().toArray(CompletableFuture[]::new));
  }

  private static void await(CompletableFuture<Void> work, Duration limit) {
    work.completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  private CompletableFuture<Result> send(Destination destination, NotificationState state) {
    Alert alert = alert(state.last(), state.concern());
    return destination
        .send(alert, () -> isOutdatedReminder(state))
        .thenApply(result -> result.equals(Result.WITHDRAWN) ? result : noted(destination, result));
  }

  private Result noted(Destination destination, Result result) {
    Throwable thrown = result.failure();
    if (thrown == null) {
      failing.remove(destination.id());
      return result;
    }
    String error = Objects.requireNonNullElse(thrown.getMessage(), thrown.toString());
    String line = secrets.mask("Cannot send alerts to " + destination.label() + ": " + error);
    if (!line.equals(failing.put(destination.id(), line))) {
      LOG.error("{}. They are kept, and will be tried again.", line);
    }
    return result;
  }

  private Alert alert(Alert.Kind kind, AlertCondition condition) {
    return Alert.of(kind, condition, Objects.requireNonNullElse(setup.link(), console));
  }

  private static void log(Alert alert) {
    LOG.atLevel(alert.kind() == Alert.Kind.OVER ? Level.INFO : Level.ERROR)
        .log("ALERT {}. {} {}", alert.title(), alert.detail(), alert.link());
  }

  /** Gives sends under way a second. What is still owed goes out after the next start. */
  @Override
  public void close() {
    if (started) {
      thread.execute(() -> awaitSends(Duration.ofSeconds(1)));
      thread.execute(this::recordSends);
    }
    thread.shutdown();
    try {
      thread.awaitTermination(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
