package dev.triage.simulation;

import static dev.triage.simulation.EventLoop.MILLI;
import static dev.triage.simulation.EventLoop.SECOND;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.History;
import dev.triage.crash.Outcome;
import dev.triage.crash.Step;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.deadletter.MessageProperties;
import dev.triage.deadletter.Origin;
import dev.triage.gate.Pauses;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.LedgerException;
import dev.triage.policy.Reason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Injects faults, heals them, and records them for the checkers. Unlike a crash run's, they
 * overlap.
 */
final class Faults {
  /** In one history. */
  static final int MOST = 16;

  /**
   * A feed that loses its queue more often may rightly report a stall, which G9 does not expect.
   */
  private static final int MOST_DISCONNECTIONS = 2;

  final Discards discards;
  private final World world;
  private final EventLoop loop;

  /** When each partner's outage began, or a process last forgot that it was under way. */
  private final Map<Step, Integer> downSince = new EnumMap<>(Step.class);

  private final Map<Step, Integer> revokedSince = new EnumMap<>(Step.class);
  private final Set<Revision> replayed = new HashSet<>();

  /** The messages that were on their queue beside their dead letter when the ledger was lost. */
  private final Set<Integer> runAgain = new HashSet<>();

  private int unhealed;
  private int disconnections;

  Faults(World world) {
    this.world = world;
    this.discards = new Discards(world);
    this.loop = world.loop;
    world.onExit = this::processEnded;
    world.partners.onAnswerOfWorkingPartner = this::answerArrived;
  }

  boolean areHealed() {
    return unhealed == 0;
  }

  /** Does nothing if the fault is under way already, or cannot happen now. */
  void inject(Hazard hazard) {
    Instance instance = world.pick(List.of(world.instances));
    Step step = world.pick(List.of(Step.values()));
    switch (hazard) {
      case KILL -> instance.kill(hazard);
      case KILL_BEFORE_COMMIT,
          KILL_AFTER_COMMIT,
          KILL_BEFORE_CALL,
          KILL_AFTER_CALL,
          KILL_BEFORE_ACKNOWLEDGEMENT ->
          instance.killAt(hazard, world.random.nextInt(6));
      case KILL_BEFORE_MOVE, KILL_AFTER_MOVE -> instance.killAt(hazard, world.random.nextInt(2));
      case KILL_BEFORE_DEAD_LETTER, KILL_AFTER_DEAD_LETTER -> instance.killAt(hazard, 0);
      case CLEAN_RESTART -> ifReady(instance, instance::restart);
      case BROKER_CUT -> cut(instance);
      case BROKER_RESTART -> restartBroker();
      case MOVE_REFUSED -> world.broker.movesToRefuse = world.random.nextInt(1, 3);
      case BROKER_FULL -> fillBroker();
      case LEDGER_DOWN, LEDGER_FULL -> failLedger(hazard);
      case LEDGER_DELETED_AFTER_KILL, LEDGER_DELETED_AFTER_STOP -> stopAndDeleteLedger(hazard);
      case PARTNER_DOWN -> failPartner(step, Fault.PARTNER_DOWN);
      case PARTNER_HANGS -> failPartner(step, Fault.PARTNER_HANGS);
      case TOKEN_REVOKED -> revoke(step);
      case PAUSE -> ifReady(instance, () -> pause(instance, step));
      case EDIT -> ifReady(instance, () -> edit(instance));
      case REPLAY -> ifReady(instance, () -> replay(instance, Feed.values()));
      case DISCARD ->
          ifReady(instance, () -> discards.discardSome(instance, deadLetters(Feed.PRICES)));
      case LOST_ACKNOWLEDGEMENT,
          FAILED_WRITE_COMMITTED,
          MOVE,
          MOVE_NEAR_DELIVERY_LIMIT,
          WAIT_INDEX_READ,
          TAKEOVER,
          VERIFIED_AS_MADE,
          VERIFIED_AS_NOT_MADE,
          NOT_VERIFIED,
          KILL_IN_VERIFICATION ->
          throw new IllegalArgumentException(hazard + " follows from other faults");
    }
  }

  /** An operator replays some of the dead letters that hold a key, and discards others. */
  void attendToHolds() {
    Instance instance = world.pick(List.of(world.instances));
    ifReady(instance, () -> replay(instance, Feed.PRICES));
    inject(Hazard.DISCARD);
  }

  private static void ifReady(Instance instance, Runnable command) {
    if (instance.isReady()) {
      instance.run(command);
    }
  }

