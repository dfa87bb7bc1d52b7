package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.support.RoutePolicySupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An edit is swapped in while something else is under way. */
public class ReloadTest extends OnRig {
  /** Once armed, holds up the next message or the next start of a route. */
  public static final class Snag extends RoutePolicySupport implements Processor {
    private static final AtomicReference<CompletableFuture<Void>> ARMED = new AtomicReference<>();

    static void armUntil(CompletableFuture<Void> release) {
      ARMED.set(release);
    }

    static boolean hasCaught() {
      return ARMED.get() == null;
    }

    @Override
    public void process(Exchange exchange) {
      hold();
    }

    @Override
    public void onStart(Route route) {
      hold();
    }

    private static void hold() {
      CompletableFuture<Void> release = ARMED.getAndSet(null);
      if (release != null) {
        release.join();
      }
    }
  }

  private static final String SNAG =
      "- beans: [ { name: snag, type: \"" + Snag.class.getName() + "\" } ]\n";

  private final CompletableFuture<Void> release = new CompletableFuture<>();

  @AfterEach
  void letGo() {
    release.complete(null);
  }

  @Test
  void anEditGoesOnPastAStuckRunAndDoesNotRepeatItsCharge() throws Exception {
    String steps = "- to: PARTNER/charge\n- process: { ref: snag }\n- to: PARTNER/receipt";
    rig.partner.answer(call -> Answer.status(200).body(call.body()));
    rig.write("snag.camel.yaml", SNAG);
    // A run is given up 5 s after the longest timeout.
    start(steps, UNSAFE + "\ntimeout: 2s", QUICKLY);
    Snag.armUntil(release);
    rig.queues().send("in", "stuck", Map.of("JMSXGroupID", "A"));
    rig.queues().send("in", "next", Map.of("JMSXGroupID", "A"));
    until("the stuck run", Snag::hasCaught);

    rig.feed("in", steps.replace("/charge", "/v2/charge"));
    rig.awaitSettled("in", 2);
    release.complete(null);
    rig.stop();

    assertThat(calls())
        .extracting(call -> call.path() + " " + call.body())
        .containsExactly("/charge stuck", "/v2/charge next", "/receipt next");
    assertThat(onlyDeadLetter("outcome-unknown").getBody(String.class)).isEqualTo("stuck");
    assertThat(rig.queues().peek("in")).isEmpty();
  }

  @Test
  void anEditedCredentialEndsItsPauseOnlyOnceTheFeedsUseIt() throws Exception {
    Path othersToken = Files.writeString(folder.resolve("token"), "old-token");
    String settings =
        """
        partners:
          shop: { url: PARTNER/orders, auth: { bearer: %s } }
          other: { url: PARTNER/other, auth: { bearer-file: "%s" } }
        """;
    rig.partner.answer(
        call -> Answer.status(call.header("Authorization").endsWith("new-token") ? 200 : 401));
    rig.feed("in", TO_PARTNER)
        .feed("other", "- to: PARTNER/other")
        .write(
            "snag.camel.yaml",
            SNAG
                + """
                - route:
                    routePolicyRef: snag
                    from: { uri: "timer:once?repeatCount=1", steps: [ { log: tick } ] }
                """)
        .settings(settings.formatted("old-token", othersToken))
        .start();
    rig.queues().send("in", "a");
    rig.queues().send("other", "b");
    awaitPausedWith("shop", 1);
    awaitPausedWith("other", 1);

    Snag.armUntil(release);
    rig.settings(settings.formatted("new-token", othersToken));
    until("the swap to begin", Snag::hasCaught);
    // The end of the other pause shows that the credentials were looked at during the swap.
    Files.writeString(othersToken, "new-token");
    rig.awaitSettled("other", 1);
    release.complete(null);
    rig.awaitSettled("in", 1);

    assertThat(calls())
        .filteredOn(call -> call.path().equals("/orders"))
        .extracting(call -> call.header("Authorization"))
        .containsExactly("Bearer old-token", "Bearer new-token");
  }
}
