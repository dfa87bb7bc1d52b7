package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An edit is swapped in while a call of the version before is in flight. */
class SwapTest extends OnRig {
  private static final String STEPS =
      "- to: { id: charge, uri: PARTNER/charge }\n- to: PARTNER/%s/receipt";

  private final CompletableFuture<Answer> release = new CompletableFuture<>();
  private final AtomicInteger probes = new AtomicInteger();

  @AfterEach
  void unblock() {
    release.complete(Answer.status(200).body("slow"));
  }

  private void version(String name, String feedKeys) {
    rig.settings(
        "partners: { shop: { url: PARTNER/, idempotent: false, timeout: 2m } }\n"
            + "feeds: { in: { %s } }".formatted(feedKeys));
    rig.feed("in", STEPS.formatted(name)).feed("other", "- to: PARTNER/" + name + "/other");
  }

  private void startWithASlowCharge(String feedKeys) {
    rig.partner.answer(
        call ->
            call.path().equals("/charge") && call.body().equals("slow")
                ? release.join()
                : Answer.status(200).body(call.body()));
    version("v1", feedKeys);
    rig.start();
    send("slow", "A");
    rig.awaitCalls(1);
  }

  private void send(String body, String key) {
    rig.queues().send("in", body, Map.of("JMSXGroupID", key, "shop", "north"));
  }

  private void awaitTheOtherFeedOnTheEdit() {
    until(
        "the other feed to run the edit",
        () -> {
          rig.queues().send("other", "probe");
          rig.awaitSettled("other", probes.incrementAndGet());
          return calls().stream().anyMatch(call -> call.path().equals("/v2/other"));
        });
  }

  private List<String> callsOfTheFeed() {
    return calls().stream()
        .filter(call -> !call.body().equals("probe"))
        .map(call -> call.path() + " " + call.body())
        .toList();
  }

  @Test
  void onlyTheSlowCallsOwnKeyWaitsAndItsChargeIsMadeOnce() {
    startWithASlowCharge("order: key");
    send("next", "A");
    version("v2", "order: key");
    awaitTheOtherFeedOnTheEdit();
    send("unrelated", "B");
    rig.awaitSettled("in", 1);

    unblock();
    rig.awaitSettled("in", 3);

    assertThat(callsOfTheFeed())
        .containsExactly(
            "/charge slow",
            "/charge unrelated",
            "/v2/receipt unrelated",
            "/v2/receipt slow",
            "/charge next",
            "/v2/receipt next");
  }

  @Test
  void aFeedWhoseKeyIsEditedWaitsForItsOwnCallsAndThenKeepsTheNewOrder() {
    startWithASlowCharge("order: key");
    send("next", "A");
    until("both to be received", () -> rig.status("in").held() == 2);
    version("v2", "order: key, key: '${header.shop}'");
    awaitTheOtherFeedOnTheEdit();
    send("last", "B");
    awaitTheOtherFeedOnTheEdit();

    unblock();
    rig.awaitSettled("in", 3);

    assertThat(callsOfTheFeed())
        .containsExactly(
            "/charge slow",
            "/v2/receipt slow",
            "/charge next",
            "/v2/receipt next",
            "/charge last",
            "/v2/receipt last");
  }
}