  /** Short outages hit a few operations, and long ones outlast retries and timeouts. */
  private void healLater(Runnable heal) {
    after(world.random.nextLong(world.random.nextBoolean() ? 100 * MILLI : 4 * SECOND), heal);
  }

  private void after(long nanos, Runnable heal) {
    unhealed++;
    loop.after(
        nanos,
        () -> {
          unhealed--;
          heal.run();
        });
  }

  private void note(String text) {
    world.trace.note("fault", "*** " + text);
  }

  private void cut(Instance instance) {
    List<FakeSubscription> cut =
        world.broker.subscriptions().stream().filter(it -> it.instance == instance).toList();
    if (!cut.isEmpty() && disconnections++ < MOST_DISCONNECTIONS) {
      note("the broker's connections to " + instance.name + " are cut");
      world.count(Hazard.BROKER_CUT);
      cut.forEach(it -> it.cut(world.random.nextLong(50 * MILLI)));
      recordOnceEnded(Fault.BROKER_CUT, loop.elapsed(), instance.number, cut);
    }
  }

  private void restartBroker() {
    if (world.broker.down || disconnections++ >= MOST_DISCONNECTIONS) {
      return;
    }
    note("the broker is killed");
    world.count(Hazard.BROKER_RESTART);
    world.broker.down = true;
    int from = loop.elapsed();
    List<FakeSubscription> cut = world.broker.subscriptions();
    cut.forEach(it -> it.cut(world.random.nextLong(50 * MILLI)));
    after(
        world.random.nextLong(200 * MILLI, 2 * SECOND),
        () -> {
          note("the broker is back");
          world.broker.start(unansweredIdempotentCalls());
          recordOnceEnded(Fault.BROKER_KILL, from, 0, cut);
        });
  }

  /** The redelivered flag may be the only trace of these. See docs/guarantees.md. */
  private Set<Integer> unansweredIdempotentCalls() {
    return world.partners.calls.stream()
        .filter(call -> call.step() != Step.CHARGE)
        .filter(call -> call.outcome() == Outcome.UNANSWERED)
        .map(call -> call.id())
        .collect(Collectors.toSet());
  }

  /** As in a crash run, such a fault lasts until it has been noticed. */
  private void recordOnceEnded(Fault fault, int from, int instance, List<FakeSubscription> cut) {
    if (cut.stream().allMatch(FakeSubscription::hasEnded) || loop.elapsed() - from > 20_000) {
      world.record(fault, from, instance, null);
    } else {
      after(20 * MILLI, () -> recordOnceEnded(fault, from, instance, cut));
    }
  }

  private void fillBroker() {
    if (!world.broker.full) {
      note("the broker is full");
      world.broker.full = true;
      int from = loop.elapsed();
      healLater(
          () -> {
            note("the broker has room");
            world.broker.full = false;
            world.record(Fault.BROKER_FULL, from, 0, null);
          });
    }
  }

  private void failLedger(Hazard how) {
    if (world.ledgerOutage == null) {
      note(how.toString());
      world.ledgerOutage = how;
      int from = loop.elapsed();
      healLater(
          () -> {
            note("the ledger is back");
            world.ledgerOutage = null;
            world.record(
                how == Hazard.LEDGER_DOWN ? Fault.LEDGER_AWAY : Fault.LEDGER_FULL, from, 0, null);
          });
    }
  }

  private void stopAndDeleteLedger(Hazard how) {
    if (world.restartsProcesses && Stream.of(world.instances).allMatch(Instance::isReady)) {
      world.restartsProcesses = false;
      List<Instance> all = new ArrayList<>(List.of(world.instances));
      Collections.rotate(all, world.random.nextInt(all.size()));
      if (how == Hazard.LEDGER_DELETED_AFTER_KILL) {
        all.forEach(instance -> instance.kill(Hazard.KILL));
      }
      // Not at once: the task that injects a fault may be running within one of an instance's.
      after(MILLI, () -> deleteOnceStopped(how, all, loop.elapsed()));
    }
  }

  private void deleteOnceStopped(Hazard how, List<Instance> all, int from) {
    Instance next = all.stream().filter(Instance::isAlive).findFirst().orElse(null);
    if (next != null) {
      ifReady(next, next::restart);
      after(20 * MILLI, () -> deleteOnceStopped(how, all, from));
      return;
    }
    List<FakeMessage> forgotten = deadLettersOfQueuedMessages();
    if (forgotten.stream().noneMatch(this::wasReplayed)) {
      forgotten.forEach(deadLetter -> runAgain.add(deadLetter.number()));
      deleteLedger(how, from);
    }
    world.restartsProcesses = true;
    all.forEach(Instance::startAgain);
  }

