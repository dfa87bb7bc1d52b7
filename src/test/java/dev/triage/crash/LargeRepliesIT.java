package dev.triage.crash;

import static dev.triage.testing.Rig.route;
import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Charges are answered with 7 MB each, in the documented heap of 512 MB. */
@Tag("system")
class LargeRepliesIT {
  private static final Answer LARGE = Answer.status(200).body("x".repeat(7_000_000));

  @TempDir Path folder;

  private final Map<String, Integer> charges = new ConcurrentHashMap<>();
  private final AtomicInteger wholeCopies = new AtomicInteger();
  private volatile int archiveStatus = 200;

  @Test
  void repliesThatTheRouteNeverReadsAreNotKept() throws Exception {
    try (Partner partner = partner();
        TriageProcess triage = start(partner, "- log: charged ${header.JMSMessageID}", 100)) {
      awaitDelivered(triage, 100);

      long bytes = 0;
      for (String file : List.of("ledger.db", "ledger.db-wal")) {
        bytes += Files.size(triage.data().resolve(file));
      }
      System.out.println("The ledger has " + bytes + " bytes.");
      assertThat(bytes).isLessThan(50_000_000);
    }
  }

  @Test
  void repliesThatWaitForTheNextCallStayWithinTheHeapAndOutlastARestart() {
    archiveStatus = 401;
    try (Partner partner = partner();
        TriageProcess triage = start(partner, "- to: URL/archive?httpMethod=PUT", 24)) {
      until("the limit", () -> triage.feed("in").path("state").asText().equals("full"));
      triage.terminate();
      archiveStatus = 200;

      triage.start().awaitReady().cli("resume", "archive");
      awaitDelivered(triage, 24);

      assertThat(wholeCopies).hasValue(24);
    }
  }

  private Partner partner() {
    Partner partner = Partner.startUnrecorded();
    partner.answer(
        call -> {
          if (call.path().equals("/charge")) {
            charges.merge(call.body(), 1, Integer::sum);
            return LARGE;
          }
          int status = archiveStatus;
          wholeCopies.addAndGet(status == 200 && call.bytes().length == 7_000_000 ? 1 : 0);
          return Answer.status(status);
        });
    return partner;
  }

  private TriageProcess start(Partner partner, String nextStep, int messages) {
    String url = partner.url();
    TriageProcess triage =
        new TriageProcess(folder)
            .jvm(List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError"))
            .write("triage.yaml", "partners: { archive: { url: '%s/archive' } }".formatted(url))
            .write(
                "in.camel.yaml",
                route("jms:queue:in", ("- to: URL/charge\n" + nextStep).replace("URL", url)));
    triage.start().awaitReady();
    try (Queues queues = new Queues(triage.brokerUrl())) {
      queues.sendAll("in", messages, (session, index) -> session.createTextMessage("m" + index));
    }
    return triage;
  }

  private void awaitDelivered(TriageProcess triage, int count) {
    until("all to be delivered", () -> triage.feed("in").path("delivered").asInt() == count);
    assertThat(charges).hasSize(count).allSatisfy((body, calls) -> assertThat(calls).isEqualTo(1));
  }
}
