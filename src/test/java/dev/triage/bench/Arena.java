package dev.triage.bench;

import dev.triage.bench.Batch.Shape;
import dev.triage.testing.Child;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;

/** A broker, a partner and the rivals, which stay up from run to run and so stay warm. */
final class Arena implements AutoCloseable {
  /**
   * One run. CPU is in microseconds for each message.
   *
   * @param rate healthy messages a second
   * @param callRate all calls a second, over the same time
   * @param otherCpu the broker's and the partner's
   * @param millis sorted times from send to partner; empty unless the run was paced
   */
  record Result(
      double rate,
      double callRate,
      double cpu,
      double otherCpu,
      double megabytes,
      List<Double> millis) {}

  /** A rival's process. {@code triage} is null for a baseline. */
  private record Running(ProcessHandle process, Runnable stop, TriageProcess triage) {}

  private final Partner partner = Partner.startUnrecorded();
  private final Map<Rival, Running> running = new EnumMap<>(Rival.class);
  private final Bench bench;
  private final Path folder;
  private final BenchBroker broker;

  Arena(Bench bench, Path folder, BenchBroker.Kind kind) throws IOException {
    this.bench = bench;
    this.folder = folder;
    this.broker = new BenchBroker(kind, folder);
  }

  /** Starts a rival unless it runs already. Returns whether it did. */
  boolean enter(Rival rival) throws IOException {
    if (running.containsKey(rival)) {
      return false;
    }
    List<String> jvm = bench.jvmOf(rival);
    running.put(
        rival,
        rival.isTriage() ? start(triage(rival), jvm) : startBaseline(rival, jvm, StockCamel.ALL));
    return true;
  }

  /** By SIGTERM, so that a flight recording is written. */
  void leave(Rival rival) {
    running.remove(rival).stop.run();
  }

  private TriageProcess triage(Rival rival) {
    TriageProcess triage = new TriageProcess(folder.resolve(rival.id()));
    triage.write(
        "bench.camel.yaml",
        route(rival.id(), partner.url() + "/safe")
            + route(rival.id() + ".keyed", partner.url() + "/safe")
            + route(rival.id() + ".unsafe", partner.url() + "/unsafe"));
    // Without jitter, its waits are the same 1, 2 and 4 s as stock Camel's.
    triage.write(
        "triage.yaml",
        """
        partners:
          safe: { url: "%1$s/safe", idempotent: true, concurrency: %2$d }
          unsafe: { url: "%1$s/unsafe", idempotent: false, concurrency: %2$d }
        feeds:
          %3$s: { order: none, retry: { jitter: none } }
          %3$s.keyed: { order: key }
          %3$s.unsafe: { order: none }
        %4$s
        """
            .formatted(
                partner.url(),
                Rival.CONCURRENCY,
                rival.id(),
                rival == Rival.NO_HISTORY ? "history: { enabled: false }" : ""));
    broker.environment.forEach(triage::env);
    return rival == Rival.EMBEDDED ? triage : triage.broker(broker.process.url());
  }

  private static Running start(TriageProcess triage, List<String> jvm) {
    triage.launcher(Path.of("triage")).env("TRIAGE_JAVA_OPTS", String.join(" ", jvm));
    return new Running(triage.start().awaitReady().handle(), triage::terminate, triage);
  }

  static String route(String queue, String url) {
    return """
        - route:
            from:
              uri: jms:queue:%s
              steps:
                - to: %s?httpMethod=POST
        """
        .formatted(queue, url);
  }

  private Running startBaseline(Rival rival, List<String> jvm, String queue) throws IOException {
    Class<?> main = rival == Rival.STOCK ? StockCamel.class : BareLoop.class;
    List<String> command =
        Child.java(jvm, main, broker.process.url(), partner.url(), broker.kind.name(), queue);
    Path log = folder.resolve(rival.id() + ".log");
    Files.deleteIfExists(log);
    Child child = new Child(command, broker.environment, log);
    child.await(rival.id(), () -> child.log().contains(Rival.READY));
    return new Running(child.handle(), child::terminate, null);
  }