  /** A new ledger runs such a message again, and its replay too. See docs/guarantees.md. */
  private List<FakeMessage> deadLettersOfQueuedMessages() {
    List<FakeMessage> found = new ArrayList<>();
    for (Feed feed : Feed.values()) {
      Set<Revision> queued =
          world.broker.browseWithCopies(feed.queue()).stream()
              .map(message -> Origin.of(message, feed.queue()))
              .map(origin -> new Revision(origin.id(), origin.replays()))
              .collect(Collectors.toSet());
      world.broker.browse("DLQ." + feed.queue()).stream()
          .filter(deadLetter -> queued.contains(revisionOf(deadLetter)))
          .forEach(found::add);
    }
    return found;
  }

  private boolean wasReplayed(FakeMessage deadLetter) {
    return replayed.contains(revisionOf(deadLetter));
  }

  private static Revision revisionOf(FakeMessage deadLetter) {
    return Envelope.read(MessageProperties.of(deadLetter)).revision();
  }

  private void deleteLedger(Hazard how, int from) {
    note("the ledger is deleted");
    world.count(how);
    Tables lost = world.tables;
    world.tables = new Tables(lost.shared);
    world.tables.generation = lost.generation + 1;
    if (world.settings.holds()) {
      rebuildHolds();
    }
    world.record(Fault.LEDGER_DELETED, from, 0, null);
    processEnded(true); // The pauses are gone.
    // Such calls are now made again, and could open a circuit for the hour that they ask for.
    world.partners.stopPuttingOff();
  }

  /**
   * Stands in for the scans of the dead-letter queue and the markers that a holding feed awaits.
   */
  private void rebuildHolds() {
    String queue = Feed.PRICES.queue();
    Set<Revision> onTheirWay =
        world.broker.browseWithCopies(queue).stream()
            .map(message -> Envelope.read(MessageProperties.of(message)))
            .filter(Objects::nonNull)
            .map(replay -> new Revision(replay.id(), replay.replays() - 1))
            .collect(Collectors.toSet());
    for (FakeMessage message : world.broker.browse("DLQ." + queue)) {
      Envelope envelope = Envelope.read(MessageProperties.of(message));
      boolean open = !replayed.contains(envelope.revision());
      if (!discards.times.containsKey(message.number())
          && (open || onTheirWay.contains(envelope.revision()))) {
        IndexEntry entry = IndexEntry.of(envelope, message, Instance.SECRETS);
        world.tables.found(
            entry.row("DLQ." + queue, "", Standing.UNSURE, loop),
            open ? State.OPEN : State.REPLAYED);
      }
    }
  }

  private void failPartner(Step step, Fault how) {
    if (world.partners.outages.putIfAbsent(step, how) == null) {
      note(how + ": " + step.partner());
      downSince.put(step, loop.elapsed());
      healLater(
          () -> {
            note(step.partner() + " is back");
            world.partners.outages.remove(step);
            world.record(how, downSince.remove(step), 0, step);
          });
    }
  }

  private void revoke(Step step) {
    // A refused probe is followed by one trial call. G6 counts both, and allows `concurrency`.
    if (step == Step.CHARGE && world.settings.concurrency() == 1) {
      return;
    }
    // G6 counts the refusals of one token, so the last revocation must be over everywhere.
    if (Stream.of(world.instances).noneMatch(instance -> instance.hasOutdatedToken(step))
        && revokedSince.putIfAbsent(step, loop.elapsed()) == null) {
      note("the token of " + step.partner() + " is revoked");
      world.partners.revokeToken(step);
      healLater(
          () -> {
            note(step.partner() + " has a new token");
            world.tokens.put(step, world.partners.token(step));
            world.record(Fault.TOKEN_REVOKED, revokedSince.remove(step), 0, step);
          });
    }
  }

  /**
   * G6 counts the calls of one outage. A circuit is in memory, so each process meets an outage
   * anew. So it does a revoked token, if a fault kept the last process from saving its pause.
   */
  private void processEnded(boolean mayHaveLostWrites) {
    revokedSince.replaceAll(
        (step, from) ->
            mayHaveLostWrites && !world.tables.isPaused(Pauses.ofPartner(step.partner()))
                ? recordPart(Fault.TOKEN_REVOKED, from, step)
                : from);
    downSince.replaceAll((step, from) -> recordPart(world.partners.outages.get(step), from, step));
  }

