package dev.triage.bench;

import dev.triage.bench.Batch.Shape;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Child;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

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

  private final Partner partner = Partner.startUnrecorded();
  private final Map<Rival, ProcessHandle> processes = new EnumMap<>(Rival.class);
  private final List<Runnable> stops = new ArrayList<>();
  private final Bench bench;
  private final Path folder;
  private final BrokerProcess broker;
  private final Queues queues;

  Arena(Bench bench, Path folder) {
    this.bench = bench;
    this.folder = folder;
    this.broker = BrokerProcess.current(folder).jvm(List.of("-XX:+UseParallelGC")).start();
    this.queues = new Queues(broker.url() + "?jms.useAsyncSend=true");
  }

  /** Starts a rival unless it runs already. Returns whether it did. */
  boolean enter(Rival rival) {
    if (processes.containsKey(rival)) {
      return false;
    }
    boolean isTriage = rival == Rival.TRIAGE || rival == Rival.NO_HISTORY;
    processes.put(rival, isTriage ? startTriage(rival) : startBaseline(rival));
    return true;
  }

  private ProcessHandle startTriage(Rival rival) {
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
    triage.broker(broker.url()).jvm(bench.jvmOf(rival)).start();
    stops.add(triage::terminate);
    return triage.awaitReady().handle();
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

  private ProcessHandle startBaseline(Rival rival) {
    Class<?> main = rival == Rival.STOCK ? StockCamel.class : BareLoop.class;
    List<String> command = Child.java(bench.jvmOf(rival), main, broker.url(), partner.url());
    Child child = new Child(command, Map.of(), folder.resolve(rival.id() + ".log"));
    stops.add(child::terminate);
    child.await(rival.id(), () -> child.log().contains(Rival.READY));
    return child.handle();
  }

  /** Fills the queue first, so that sending takes nothing from the run. */
  Result drain(Rival rival, String queue, Shape shape) throws Exception {
    Batch batch = new Batch(shape);
    partner.answer(batch::answer);
    Session dam = withhold(queues, queue);
    queues.sendAll(queue, shape.count(), batch::message);
    if (batch.missing() != shape.count()) {
      throw new IllegalStateException(rival + " began before the clock did");
    }
    Meter meter = new Meter(rival);
    dam.close();
    batch.awaitAll();
    return meter.read(batch, List.of());
  }

  /** An exclusive consumer that asks for nothing keeps the messages from all others. */
  static Session withhold(Queues queues, String queue) throws JMSException {
    Session dam = queues.connection().createSession(false, Session.AUTO_ACKNOWLEDGE);
    dam.createConsumer(dam.createQueue(queue + "?consumer.exclusive=true&consumer.prefetchSize=0"));
    return dam;
  }

  Result pace(Rival rival, String queue, Shape shape, int perSecond) throws Exception {
    Batch batch = new Batch(shape);
    partner.answer(batch::answer);
    long[] sentAt = new long[shape.count()];
    Meter meter = new Meter(rival);
    try (Session session = queues.connection().createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      MessageProducer producer = session.createProducer(session.createQueue(queue));
      for (int n = 0; n < sentAt.length; n++) {
        LockSupport.parkNanos(meter.start + n * 1_000_000_000L / perSecond - System.nanoTime());
        sentAt[n] = System.nanoTime();
        producer.send(batch.message(session, n));
      }
    }
    batch.awaitAll();
    return meter.read(
        batch,
        batch.healthy().mapToObj(n -> (batch.acceptedAt(n) - sentAt[n]) / 1e6).sorted().toList());
  }

  private final class Meter {
    private final ProcessHandle process;
    private final double cpu;
    private final double otherCpu = otherCpu();
    private final long start;

    Meter(Rival rival) {
      process = processes.get(rival);
      cpu = Usage.cpuMicros(process);
      start = System.nanoTime();
    }

    private double otherCpu() {
      return Usage.cpuMicros(broker.handle()) + Usage.cpuMicros(ProcessHandle.current());
    }

    Result read(Batch batch, List<Double> millis) throws Exception {
      long end = batch.healthy().mapToLong(batch::acceptedAt).max().orElseThrow();
      return new Result(
          batch.healthy().count() * 1e9 / (end - start),
          batch.callsByLastHealthy() * 1e9 / (end - start),
          (Usage.cpuMicros(process) - cpu) / batch.count(),
          (otherCpu() - otherCpu) / batch.count(),
          Usage.peakMegabytes(process),
          millis);
    }
  }

  /** By SIGTERM, so that a flight recording is written. */
  @Override
  public void close() {
    stops.forEach(Runnable::run);
    queues.close();
    broker.close();
    partner.close();
  }
}
