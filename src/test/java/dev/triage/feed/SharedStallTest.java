package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.MemoryBudget;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.testing.Answer;
import dev.triage.testing.PolicyBroker;
import dev.triage.testing.Postgres;
import dev.triage.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two instances that share their feeds. */
@Tag("system")
class SharedStallTest {
  @TempDir Path folder;
  private final CompletableFuture<Void> testEnded = new CompletableFuture<>();

  @Test
  void messagesThatWaitForAFullInstanceAreNoStallOfTheOther() throws Exception {
    try (Postgres postgres = Postgres.start();
        PolicyBroker broker = new PolicyBroker(policy -> {});
        Rig first = instance("first", broker, postgres);
        Rig second = instance("second", broker, postgres);
        AutoCloseable unused = () -> testEnded.complete(null)) {
      first.start();
      // More than the feed, its read-ahead and the sockets take, and less than its prefetch.
      String megabyte = "x".repeat(1 << 20);
      int count = (int) (MemoryBudget.FEED_BYTES >> 20) + 40;
      first.queues().sendAll("in", count, (session, i) -> session.createTextMessage(megabyte));
      Rig.until("a full feed", () -> first.status("in").state().equals("full"));
      second.start();
      for (String feed : List.of("in", "stuck")) {
        Rig.until("the second to join", () -> !second.status(feed).state().equals("standby"));
      }

      // Two real stalls in a row take longer than a false one would.
      for (int round = 0; round < 2; round++) {
        broker.queue("stuck").pauseDispatch();
        first.queues().send("stuck", "fine");
        Rig.until("a stall", () -> !first.triage().ready() || !second.triage().ready());
        assertThat(second.status("in").state()).isEqualTo("running");
        assertThat(second.status("in").held()).isZero();
        broker.queue("stuck").resumeDispatch();
        Rig.until("its end", () -> first.triage().ready() && second.triage().ready());
      }
    }
  }

  private Rig instance(String name, PolicyBroker broker, Postgres postgres) {
    Rig rig = new Rig(folder.resolve(name));
    // Calls in flight fill the feed. Messages that waited would be moved to its wait queues.
    rig.partner.answer(call -> testEnded.thenApply(ended -> Answer.status(200)).join());
    return rig.broker(broker.url(), ActiveMqBroker.Access.OPEN)
        .ledger(postgres.url())
        .feed("in", OnRig.TO_PARTNER)
        .feed("stuck", "- log: done")
        .settings(
            """
            partners:
              shop: { url: PARTNER/, concurrency: 200, timeout: 5m }
            feeds:
              in: { order: none, stall-after: 4s }
              stuck: { order: none, stall-after: 4s }
            """);
  }
}