  /** To Triage, an answer from before an outage is an answer within it, and closes the circuit. */
  private void answerArrived(Step step) {
    downSince.computeIfPresent(
        step, (same, from) -> recordPart(world.partners.outages.get(step), from, step));
  }

  /**
   * A history has whole milliseconds, so it cannot say to which part a call in this one belongs.
   */
  private int recordPart(Fault fault, int from, Step step) {
    world.incidents.add(new History.Incident(fault, from, loop.elapsed() - 1, 0, step));
    return loop.elapsed() + 1;
  }

  private void pause(Instance instance, Step step) {
    String name =
        world.random.nextBoolean()
            ? Pauses.ofPartner(step.partner())
            : Pauses.ofFeed(world.pick(List.of(Feed.values())).queue());
    note("an operator pauses " + name);
    if (instance.pauses().begin(name, "Maintenance.", 0, null)) {
      world.count(Hazard.PAUSE);
      healLater(() -> resume(instance.number, name));
    }
  }

  /** The operator asks the instance that took the pause, and again until it answers. */
  private void resume(int number, String name) {
    Instance instance = world.instances[number];
    try {
      if (instance.isReady()) {
        note("an operator resumes " + name);
        instance.run(() -> instance.pauses().end(name));
        // The operator has asked for new calls, whether or not the token is still revoked.
        revokedSince.replaceAll(
            (step, from) ->
                name.equals(Pauses.ofPartner(step.partner()))
                    ? recordPart(Fault.TOKEN_REVOKED, from, step)
                    : from);
        // That also closes the partner's circuit.
        downSince.replaceAll(
            (step, from) ->
                name.equals(Pauses.ofPartner(step.partner()))
                    ? recordPart(world.partners.outages.get(step), from, step)
                    : from);
        if (instance.isAlive()) {
          return;
        }
      }
    } catch (LedgerException e) {
      note("the command fails");
    }
    after(300 * MILLI, () -> resume(number, name));
  }

  private void edit(Instance instance) {
    note("the routes of " + instance.name + " are edited");
    world.count(Hazard.EDIT);
    world.settings = world.settings.afterEdit();
    world.record(Fault.EDIT, loop.elapsed(), instance.number, null);
    instance.applySettings();
  }

  /**
   * As {@code dlq replay --reason rejected}. Some stay behind, and none is left out for being
   * blocked, so that the feed's own checks of the order are what decides.
   */
  private void replay(Instance instance, Feed... feeds) {
    if (world.broker.down || world.ledgerOutage != null) {
      return;
    }
    if (world.random.nextInt(4) > 0) {
      world.partners.fixBelow(world.sent.size());
    }
    List<Revision> moved = new ArrayList<>();
    for (Feed feed : feeds) {
      for (FakeMessage deadLetter : deadLetters(feed)) {
        Envelope envelope = Envelope.read(MessageProperties.of(deadLetter));
        Tables.DeadLetterRow row = world.tables.deadLetters.get(envelope.id());
        if (envelope.reason().equals(Reason.REJECTED.toString())
            && !envelope.outcomeUnknown()
            && (row == null || row.state == State.OPEN) // A new ledger has no row.
            && !discards.times.containsKey(deadLetter.number())
            && !runAgain.contains(deadLetter.number())
            && world.random.nextInt(5) > 0
            && replayed.add(envelope.revision())) {
          note("an operator replays " + deadLetter.correlationId());
          world.broker.put(
              feed.queue(),
              (FakeMessage)
                  MessageProperties.relabel(deadLetter, envelope.replayProperties(false, false)));
          moved.add(envelope.revision());
        }
      }
    }
    if (!moved.isEmpty()) {
      world.count(Hazard.REPLAY);
      world.record(Fault.REPLAY, loop.elapsed(), instance.number, null);
      try {
        moved.forEach(instance.deadLetterIndex::replayed);
      } catch (LedgerException e) {
        note("the replay is not marked in the index");
      }
    }
  }

  /** What is on a feed's dead-letter queue. A replay takes every copy of a dead letter off it. */
  List<FakeMessage> deadLetters(Feed feed) {
    return world.broker.browse("DLQ." + feed.queue()).stream()
        .filter(message -> !wasReplayed(message))
        .toList();
  }
}
