package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.delivery.threads.FeedWorkers;
import dev.triage.testing.Rig;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One feed's steps block, and the feeds beside it go on. */
class StarvationTest extends OnRig {
  private static final String BLOCK =
      "- bean: { beanType: \"" + Blocking.class.getName() + "\" }\n";
  private static final AtomicInteger blocked = new AtomicInteger();
  private static volatile CompletableFuture<Void> release = new CompletableFuture<>();

  public static final class Blocking {
    public void step() {
      blocked.incrementAndGet();
      release.join();
    }
  }

  /** Calls the partner through another route, and waits for the answer. */
  public static final class Sending {
    public void step(Exchange exchange) throws IOException {
      try (ProducerTemplate template = exchange.getContext().createProducerTemplate()) {
        template.send("direct:call", exchange);
      }
    }
  }

  @BeforeEach
  void block() {
    blocked.set(0);
    release = new CompletableFuture<>();
  }

  @AfterEach
  void letGo() {
    release.complete(null);
  }

  private void send(String feed, int count) {
    rig.queues().sendAll(feed, count, (session, i) -> session.createTextMessage(feed));
  }

  @Test
  void aBeanThatBlocksStallsOnlyItsOwnFeedAndIsAlerted() {
    rig.feed("other", TO_PARTNER);
    start(BLOCK + TO_PARTNER, IDEMPOTENT, "stall-after: 2s");
    send("in", 60);
    until("its threads to block", () -> blocked.get() >= FeedWorkers.STEPS);

    send("other", 50);
    rig.awaitSettled("other", 50);
    until(
        "the alert",
        () ->
            rig.triage().alerts().open().stream()
                .anyMatch(it -> it.feed().equals("in") && it.reason().equals("stalled")));

    assertThat(rig.status("other").state()).isEqualTo("running");
    assertThat(blocked).hasValue(FeedWorkers.STEPS);
    letGo();
    rig.awaitSettled("in", 60);
  }

  @Test
  void aFeedThatBlocksAfterItsCallsKeepsNoPermitOfASharedPartnerAndTakesNoMoreThreads() {
    rig.feed("other", TO_PARTNER);
    start(TO_PARTNER + "\n" + BLOCK, IDEMPOTENT + "\nconcurrency: 2", "order: none");
    rig.triage().controls().pause("shop", Rig.TESTER);
    send("in", 100);
    awaitPausedWith("shop", 100);
    rig.triage().controls().resume("shop", Rig.TESTER);
    rig.awaitCalls(100);

    send("other", 20);
    rig.awaitSettled("other", 20);

    // Each permit may let one thread more slip through while another is counted as in a call.
    assertThat(blocked.get()).isLessThanOrEqualTo(FeedWorkers.STEPS + 2);
    letGo();
    rig.awaitSettled("in", 100);
    assertThat(calls()).hasSize(120);
  }

  @Test
  void beansThatWaitForTheirOwnCallsOnEveryThreadStillGetTheirTurnsAndRetries() {
    answer(503, 200);
    rig.write("call.camel.yaml", Rig.route("direct:call", TO_PARTNER));
    start(
        "- bean: { beanType: \"" + Sending.class.getName() + "\" }",
        IDEMPOTENT + "\nconcurrency: 1\n" + QUICKLY,
        "order: none");
    rig.triage().controls().pause("shop", Rig.TESTER);
    send("in", 60);
    awaitPausedWith("shop", FeedWorkers.STEPS);

    rig.triage().controls().resume("shop", Rig.TESTER);

    rig.awaitSettled("in", 60);
    assertThat(rig.status("in").delivered()).isEqualTo(60);
    assertThat(calls()).hasSize(61);
  }

  @Test
  void aBacklogAtASharedPartnerTakesTurnsWithOtherFeeds() {
    rig.feed("other", TO_PARTNER);
    start(TO_PARTNER, IDEMPOTENT + "\nconcurrency: 1", "order: none");
    rig.triage().controls().pause("shop", Rig.TESTER);
    send("in", 50);
    awaitPausedWith("shop", 50);
    send("other", 2);
    awaitPausedWith("shop", 52);

    rig.triage().controls().resume("shop", Rig.TESTER);

    rig.awaitCalls(52);
    assertThat(bodies()).startsWith("in", "other", "in", "other", "in", "in");
  }
}
