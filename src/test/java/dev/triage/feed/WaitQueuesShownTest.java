package dev.triage.feed;

import static dev.triage.testing.Rig.TESTER;
import static dev.triage.testing.Rig.until;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.triage.alert.Alert;
import dev.triage.alert.AlertCondition;
import dev.triage.messaging.MemoryBudget;
import dev.triage.status.FeedStatus;
import dev.triage.testing.Served;
import dev.triage.testing.Shell;
import dev.triage.testing.TriageProcess.Result;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an operator sees of the messages on wait queues. */
class WaitQueuesShownTest extends OnRig {
  private static final String PADDING = "x".repeat((int) MemoryBudget.FEED_BYTES / 100);
  private static final int BACKLOG = 140;
  private static final int KEYS = 7;
  private static final String STEPS = "- setBody: {simple: '${header.n}'}\n" + TO_PARTNER;

  @BeforeEach
  void writeFeed() {
    write(STEPS, IDEMPOTENT + "\ntenant: ${header.account}", "order: key");
  }

  private void pauseWithBacklog() {
    rig.triage().controls().pause("shop/acme", TESTER);
    rig.queues()
        .sendAll(
            "in",
            BACKLOG,
            PADDING,
            n -> Map.of("n", n, "account", "acme", "JMSXGroupID", "order-" + n % KEYS));
    until(
        "the backlog",
        () -> rig.status("in").onWaitQueues() > 0 && rig.status("in").waitingCount() == BACKLOG);
  }

  private FeedStatus search(String key) {
    return rig.triage().status(key, Integer.MAX_VALUE).feeds().get(0);
  }

  private List<String> alerts() {
    return rig.triage().alerts().open().stream().map(Alert::title).toList();
  }

  @Test
  void everyCountOfWaitingMessagesIncludesThem() throws Exception {
    try (Served served = Served.start(rig)) {
      Shell shell = served.shell();
      pauseWithBacklog();

      until(
          "the alert",
          () -> alerts().contains("At least one tenant of shop is paused (140 messages)"));
      until(
          "the status",
          () -> {
            String out = shell.run("status").out().replaceAll(" +", " ");
            return out.matches("(?s).*\nin in key 140 .* 140 .*\nshop 0/16 140 .*acme 0/16 140 .*")
                && out.contains("On the wait queues of in");
          });
      // While a batch is being moved, the counts are short of it.
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(metrics(served))
                      .containsPattern("triage_wait_queue_messages\\{feed=\"in\"} [1-9]")
                      .contains(
                          "triage_waiting_messages{feed=\"in\"}", "triage_partner_behind_messages{")
                      .containsPattern("triage_partner_waiting\\{partner=\"shop\"} 140")
                      .containsPattern("triage_backlog_messages\\{feed=\"in\"} 140")
                      .contains(
                          "triage_backlog_age_seconds{", "triage_backlog_exact{feed=\"in\"} 1"));

      until("a move of order-3", () -> !search("order-3").moved().isEmpty());
      Result found = shell.run("status", "order-3");
      assertThat(found.exit()).isZero();
      assertThat(found.out()).contains("On the wait queues of in", "order-3");
      assertThat(found.out()).doesNotContain("order-4", "their turn");
      Result missed = shell.run("status", "nonesuch");
      assertThat(missed.exit()).isEqualTo(1);
      assertThat(missed.err()).contains("on the wait queues of in", "whole order key");
      Result skipped = shell.run("skip", "nonesuch");
      assertThat(skipped.exit()).isZero();
      assertThat(skipped.out()).contains("nonesuch is not in memory");
      until("the search to end", () -> shell.run("audit", "nonesuch").out().contains("not-done"));

      shell.run("pause", "feed:in");
      until("the feed's alert", () -> alerts().contains("in is paused (140 messages)"));
    }
  }

  private String metrics(Served served) throws IOException, InterruptedException {
    String token = Files.readString(rig.data().resolve("token")).strip();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(served.server().url()).resolve("/metrics"))
            .header("Authorization", "Bearer " + token)
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()).body();
  }

  @Test
  void aRemovedFeedRaisesAnAlertUntilItIsBackAndThenDeliversAllInOrder() throws IOException {
    String alert = "No feed reads in, which has messages on its wait queues";
    rig.feed("other", TO_PARTNER).start();
    pauseWithBacklog();

    Files.delete(rig.routes().resolve("in.camel.yaml"));
    rig.settings("partners: { shop: { url: PARTNER/, tenant: '${header.account}' } }");
    until("the alert", () -> alerts().contains(alert));
    rig.restart();
    until("the alert after a restart", () -> alerts().contains(alert));

    writeFeed();
    until("the end of the alert", () -> !alerts().contains(alert));
    rig.triage().controls().resume("shop/acme", TESTER);
    rig.awaitSettled("in", BACKLOG);
    assertThat(bodies().stream().map(Integer::parseInt).collect(groupingBy(n -> n % KEYS)))
        .isEqualTo(IntStream.range(0, BACKLOG).boxed().collect(groupingBy(n -> n % KEYS)));
  }

  @Test
  void aBacklogBehindOneFailingMessageRaisesAnAlertThatNamesIt() {
    write(
            STEPS,
            IDEMPOTENT + "\ntenant: ${header.account}",
            "order: key\nretry: { first-wait: 1h, max-wait: 1h }")
        .start();
    answer(503);
    rig.queues()
        .sendAll(
            "in",
            BACKLOG * 10,
            PADDING.substring(0, PADDING.length() / 10),
            n -> Map.of("n", n, "account", "acme", "JMSXGroupID", n % 4 == 0 ? "bolt" : "acme"));
    // The counts settle when the last move has ended.
    Alert alert =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> rig.triage().alerts().open(),
                open -> open.size() == 1 && open.get(0).count() == BACKLOG * 10 - 2)
            .get(0);

    String first =
        search("acme").waiting().stream()
            .filter(it -> it.nextTryAt() != null)
            .findFirst()
            .orElseThrow()
            .id();
    assertThat(alert.reason()).isEqualTo("key-blocked");
    assertThat(alert.title()).startsWith("in has a backlog behind a failing message");
    assertThat(alert.detail())
        .contains(
            "2 keys are blocked", "Key acme has 1,049 waiting", "HTTP 503", "triage skip " + first);

    for (int i = 0; i < 20; i++) {
      rig.queues()
          .send("in", "more", Map.of("n", i, "account", "acme", "JMSXGroupID", "other-" + i));
    }
    until("the circuit", () -> rig.gate("shop").why().contains("circuit-open"));
    assertThat(rig.triage().conditions())
        .extracting(AlertCondition::reason)
        .containsExactly("circuit-open");
  }
}
