package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A limit on the size of its files fails every write of a process, and takes no privilege. */
@EnabledOnOs(OS.LINUX)
class FullDiskIT {
  private static final List<String> ORDERS =
      IntStream.range(0, 20).mapToObj(i -> "order " + i).toList();

  @TempDir Path folder;

  @Test
  void readinessFailsAndAlertsStayOpenUntilTheDiskTakesWritesAndNothingIsLost() throws Exception {
    CompletableFuture<Answer> warehouse = new CompletableFuture<>();
    try (Partner partner = Partner.start();
        TriageProcess triage = Shop.in(folder, partner)) {
      partner.answer(call -> warehouse.join());
      triage.start().awaitReady();
      try (Queues queues = new Queues(triage.brokerUrl())) {
        ORDERS.forEach(order -> queues.send("orders", order));
        Wait.until("calls in flight", () -> partner.atOnce() == 16);

        limitFileSize(triage, "1");
        assertThatThrownBy(() -> queues.send("orders", "never confirmed"));
      }
      warehouse.complete(Answer.status(503));
      Wait.until(
          "both alerts", () -> alerts(triage).containsAll(List.of("broker-store", "ledger-away")));
      await()
          .during(Duration.ofSeconds(2))
          .atMost(Duration.ofSeconds(60))
          .failFast(() -> triage.ready() || !alerts(triage).contains("ledger-away"))
          .until(() -> alerts(triage).contains("broker-store"));
      assertThat(triage.status().path("brokerProblem").asText())
          .contains(triage.data().resolve("broker").toString(), "Free some space");

      int before = partner.calls().size();
      partner.answer(call -> Answer.status(200));
      limitFileSize(triage, "unlimited");
      Wait.until("the end of it", () -> triage.ready() && alerts(triage).isEmpty());
      try (Queues queues = new Queues(triage.brokerUrl())) {
        Shop.awaitEmpty(queues, "orders");
      }
      assertThat(Shop.bodies(partner, "/orders").stream().skip(before)).containsAll(ORDERS);
      Wait.until(
          "the history to be written again",
          () -> triage.get("/api/history").body().contains("\"problem\":null"));
      assertThat(triage.get("/api/history").body()).contains("\"status\":503", "\"gaps\":[]");
    }
  }

  private static List<String> alerts(TriageProcess triage) {
    return triage.status().path("alerts").findValuesAsText("reason");
  }

  private static void limitFileSize(TriageProcess triage, String bytes) throws Exception {
    String pid = Long.toString(triage.handle().pid());
    Process prlimit = new ProcessBuilder("prlimit", "--pid", pid, "--fsize=" + bytes + ":").start();
    assertThat(prlimit.waitFor()).isZero();
  }
}
