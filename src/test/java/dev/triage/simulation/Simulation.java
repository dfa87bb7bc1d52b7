package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;

import dev.triage.crash.Checker;
import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.History;
import dev.triage.crash.HoldsAreKept;
import dev.triage.crash.Outcome;
import dev.triage.crash.Step;
import dev.triage.deadletter.MessageProperties;
import dev.triage.delivery.waiting.WaitLimits;
import dev.triage.policy.Reason;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * One history: bursts of messages with faults among them, then calm until the queues have drained,
 * and then the verdict of the crash suite's checkers. All of it follows from the seed.
 */
final class Simulation {
  record Result(
      long seed, List<String> breaches, Set<Hazard> hazards, int messages, int calls, Trace trace) {
    String report() {
      return "%s%nSeed %d failed:%n  %s%nTo repeat it: ./bench simulate --seed %2$d --histories 1"
          .formatted(trace, seed, String.join("\n  ", breaches));
    }
  }

  /** Alerts are not simulated, apart from those of stalls, which G9 judges. */
  private static final String NOT_JUDGED = "G7";

  /** Once the faults have healed, the queues must drain within this time. */
  private static final int SECONDS_TO_DRAIN = 300;

  private static final int PUT_OFF_KEY = 99;

  private final World world;
  private final RandomGenerator random;
  private final Faults faults;

  /** The first so many messages wait out an hour's Retry-After, or stand behind one that does. */
  private int stayQueued;

  private Simulation(long seed) {
    this.world = new World(seed, seed % 4 == 0 ? 2 : 1);
    this.random = world.random;
    this.faults = new Faults(world);
  }

  /** Needs an open {@link LogCapture}. */
  static Result run(long seed) {
    Simulation simulation = new Simulation(seed);
    World world = simulation.world;
    List<String> breaches = new ArrayList<>();
    LogCapture.TRACE.set(world.trace);
    try {
      simulation.play();
      History history = simulation.history();
      Checker.ALL.forEach(
          (name, checker) -> {
            if (!name.equals(NOT_JUDGED)) {
              checker.check(history, text -> breaches.add(name + ": " + text));
            }
          });
      if (world.settings.verifies()) {
        checkVerified(history, world.charges, breaches);
      } else {
        checkUnknownOutcomes(history, breaches);
      }
      if (world.settings.holds()) {
        new HoldsAreKept(simulation.faults.discards.times)
            .check(history, text -> breaches.add("G5: " + text));
      }
    } catch (AssertionError | RuntimeException e) {
      StringWriter stack = new StringWriter();
      e.printStackTrace(new PrintWriter(stack));
      breaches.add(stack.toString());
    } finally {
      LogCapture.TRACE.remove();
    }
    return new Result(
        seed, breaches, world.hazards, world.sent.size(), world.partners.calls.size(), world.trace);
  }

  /**
   * Stricter than G1, which lets any charge end this way: the outcome must really be unknown, or
   * the instance that knew it must have lost the message.
   */
  private static void checkUnknownOutcomes(History history, List<String> breaches) {
    Set<Fault> losses =
        history.terms().instances() == 1
            ? Set.of(Fault.KILL)
            : Set.of(Fault.KILL, Fault.BROKER_CUT, Fault.BROKER_KILL);
    for (History.Letter deadLetter : history.letters()) {
      int id = deadLetter.id();
      int sentAt = history.sent().get(id).at();
      if (deadLetter.reason().equals(Reason.OUTCOME_UNKNOWN.toString())
          && history.calls().stream()
              .noneMatch(call -> call.id() == id && call.outcome() == Outcome.UNANSWERED)
          && history.incidents().stream()
              .noneMatch(it -> losses.contains(it.fault()) && it.until() >= sentAt)
          && history.incidents().stream()
              .noneMatch(
                  it -> it.fault() == Fault.LEDGER_DELETED && leavesInDoubt(history, it, id))) {
        breaches.add("The outcome was known: " + deadLetter);
      }
    }
  }

  /**
   * After a clean stop, a deleted ledger costs only the messages that had been charged. A stop may
   * go unrecorded, or say less, if the feed lost its queue or its ledger before.
   */
  private static boolean leavesInDoubt(History history, History.Incident deletion, int id) {
    Set<Fault> troubles =
        Set.of(
            Fault.KILL, Fault.BROKER_CUT, Fault.BROKER_KILL, Fault.LEDGER_AWAY, Fault.LEDGER_FULL);
    return history.calls().stream()
            .anyMatch(
                call ->
                    call.id() == id && call.outcome().actedOn() && call.at() <= deletion.until())
        || history.incidents().stream()
            .anyMatch(it -> troubles.contains(it.fault()) && it.from() <= deletion.until());
  }

  /**
   * With a verify route, an outcome stays unknown only if the partner would not say. A replay is
   * not verified either if its charge is known to have succeeded, and its reply went with the
   * ledger.
   */
  private static void checkVerified(History history, FakeCharges charges, List<String> breaches) {
    boolean replyMayBeLost =
        history.incidents().stream().anyMatch(it -> it.fault() == Fault.LEDGER_DELETED);
    for (History.Letter deadLetter : history.letters()) {
      if (deadLetter.reason().equals(Reason.OUTCOME_UNKNOWN.toString())
          && !charges.unanswered.contains(deadLetter.id())
          && !(replyMayBeLost
              && history.calls().stream()
                  .anyMatch(
                      call ->
                          call.id() == deadLetter.id()
                              && call.step() == Step.RECEIPT
                              && call.outcome() == Outcome.REJECTED))) {
        breaches.add("The outcome could have been verified: " + deadLetter);
      }
    }
  }

