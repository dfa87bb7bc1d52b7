package dev.triage.sandbox;

import dev.triage.app.Closer;
import dev.triage.camel.MessageReader;
import dev.triage.camel.Replies;
import dev.triage.config.Secrets;
import dev.triage.config.Spelling;
import dev.triage.deadletter.Origin;
import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery;
import dev.triage.delivery.FeedPlan;
import dev.triage.gate.Pauses;
import dev.triage.ledger.Audit;
import dev.triage.ledger.Selection;
import dev.triage.messaging.DurableSubscription;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.CallKeys;
import dev.triage.partner.Partner;
import dev.triage.policy.Durations;
import dev.triage.routes.FeedOutline;
import dev.triage.routes.Routes;
import dev.triage.status.FeedStatus;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/**
 * A routes folder on the real engine, cut off from the world. Each method that acts returns when
 * nothing more can happen until the clock moves. For one thread at a time.
 */
public final class Sandbox implements AutoCloseable {
  private static final Audit.Actor TEST = new Audit.Actor("the test", "");
  private static final int MOST_MOVES = 50_000;

  private final SandboxOptions options;
  private final Closer opened;
  private final ManualClock clock;
  private final History history;
  private final Scripts scripts;
  private final Routes routes;
  private final Engine engine;

  private Sandbox(SandboxOptions options, Secrets secrets, Closer opened) {
    this.options = options;
    this.opened = opened;
    this.clock = opened.add(new ManualClock(options.start()));
    this.history = new History(clock);
    this.scripts = new Scripts(options, clock, history, secrets);
    // The ledger takes about as long to open as the routes to load.
    CompletableFuture<Engine> building =
        CompletableFuture.supplyAsync(
            () -> new Engine(clock, history, secrets, !options.preview(), opened),
            work -> new Thread(work, "sandbox-ledger").start());
    try {
      this.routes =
          opened.add(
              Routes.load(
                  options.routes(),
                  StandInVariables.addTo(options.env(), options.routes()),
                  secrets,
                  clock,
                  new ScriptedProducer.OwnBroker(),
                  new ScriptedSurroundings(scripts, clock, this::forward, options)));
    } finally {
      this.engine = building.join();
    }
    scripts.loaded(routes.config());
    options.realPartners().forEach(this::partner);
    opened.add(this::stop);
    engine.start(routes, new Replies(this::answer));
  }

  /** Throws ConfigException for a mistake in the routes folder. */
  public static Sandbox start(SandboxOptions options, Secrets secrets) {
    Closer opened = new Closer();
    try {
      return new Sandbox(options, secrets, opened);
    } catch (RuntimeException | Error e) {
      opened.close();
      throw e;
    }
  }

  public CamelContext camel() {
    return routes.camel();
  }

  /** By its name in triage.yaml. One that is not listed there goes by its host, or its scheme. */
  public ScriptedPartner partner(String name) {
    List<String> known = routes.partners().known().stream().map(Partner::name).sorted().toList();
    boolean mayBeUnlisted = name.matches(".*[.:].*") || camel().hasComponent(name) != null;
    if (!known.contains(name) && !mayBeUnlisted) {
      throw new NoSuchElementException(
          "No partner is named %s.%s The partners are: %s."
              .formatted(name, Spelling.didYouMean(name, known), String.join(", ", known)));
    }
    return scripts.of(name);
  }

  /**
   * Sends a message to one feed, also if it shares a topic, and returns its order key if it has
   * one.
   *
   * @param body a String, a byte array or a Map
   * @throws NoSuchElementException with the names that there are
   */
  public @Nullable String send(String feed, Object body, Map<String, ?> headers) {
    FeedOutline outline = routes.feed(feed);
    String queue = outline.plan().queue();
    DurableSubscription topic = outline.plan().topic();
    InboundMessage message =
        topic == null
            ? engine.broker.put(queue, body, headers)
            : engine.broker.put(topic, body, headers);
    history.note("A message is sent to " + feed + ".");
    clock.settle();
    return MessageReader.keys(outline.route(), message, Origin.of(message, queue)).entity();
  }

  /** Sends a message to every feed of a topic. Throws NoSuchElementException if it has none. */
  public void publish(String topic, Object body, Map<String, ?> headers) {
    if (!engine.broker.publish(topic, body, headers, subscriptions())) {
      List<String> topics =
          subscriptions().stream().map(DurableSubscription::topic).distinct().toList();
      throw new NoSuchElementException(
          "No feed reads the topic %s. The topics that feeds read are: %s."
              .formatted(topic, topics.isEmpty() ? "none" : String.join(", ", topics)));
    }
    history.note("A message is published to " + topic + ".");
    clock.settle();
  }

  private List<DurableSubscription> subscriptions() {
    return plans().stream().map(FeedPlan::topic).filter(Objects::nonNull).toList();
  }

  private void forward(String destination, boolean topic, Object body, Map<String, ?> headers) {
    if (options.preview()) {
      return;
    } else if (topic) {
      engine.broker.publish(destination, body, headers, subscriptions());
    } else {
      engine.broker.put(destination, body, headers);
    }
  }

  private void answer(
      Destination to, String correlationId, Object body, Map<String, Object> properties) {
    Map<String, Object> headers = new HashMap<>(properties);
    headers.put("JMSCorrelationID", correlationId);
    try {
      forward(
          to instanceof Queue queue ? queue.getQueueName() : to.toString(), false, body, headers);
    } catch (JMSException e) {
      throw new IllegalStateException(e);
    }
  }

