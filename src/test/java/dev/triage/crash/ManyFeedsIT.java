package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Small messages fill an instance, although no feed is near its own limit. */
@Tag("system")
class ManyFeedsIT {
  private static final int FEEDS = 4;
  private static final int EACH = 4_000;

  /** An eighth of the heap at 3 KB each, and a quarter more for the feeds' reserves. */
  private static final int MOST_HELD = 256 * 1024 / 8 / 3 * 5 / 4;

  @Test
  void messagesAreMovedBeforeTheyFillTheHeap(@TempDir Path folder) throws Exception {
    try (TriageProcess triage = new TriageProcess(folder).jvm(List.of("-Xmx256m"));
        Queues queues = new Queues(triage.brokerUrl())) {
      triage.write("triage.yaml", "partners: { shop: { url: 'http://127.0.0.1:1/' } }\n");
      for (int feed = 0; feed < FEEDS; feed++) {
        triage.write(
            feed + ".camel.yaml",
            """
            - route:
                id: feed%1$d
                from: { uri: 'jms:queue:feed%1$d', steps: [ { to: 'http://127.0.0.1:1/' } ] }
            """
                .formatted(feed));
      }
      triage.start().awaitReady();
      assertThat(triage.cli("pause", "shop").exit()).isZero();

      for (int feed = 0; feed < FEEDS; feed++) {
        queues.sendAll("feed" + feed, EACH, (session, n) -> session.createTextMessage("" + n));
      }

      Wait.until("a move", () -> triage.log().contains("is moving messages"));
      Wait.until("the instance to be within its limit", () -> held(triage) < MOST_HELD);
    }
  }

  private static int held(TriageProcess triage) {
    return IntStream.range(0, FEEDS).map(n -> triage.feed("feed" + n).get("held").asInt()).sum();
  }
}
