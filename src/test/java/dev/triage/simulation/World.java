package dev.triage.simulation;

import dev.triage.crash.Fault;
import dev.triage.crash.Feed;
import dev.triage.crash.History;
import dev.triage.crash.Step;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.delivery.waiting.WaitLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/** All that outlasts a process in one history. Its one generator makes every choice. */
final class World {
  static final String SENDERS_SECRET = "sender-7f3a9c1e5b";

  final RandomGenerator random;
  final EventLoop loop;
  final Trace trace;
  final FakeBroker broker;
  final FakePartners partners;
  final FakeCharges charges = new FakeCharges(this);

  /** The latest process of each instance. */
  final Instance[] instances;

  /** The tokens that Triage is configured with. */
  final Map<Step, String> tokens = new EnumMap<>(Step.class);

  final List<History.Sent> sent = new ArrayList<>();
  final List<History.Incident> incidents = new ArrayList<>();
  final List<History.Alert> alerts = new ArrayList<>();
  final Set<Hazard> hazards = EnumSet.noneOf(Hazard.class);

  /** Half of the histories fill a feed with a few messages, so that it uses its wait queues. */
  final WaitLimits limits;

  Settings settings;

  /** Replaced when the ledger is deleted. */
  Tables tables;

  /** Whether a process that ends is started again. */
  boolean restartsProcesses = true;

  /** LEDGER_DOWN, LEDGER_FULL or null. */
  Hazard ledgerOutage;

  /** Hears of each process that ends, and whether it may have lost something that it knew. */
  Consumer<Boolean> onExit = lossy -> {};

  World(long seed, int instanceCount) {
    random = new SplittableRandom(seed);
    loop = new EventLoop(random);
    trace = new Trace(loop);
    broker = new FakeBroker(loop);
    broker.limitsDeliveries = seed % 7 == 2;
    partners = new FakePartners(this);
    settings = Settings.draw(random, seed % 3 == 0, seed % 5 == 4);
    limits =
        random.nextBoolean()
            ? WaitLimits.DEFAULT
            : new WaitLimits(
                pick(List.of(3, 4, 6, 10)),
                1 << 20,
                1_000,
                Duration.ofMillis(pick(List.of(50, 300, 5_000))));
    instances = new Instance[instanceCount];
    tables = new Tables(instances.length > 1);
    for (Step step : Step.values()) {
      tokens.put(step, partners.token(step));
    }
  }

  /** For one instance. */
  static World withDefaultLimits() {
    return LongStream.range(1, 100)
        .mapToObj(seed -> new World(seed, 1))
        .filter(it -> it.limits.equals(WaitLimits.DEFAULT))
        .findFirst()
        .orElseThrow();
  }

  static String body(int number) {
    return "{\"id\":" + number + "}";
  }

  /** {@code key} is -1 for none. */
  void send(Feed feed, int key) {
    send(feed, key, body(sent.size()));
  }

  void send(Feed feed, int key, String body) {
    int number = sent.size();
    sent.add(new History.Sent(number, feed, key, true, loop.elapsed()));
    String group = key < 0 ? null : "k" + key;
    trace.note("sender", "m" + number + " to " + feed.queue() + (key < 0 ? "" : ", key " + group));
    broker.put(
        feed.queue(),
        FakeMessage.unsent(number, group, body, Map.of("Authorization", SENDERS_SECRET)));
  }

  /** Sends a plain replay of the dead letter, which also stays where it is. */
  void replay(Feed feed, FakeMessage letter) {
    var properties = Envelope.read(MessageProperties.of(letter)).replayProperties(false, false);
    broker.put(feed.queue(), (FakeMessage) MessageProperties.relabel(letter, properties));
  }

  /** Records a fault that began then and ends now. The step may be null. */
  void record(Fault fault, int from, int instance, Step step) {
    incidents.add(new History.Incident(fault, from, loop.elapsed(), instance, step));
  }

  void count(Hazard hazard) {
    hazards.add(hazard);
  }

  <T> T pick(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }
}