  public Instant now() {
    return clock.now();
  }

  /** Moves the clock, and runs each retry at its own time. */
  public void advance(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("The clock cannot go back.");
    }
    clock.advance(time);
  }

  /** Moves the clock until no message waits for it. One may still wait for an operator. */
  public void advanceUntilIdle() {
    clock.settle();
    for (int moves = 0; clock.moveToNextTask(Long.MAX_VALUE); moves++) {
      clock.settle();
      if (moves == MOST_MOVES) {
        throw new AssertionError(
            "The routes are still busy after " + Durations.text(clock.elapsed()) + ".");
      }
    }
  }

  /** The name is of a feed, a partner or a tenant, as for {@code triage pause}. */
  public void pause(String name) {
    commanded(engine.controls.pause(name, TEST));
  }

  public void resume(String name) {
    commanded(engine.controls.resume(name, TEST));
  }

  /** Throws AssertionError, with the reason, if {@code triage dlq replay} would not send it. */
  public void replay(DeadLetter letter, List<ReplayOption> given) {
    var how =
        new Recovery.Options(
            0,
            given.contains(ReplayOption.FORCE),
            given.contains(ReplayOption.CONFIRM_UNKNOWN),
            given.contains(ReplayOption.CONFIRM_ACTED) ? new CallKeys.Acted(null) : null,
            null);
    Selection one = Selection.of(List.of(letter.id()));
    Job.Progress done = await(engine.deadLetters.recovery().replay(one, how, Duration.ZERO, TEST));
    if (done.counts().replayed == 0) {
      String why =
          done.message()
              .replace("--confirm-unknown", "ReplayOption.CONFIRM_UNKNOWN")
              .replace("--confirm-acted", "ReplayOption.CONFIRM_ACTED")
              .replace("--force", "ReplayOption.FORCE");
      throw new AssertionError("The dead letter " + letter.id() + " was not replayed. " + why);
    }
    commanded("The dead letter " + letter.id() + " is replayed.");
  }

  public void discard(DeadLetter letter) {
    Selection one = Selection.of(List.of(letter.id()));
    commanded(await(engine.deadLetters.recovery().discard(one, TEST)).message());
  }

  private static Job.Progress await(Job job) {
    try {
      return job.await(TimeUnit.MINUTES.toMillis(1));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("The sandbox was interrupted.");
    }
  }

  private void commanded(String result) {
    history.note(result);
    clock.executeNow(engine::tick);
    clock.settle();
  }

  public <T extends Event> List<T> events(Class<T> kind) {
    return history.of(kind);
  }

  /** How many messages all feeds have delivered. */
  public int delivered() {
    return (int) engine.status().stream().mapToLong(FeedStatus::delivered).sum();
  }

  /**
   * What is on a queue now, oldest first. That includes the messages that a feed has not settled.
   */
  public List<QueuedMessage> queue(String name) {
    return engine.broker.browse(name).stream().map(QueuedMessage::of).toList();
  }

  /** Those of all feeds, in the order in which their messages were first sent. */
  public List<DeadLetter> deadLetters() {
    return plans().stream()
        .map(FeedPlan::deadLetterQueue)
        .distinct()
        .flatMap(queue -> engine.broker.browse(queue).stream().map(it -> DeadLetter.of(it, queue)))
        .filter(Objects::nonNull)
        .sorted(
            Comparator.comparing(
                it -> String.valueOf(it.message().headers().get("triagePosition"))))
        .toList();
  }

  private List<FeedPlan> plans() {
    return routes.feeds().stream().map(FeedOutline::plan).toList();
  }

  /** A sentence for each message that is neither delivered nor dead-lettered. */
  public List<String> waiting() {
    List<String> sentences = new ArrayList<>();
    for (FeedStatus feed : engine.status()) {
      List<String> reasons = new ArrayList<>();
      feed.waiting().forEach(it -> reasons.add("waits for " + it.waitsFor() + detailOf(it)));
      while (reasons.size() < feed.held()) {
        reasons.add("is in a call or a step that takes time");
      }
      int unsettled = engine.broker.browse(routes.feed(feed.name()).plan().queue()).size();
      while (reasons.size() < unsettled) {
        boolean running = feed.state().equals("running");
        reasons.add(
            running
                ? "does not match its selector"
                : "waits for its feed, which is " + feed.state());
      }
      reasons.forEach(reason -> sentences.add("A message of " + feed.name() + " " + reason + "."));
    }
    return sentences;
  }

  private String detailOf(FeedStatus.Waiting message) {
    var pause = engine.controls.pauses().find(Pauses.ofPartner(String.valueOf(message.partner())));
    if (pause != null) {
      return ": " + pause.why().replaceFirst("\\.$", "");
    }
    Long dueAt = message.nextTryAt();
    return dueAt == null
        ? ""
        : ", in " + Durations.text(Duration.ofMillis(Math.max(0, dueAt - 1 - clock.millis())));
  }

  /** Throws AssertionError if a script has failed unnoticed, or has replies left. */
  public void requireScriptsUsed() {
    clock.settle();
    scripts.requireAllUsed();
  }

  private void stop() {
    try {
      engine.stop();
    } catch (AssertionError stuck) {
      // Whoever moved the clock has heard of it already.
    }
    if (camel().getInflightRepository().size() > 0) {
      camel().getShutdownStrategy().setTimeUnit(TimeUnit.MILLISECONDS); // They will never end.
    }
  }

  @Override
  public void close() {
    opened.close();
  }
}
