package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.app.WorkerThreads;
import dev.triage.testing.Answer;
import dev.triage.util.Clock;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The workers are as many as the calls in flight need. */
class ThreadsTest extends OnRig {
  private final Set<Thread> strangers = Thread.getAllStackTraces().keySet();

  private long workers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("triage-worker"))
        .filter(thread -> !strangers.contains(thread))
        .count();
  }

  @Test
  void partnersThatAreCalledOneAtATimeAddNoThreads() {
    String partners =
        IntStream.range(0, 20)
            .mapToObj(i -> "  p%s: { url: PARTNER/%s/ }\n".formatted(i, i))
            .collect(Collectors.joining());
    rig.feed("in", "- toD: PARTNER/${body}/hook?httpMethod=PUT")
        .settings("partners:\n" + partners + "feeds: { in: { order: strict } }")
        .start();

    rig.queues().sendAll("in", 100, (session, i) -> session.createTextMessage("" + i % 20));
    rig.awaitSettled("in", 100);

    assertThat(calls()).hasSize(100);
    assertThat(workers()).isLessThanOrEqualTo(24);
  }

  @Test
  void theThreadsOfABurstEndDespiteATrickle() {
    try (WorkerThreads pool = new WorkerThreads(Clock.system(), Duration.ofMillis(500))) {
      CompletableFuture<Void> release = new CompletableFuture<>();
      IntStream.range(0, 20).forEach(i -> pool.executeNow(release::join));
      assertThat(workers()).isEqualTo(20);

      release.complete(null);
      until(
          "the threads to end",
          () -> {
            pool.executeNow(() -> {});
            return workers() <= 5;
          });
    }
  }

  @Test
  void aSlowPartnerHasAThreadForEachCallAndOtherFeedsGoOn() {
    CompletableFuture<Answer> release = new CompletableFuture<>();
    rig.partner.answer(call -> call.path().equals("/orders") ? release.join() : Answer.status(200));
    rig.feed("in", TO_PARTNER)
        .feed("other", "- to: PARTNER/other")
        .settings("partners: { shop: { url: PARTNER/orders, concurrency: 60 } }")
        .start();
    try {
      rig.queues().sendAll("in", 100, (session, i) -> session.createTextMessage("m"));
      until("every call in flight", () -> rig.partner.atOnce() == 60);

      rig.queues().send("other", "b");
      rig.awaitSettled("other", 1);

      assertThat(rig.status("in").delivered()).isZero();
    } finally {
      release.complete(Answer.status(200));
    }
  }
}
