package dev.triage.crash;

import static dev.triage.testing.Rig.route;
import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.Message;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A kill comes during calls to idempotent partners, before their keys' uses have been saved. */
class KeyAfterKillIT {
  @TempDir Path folder;

  @Test
  void aCallIsRepeatedOnlyIfItsPartnerWouldStillKnowItsKey() throws Exception {
    List<String> feeds = List.of("expired", "edited", "plain");
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    try (Partner partner = Partner.start();
        TriageProcess triage = new TriageProcess(folder);
        Queues queues = new Queues(triage.brokerUrl())) {
      partner.answer(call -> answer.join());
      triage.write(
          "triage.yaml",
          """
          partners:
            shop: { url: "%1$s/", idempotent: true }
            forgetful: { url: "%1$s/expired", idempotent: true, key-lifetime: 1ms }
          """
              .formatted(partner.url()));
      feeds.forEach(feed -> write(triage, feed, "- to: " + partner.url() + "/" + feed));
      triage.start().awaitReady();
      feeds.forEach(feed -> queues.send(feed, feed));
      until("the calls", () -> partner.calls().size() == feeds.size());

      triage.kill();
      answer.complete(Answer.status(200));
      write(
          triage, "edited", "- to: %1$s/edited?op=new\n- to: %1$s/edited".formatted(partner.url()));
      triage.start().awaitReady();
      until("the end", () -> feeds.stream().allMatch(feed -> queues.browse(feed).isEmpty()));

      assertThat(partner.calls())
          .extracting(Call::body)
          .containsExactlyInAnyOrder("expired", "edited", "plain", "plain");
      for (String feed : List.of("expired", "edited")) {
        Message letter = queues.peek("DLQ." + feed).get(0);
        assertThat(letter.getStringProperty("triageReason")).isEqualTo("outcome-unknown");
      }
    }
  }

  private static void write(TriageProcess triage, String feed, String steps) {
    triage.write(feed + ".camel.yaml", route("jms:queue:" + feed, steps));
  }
}