  /** Fills the queue first, so that sending takes nothing from the run. */
  Result drain(Rival rival, String queue, Shape shape) throws Exception {
    if (rival != Rival.EMBEDDED) {
      return drain(running.get(rival), broker.queues, broker.withhold(queue), queue, shape);
    }
    try (Queues own = BenchBroker.senderTo(running.get(rival).triage.brokerUrl())) {
      return drain(running.get(rival), own, BenchBroker.withhold(own, queue), queue, shape);
    }
  }

  private Result drain(Running rival, Queues to, AutoCloseable withheld, String queue, Shape shape)
      throws Exception {
    Batch batch = fill(to, queue, shape);
    long deadLettersBefore = deadLetters(rival, queue);
    Meter meter = new Meter(Usage.cpuMicros(rival.process));
    withheld.close();
    batch.awaitAll();
    if (shape.answers() != Batch.Answers.REJECTED || rival.triage == null) {
      return meter.read(rival.process, batch, batch.lastAnsweredAt(), List.of());
    }
    // Stock Camel writes a dead letter before its consumer's next call. Triage's calls run ahead.
    Awaitility.await()
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(1))
        .until(() -> deadLetters(rival, queue) == deadLettersBefore + shape.count());
    return meter.read(rival.process, batch, System.nanoTime(), List.of());
  }

  private static long deadLetters(Running rival, String queue) {
    return rival.triage == null ? 0 : rival.triage.feed(queue).path("deadLettered").asLong();
  }

  private Batch fill(Queues to, String queue, Shape shape) {
    Batch batch = new Batch(shape);
    partner.answer(batch::answer);
    to.sendAll(queue, shape.count(), batch::message);
    if (batch.missing() != shape.count()) {
      throw new IllegalStateException(queue + " was consumed before the clock began");
    }
    return batch;
  }

  /** From the launch of a new process, with the JVM's default heap, to its last call. */
  Result launch(Rival rival, String queue, Shape shape) throws Exception {
    Batch batch = fill(broker.queues, queue, shape);
    List<String> jvm = bench.givenJvmOf(rival);
    Meter meter = new Meter(0);
    running.put(
        rival, rival.isTriage() ? start(triage(rival), jvm) : startBaseline(rival, jvm, queue));
    batch.awaitAll();
    Result result =
        meter.read(running.get(rival).process, batch, batch.lastAnsweredAt(), List.of());
    leave(rival);
    broker.queues.drain(queue); // Stock Camel stops without its last acknowledgements.
    return result;
  }

  Result pace(Rival rival, String queue, Shape shape, int perSecond) throws Exception {
    Batch batch = new Batch(shape);
    partner.answer(batch::answer);
    long[] sentAt = new long[shape.count()];
    ProcessHandle process = running.get(rival).process;
    Meter meter = new Meter(Usage.cpuMicros(process));
    try (Session session =
        broker.queues.connection().createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      for (int n = 0; n < sentAt.length; n++) {
        LockSupport.parkNanos(meter.start + n * 1_000_000_000L / perSecond - System.nanoTime());
        sentAt[n] = System.nanoTime();
        producer.send(batch.message(session, n));
      }
    }
    batch.awaitAll();
    return meter.read(
        process,
        batch,
        batch.lastAnsweredAt(),
        batch.healthy().mapToObj(n -> (batch.acceptedAt(n) - sentAt[n]) / 1e6).sorted().toList());
  }

  private final class Meter {
    private final double cpu;
    private final double otherCpu = otherCpu();
    private final long start = System.nanoTime();

    Meter(double cpuSoFar) {
      cpu = cpuSoFar;
    }

    private double otherCpu() {
      return Usage.cpuMicros(broker.process.handle()) + Usage.cpuMicros(ProcessHandle.current());
    }

    Result read(ProcessHandle process, Batch batch, long end, List<Double> millis)
        throws IOException {
      return new Result(
          batch.healthy().count() * 1e9 / (end - start),
          batch.callsByLastHealthy() * 1e9 / (end - start),
          (Usage.cpuMicros(process) - cpu) / batch.count(),
          (otherCpu() - otherCpu) / batch.count(),
          Usage.peakMegabytes(process),
          millis);
    }
  }

  @Override
  public void close() {
    List.copyOf(running.keySet()).forEach(this::leave);
    broker.close();
    partner.close();
  }
}
