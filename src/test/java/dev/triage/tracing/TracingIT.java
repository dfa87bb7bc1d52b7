package dev.triage.tracing;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Child;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.Rig;
import dev.triage.testing.TriageProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only the packaged jar can show. */
@Tag("system")
class TracingIT {
  private static final String SENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

  @TempDir Path folder;
  private final Partner partner = Partner.start();
  private final Collector collector = new Collector();
  private TriageProcess triage;

  @BeforeEach
  void writeARoute() {
    triage =
        new TriageProcess(folder)
            .write("orders.camel.yaml", Rig.route("jms:queue:orders", "- to: " + partner.url()));
  }

  @AfterEach
  void stop() {
    triage.close();
    partner.close();
    collector.close();
  }

  private void deliver(int count) {
    int expected = partner.calls().size() + count;
    try (Queues queues = new Queues(triage.brokerUrl())) {
      for (int i = 0; i < count; i++) {
        queues.send("orders", "{}", Map.of("traceparent", SENT));
      }
    }
    until(expected + " calls", () -> partner.calls().size() == expected);
  }

  @Test
  void whileTracesAreOffNoClassOfOpenTelemetryIsLoadedAndTheSendersTraceIsForwarded()
      throws Exception {
    List<String> jvm = new ArrayList<>(Child.SHORT_LIVED);
    jvm.add("-Xlog:class+load:file=classes.txt");
    triage.jvm(jvm).env("OTEL_SERVICE_NAME", "orders").start().awaitReady();
    deliver(1);
    assertThat(triage.get("/metrics").statusCode()).isEqualTo(200);
    triage.terminate();

    assertThat(partner.calls().get(0).header("traceparent")).isEqualTo(SENT);
    List<String> loaded = Files.readAllLines(folder.resolve("classes.txt"));
    assertThat(loaded.stream().filter(line -> line.matches(".* dev.triage.tracing.Tracing .*")))
        .hasSize(1);
    assertThat(loaded.stream().filter(line -> line.contains("] io.opentelemetry."))).isEmpty();
  }

  @Test
  void deliveriesAndTheStopGoOnWhileTheCollectorRefusesOrHangs() {
    collector.server.answer(call -> Answer.status(401));
    triage
        .env("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", collector.server.url() + "/v1/traces")
        .env("OTEL_TRACES_SAMPLER", "")
        .env("OTEL_EXPORTER_OTLP_TIMEOUT", "600000")
        .env("OTEL_SERVICE_NAME", "orders")
        .env("OTEL_BSP_MAX_QUEUE_SIZE", "8")
        .env("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "2")
        .env("OTEL_BSP_EXPORT_TIMEOUT", "600000")
        .env("OTEL_BSP_SCHEDULE_DELAY", "600000")
        .start()
        .awaitReady();
    deliver(1);
    until("the refusal in the log", () -> triage.log().matches("(?s).*OpenTelemetry: .*401.*"));

    collector.server.answer(call -> Answer.drip(Duration.ofSeconds(1)));
    deliver(50);
    until("the export that hangs", () -> collector.server.calls().size() == 2);
    triage.terminate();

    assertThat(triage.log()).contains("Stopped.").doesNotContain("\tat ");
    assertThat(collector.spans()).hasSize(4);
    assertThat(Collector.map(collector.batches().get(0).getResource().getAttributesList()))
        .containsEntry("service.name", "orders");
  }
}