  private void play() {
    world.trace.note(
        "world",
        world.instances.length + " of Triage, with " + world.settings + " and " + world.limits);
    for (int number = 0; number < world.instances.length; number++) {
      Instance.start(world, number, 0);
    }
    if (random.nextInt(4) == 0) {
      putOffSomeMessages();
    }
    // Each history has only a few kinds of fault, so that they meet each other often.
    List<Hazard> injected = Stream.of(Hazard.values()).filter(Hazard::isInjected).toList();
    List<Hazard> kinds =
        new ArrayList<>(
            Stream.generate(() -> world.pick(injected)).limit(random.nextInt(2, 7)).toList());
    if (isSmall()) {
      var ofMoves = List.of(Hazard.KILL_BEFORE_MOVE, Hazard.KILL_AFTER_MOVE, Hazard.MOVE_REFUSED);
      kinds.addAll(
          List.of(world.pick(ofMoves), world.pick(List.of(Hazard.PARTNER_DOWN, Hazard.PAUSE))));
    }
    int keys = random.nextInt(1, 4);
    int bursts = random.nextInt(2, 6);
    for (int burst = 0; burst < bursts; burst++) {
      for (int n = random.nextInt(Faults.MOST / 5 + 1); n > 0; n--) {
        Hazard hazard = world.pick(kinds);
        world.loop.after(
            random.nextLong(random.nextInt(3) == 0 ? 600 * MILLI : 40 * MILLI),
            () -> faults.inject(hazard));
      }
      for (int n = random.nextInt(2, isSmall() ? 20 : 9); n > 0; n--) {
        world.loop.run(random.nextLong(8 * MILLI));
        while (world.broker.down) {
          world.loop.run(50 * MILLI);
        }
        Feed feed =
            world.pick(List.of(Feed.PRICES, Feed.PRICES, Feed.ORDERS, Feed.CHARGES, Feed.CHARGES));
        world.send(feed, feed == Feed.PRICES ? random.nextInt(keys) : -1);
      }
      if (random.nextInt(4) == 0) {
        faults.inject(Hazard.REPLAY);
      }
      world.loop.run(random.nextLong(2 * SECOND));
    }
    do {
      world.loop.run(600 * MILLI);
    } while (!faults.areHealed());
    for (int waited = 0;
        waited < SECONDS_TO_DRAIN && queued().stream().anyMatch(id -> id >= stayQueued);
        waited++) {
      if (world.settings.holds()) {
        faults.attendToHolds();
      }
      world.loop.run(SECOND);
    }
  }

  /** Before any fault, as in a crash run: G3 allows no second call, and a kill could cause one. */
  private void putOffSomeMessages() {
    world.partners.setFate(0, Step.PRICE, FakePartners.Fate.PUT_OFF);
    world.partners.setFate(2, Step.ORDER, FakePartners.Fate.PUT_OFF);
    world.send(Feed.PRICES, PUT_OFF_KEY);
    world.send(Feed.PRICES, PUT_OFF_KEY);
    world.send(Feed.ORDERS, -1);
    // More than a feed can hold: the others go only if these leave memory.
    for (int n = isSmall() ? random.nextInt(2 * world.limits.messages()) : 0; n > 0; n--) {
      world.send(Feed.PRICES, PUT_OFF_KEY);
    }
    stayQueued = world.sent.size();
    world.loop.run(SECOND);
  }

  private boolean isSmall() {
    return !world.limits.equals(WaitLimits.DEFAULT);
  }

  private List<Integer> queued() {
    return Stream.of(Feed.values())
        .flatMap(feed -> world.broker.browseWithCopies(feed.queue()).stream())
        .map(FakeMessage::number)
        .toList();
  }

  private History history() {
    List<History.Letter> deadLetters = new ArrayList<>();
    StringBuilder envelopes = new StringBuilder();
    for (Feed feed : Feed.values()) {
      for (FakeMessage message : faults.deadLetters(feed)) {
        MessageProperties properties = MessageProperties.of(message);
        boolean intact =
            message.body().equals(World.body(message.number()))
                && properties.senders().equals(Map.of("Authorization", World.SENDERS_SECRET));
        deadLetters.add(
            new History.Letter(
                message.number(),
                properties.text("triageReason"),
                properties.number("triageStatus"),
                intact,
                world.tables.deadLetters.containsKey(properties.text("triageId"))));
        envelopes.append(message.withProperties(Set.of("Authorization"), Map.of()).properties());
      }
    }
    Settings settings = world.settings;
    return new History(
        new History.Terms(
            world.instances.length,
            settings.attempts(),
            settings.concurrency(),
            settings.circuitAfter(),
            0,
            settings.stallAfterMillis(),
            List.of(FakePartners.TOKEN, World.SENDERS_SECRET)),
        world.sent,
        world.partners.calls.stream()
            .map(call -> call.answeredIf(world.charges.shown::contains))
            .toList(),
        world.partners.probes,
        world.incidents,
        deadLetters,
        List.of(),
        queued(),
        world.alerts,
        Map.of(
            "a dead letter",
            envelopes.toString(),
            "the ledger",
            world.tables.text(),
            "the log",
            world.trace.log()),
        world.loop.elapsed());
  }
}
