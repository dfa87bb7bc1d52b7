package dev.triage.crash;

import static dev.triage.testing.Rig.route;
import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.Message;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A message exhausts the heap of a JVM that exits when that happens, as the service's does. */
@Tag("system")
class CrashLoopIT {
  /** Nine megabytes of text that take some hundreds as maps. */
  private static final String HUGE = "[" + "{\"a\":{}},".repeat(1_000_000) + "{}]";

  @TempDir Path folder;

  @Test
  void messagesThatEndTheProcessAreSetAsideAndTheirNeighboursDelivered() throws Exception {
    try (Partner partner = Partner.start();
        TriageProcess triage = new TriageProcess(folder);
        Queues queues = new Queues(triage.brokerUrl())) {
      triage
          .jvm(List.of("-Xmx160m", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1"))
          .write(
              "triage.yaml",
              "partners: { p: { url: '%s', idempotent: true } }".formatted(partner.url()))
          .write("in.camel.yaml", route("jms:queue:other", "- log: idle"))
          .start()
          .awaitReady();
      List.of("[1]", HUGE, "[2]", HUGE, "[3]").forEach(body -> queues.send("in", body));
      triage.terminate();
      triage.write(
          "in.camel.yaml",
          route("jms:queue:in", "- unmarshal: { json: {} }\n- to: " + partner.url()));

      int starts = 0;
      do {
        assertThat(++starts).isLessThanOrEqualTo(7);
        triage.start();
        until("an end", () -> !triage.alive() || isDone(triage));
      } while (!triage.alive());

      assertThat(starts).isGreaterThan(3);
      assertThat(triage.log()).contains("ended abruptly while it worked on");
      assertThat(partner.calls()).extracting(Call::body).containsOnly("[1]", "[2]", "[3]");
      List<Message> letters = queues.peek("DLQ.in");
      assertThat(letters).hasSize(2);
      for (Message letter : letters) {
        assertThat(letter.getStringProperty("triageReason")).isEqualTo("crashed");
        assertThat(letter.getBody(String.class).equals(HUGE)).isTrue();
      }
    }
  }

  private static boolean isDone(TriageProcess triage) {
    try {
      return triage.ready()
          && triage.get("/api/dlq/list").body().lines().count() == 2
          && triage.feed("in").path("held").asInt() == 0;
    } catch (UncheckedIOException ended) {
      return false;
    }
  }
}
