package dev.triage.bench;

import dev.triage.bench.Batch.Shape;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/** What a partner's trouble costs where calls are not safe to repeat, under default settings. */
final class UnknownOutcomes {
  private record Trouble(String name, int seconds, int status, Predicate<Call> hits) {}

  private UnknownOutcomes() {}

  static void run(Bench bench, Path folder) throws Exception {
    Random backend = new Random(1);
    List<Trouble> troubles =
        List.of(
            new Trouble("503 to everything", 40, 503, call -> true),
            new Trouble("502 to half, at random", 45, 502, call -> backend.nextBoolean()),
            new Trouble("503 to all but probes", 40, 503, call -> !isProbe(call)));
    Table.start(
        "The partner answers",
        "For, s",
        "Unknown outcomes",
        "Probes",
        "Then to 100 deliveries, s",
        "Delivered");
    for (Trouble trouble : troubles) {
      run(bench, folder.resolve("trouble-" + troubles.indexOf(trouble)), trouble);
    }
  }

  private static void run(Bench bench, Path folder, Trouble trouble) throws Exception {
    Batch batch = new Batch(new Shape(bench.scaled(3000), 1024, 0, 20));
    try (Partner partner = Partner.start();
        TriageProcess triage = new TriageProcess(folder).jvm(bench.jvmOf(Rival.TRIAGE));
        Queues queues = new Queues(triage.brokerUrl())) {
      // The trouble begins with traffic at full concurrency, when most calls are in flight.
      int lead = Math.min(100, batch.count() / 10);
      AtomicLong began = new AtomicLong();
      partner.answer(
          call -> {
            if (batch.count() - batch.missing() < lead || !trouble.hits.test(call)) {
              return healthy(batch, call);
            }
            began.compareAndSet(0, call.nanos());
            return Answer.status(trouble.status);
          });
      triage.write("bench.camel.yaml", Arena.route("orders", partner.url() + "/orders"));
      triage.start().awaitReady();
      queues.sendAll("orders", batch.count(), batch::message);
      await("the first failure", Duration.ofMillis(10), () -> began.get() != 0);
      long end = began.get() + Duration.ofSeconds(trouble.seconds).toNanos();
      Thread.sleep(Math.max(0, (end - System.nanoTime()) / 1_000_000));

      partner.answer(call -> healthy(batch, call));
      long back = System.nanoTime();
      long target = batch.missing() - lead;
      await("deliveries", Duration.ofMillis(10), () -> batch.missing() <= target);
      double seconds = (System.nanoTime() - back) / 1e9;
      await(
          "every message to be delivered or dead-lettered",
          Duration.ofSeconds(1),
          () -> queues.peek("DLQ.orders").size() == batch.missing());

      Table.row(
          "%s | %d | %,d | %d | %.1f | %,d",
          trouble.name,
          trouble.seconds,
          batch.missing(),
          partner.calls().stream().filter(UnknownOutcomes::isProbe).count(),
          seconds,
          batch.count() - batch.missing());
    }
  }

  private static void await(String what, Duration poll, Callable<Boolean> condition) {
    Awaitility.await(what).pollInterval(poll).atMost(Duration.ofMinutes(2)).until(condition);
  }

  private static Answer healthy(Batch batch, Call call) {
    return isProbe(call) ? Answer.status(404) : batch.answer(call);
  }

  private static boolean isProbe(Call call) {
    return call.method().equals("HEAD");
  }
}
