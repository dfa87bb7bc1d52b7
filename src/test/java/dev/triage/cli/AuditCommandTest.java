package dev.triage.cli;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.gate.Pauses;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import dev.triage.util.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the audit trail says came of each action. Each test has a feed and keys of its own. */
class AuditCommandTest {
  private static final CountDownLatch IN_FLIGHT = new CountDownLatch(1);
  private static final CompletableFuture<Answer> ANSWER = new CompletableFuture<>();
  private static Served served;
  private static Shell shell;
  private static Rig rig;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    rig =
        new Rig(folder)
            .feed("skips", "- to: PARTNER/shop/")
            .feed("replays", "- to: PARTNER/shop/")
            .feed("pauses", "- to: PARTNER/bank/")
            .settings(
                """
                partners:
                  shop: { url: PARTNER/shop/, idempotent: true }
                  bank: { url: PARTNER/bank/, idempotent: true }
                feeds:
                  skips: { retry: { first-wait: 5m } }
                """);
    rig.partner.answer(
        call -> {
          if (call.body().equals("slow")) {
            IN_FLIGHT.countDown();
            return ANSWER.join();
          }
          return Answer.status(Integer.parseInt(call.body()));
        });
    served = Served.start(rig);
    shell = served.shell();
  }

  @AfterAll
  static void stop() throws IOException {
    ANSWER.complete(Answer.status(200));
    served.close();
  }

  private static String send(String feed, String key, String body) {
    return Text.name(12, feed, rig.queues().send(feed, body, Map.of("JMSXGroupID", key)));
  }

  /** Oldest first, once none is under way. */
  private static List<String> outcomesOf(String key) {
    until(
        "the outcomes",
        () -> shell.run("audit", "--key", key, "--outcome", "started", "--json").json().isEmpty());
    List<String> all = new ArrayList<>();
    for (JsonNode entry : shell.run("audit", "--key", key, "--json").json()) {
      all.add(0, entry.path("action").asText() + " " + entry.path("outcome").asText());
    }
    return all;
  }

  @Test
  void aSkipIsDoneOnlyIfItMakesADeadLetter() throws InterruptedException {
    String waiting = send("skips", "waits", "500");
    until("a retry", () -> rig.status("skips").waitingCount() == 1);
    String delivered = send("skips", "flies", "slow");
    IN_FLIGHT.await();

    shell.run("skip", waiting);
    shell.run("skip", delivered);
    assertThat(shell.run("audit", delivered).out()).contains("started", "flies");
    ANSWER.complete(Answer.status(200));

    assertThat(outcomesOf("waits")).containsExactly("skip done");
    assertThat(outcomesOf("flies")).containsExactly("skip not-done");
  }

  @Test
  void aReplayAnEditAndADiscardSayWhatCameOfThem(@TempDir Path folder) throws IOException {
    String first = send("replays", "42", "422");
    String second = send("replays", "42", "422");
    rig.awaitSettled("replays", 2);
    String fixed = Files.writeString(folder.resolve("body"), "200").toString();
    var blocked = shell.run("dlq", "replay", "--yes", second, "--body", fixed);

    shell.run("dlq", "replay", "--yes", first);
    shell.run("dlq", "replay", "--yes", first, "--body", fixed);
    shell.run("dlq", "discard", "--yes", second);

    assertThat(blocked.exit()).isOne();
    assertThat(outcomesOf("42"))
        .containsExactly(
            "replay not-done",
            "edit not-done",
            "replay incomplete",
            "replay done",
            "edit done",
            "discard done");
    assertThat(shell.run("audit", "--key", "42", "--limit", "2", "--offset", "3").out())
        .contains("incomplete", "Failed again: 1", "add --offset 5");
    assertThat(shell.run("audit", "--outcome", "fine").err()).contains("not-done");
  }

  @Test
  void aSecondPauseKeepsItsNoteAndOutlastsACredentialsPause() {
    send("pauses", "7", "401");
    Pauses pauses = rig.triage().controls().pauses();
    until("a pause", () -> pauses.find("partner:bank") != null);

    shell.run("pause", "bank", "--note", "their upgrade");
    shell.run("pause", "bank", "--note", "until Monday");

    assertThat(pauses.find("partner:bank").credential()).isNull();
    assertThat(rig.gate("bank").why()).containsSubsequence("until Monday", "their upgrade");
    assertThat(shell.run("audit", "--action", "pause", "--json").json().findValuesAsText("note"))
        .containsExactly("until Monday", "their upgrade");
  }
}
