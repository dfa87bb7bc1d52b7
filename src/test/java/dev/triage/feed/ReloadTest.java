package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
  /** Once armed, blocks the next message, key or start of a route. */
  public static final class Blocker extends RoutePolicySupport implements Processor {
    private static final AtomicReference<CompletableFuture<Void>> ARMED = new AtomicReference<>();

    static void armUntil(CompletableFuture<Void> release) {
      ARMED.set(release);
    }

    static boolean hasCaught() {
      return ARMED.get() == null;
    }

    @Override
    public void process(Exchange exchange) {
      block();
    }

    @Override
    public void onStart(Route route) {
      block();
    }

    public static String key() {
      block();
      return "edited";
    }

    private static void block() {
      CompletableFuture<Void> release = ARMED.getAndSet(null);
      if (release != null) {
        release.join();
      }
    }
  }

  private static final String BLOCKER =
      "- beans: [ { name: blocker, type: \"" + Blocker.class.getName() + "\" } ]\n";

  private final CompletableFuture<Void> release = new CompletableFuture<>();

  @AfterEach
  void unblock() {
    release.complete(null);
  }

  @Test
  void aRefusedEditNamesEveryMistake() {
    start(TO_PARTNER, "", "");

    rig.feed("other", "- too: a\n- to: kafka:a\n- log: ${trm(${body})}");

    until("the refusal", () -> rig.triage().status(null, 0).routesProblem() != null);
    assertThat(rig.triage().status(null, 0).routesProblem())
        .contains("other.camel.yaml:4: ", "other.camel.yaml:5: ", "other.camel.yaml:6: ");
  }

  @Test
  void anEditGoesOnPastAStuckRunAndDoesNotRepeatItsCharge() throws Exception {
    String steps = "- to: PARTNER/charge\n- process: { ref: blocker }\n- to: PARTNER/receipt";
    rig.partner.answer(call -> Answer.status(200).body(call.body()));
    rig.write("blocker.camel.yaml", BLOCKER);
    // A run is given up 5 s after the longest timeout.
    start(steps, UNSAFE + "\ntimeout: 4s", QUICKLY);
    Blocker.armUntil(release);
    rig.queues().send("in", "stuck", Map.of("JMSXGroupID", "A"));
    rig.queues().send("in", "next", Map.of("JMSXGroupID", "A"));
    until("the stuck run", Blocker::hasCaught);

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
  void statusAnswersWhileAnEditedKeyIsRead() throws Exception {
    answer(503);
    String slowly = "order: key\nretry: { first-wait: 1h, max-wait: 1h, give-up-after: 9h }";
    start(TO_PARTNER, IDEMPOTENT, slowly);
    rig.queues().send("in", "waits", Map.of("JMSXGroupID", "A"));
    rig.awaitCalls(1);

    Blocker.armUntil(release);
    String key = "\nkey: '${bean:type:" + Blocker.class.getName() + "?method=key}'";
    write(TO_PARTNER, IDEMPOTENT, slowly + key);
    until("the new key to be read", Blocker::hasCaught);

    assertThat(CompletableFuture.supplyAsync(() -> rig.status("in").waiting().get(0).key()))
        .succeedsWithin(Duration.ofSeconds(30))
        .isEqualTo("A");
    release.complete(null);
    until(
        "the new key",
        () -> rig.status("in").waiting().stream().anyMatch(it -> "edited".equals(it.key())));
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
            "blocker.camel.yaml",
            BLOCKER
                + """
                - route:
                    routePolicyRef: blocker
                    from: { uri: "timer:once?repeatCount=1", steps: [ { log: tick } ] }
                """)
        .settings(settings.formatted("old-token", othersToken))
        .start();
    rig.queues().send("in", "a");
    rig.queues().send("other", "b");
    awaitPausedWith("shop", 1);
    awaitPausedWith("other", 1);

    Blocker.armUntil(release);
    rig.settings(settings.formatted("new-token", othersToken));
    until("the swap to begin", Blocker::hasCaught);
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

  @Test
  void anEditDoesNotCutOffAnAlertThatIsBeingSent() {
    rig.partner.answer(
        call -> {
          if (call.body().contains("paused")) {
            release.join();
          }
          return Answer.status(200);
        });
    rig.settings("alerts: { to: PARTNER/hook }").feed("in", "- log: idle").start();
    rig.triage().controls().pause("in", Rig.TESTER);
    rig.awaitCalls(1);

    rig.feed("other", "- to: PARTNER/other");
    rig.queues().send("other", "m");
    rig.awaitCalls(2);
    rig.write("broken.camel.yaml", "- from: 1");
    rig.queues().send("other", "m");
    rig.awaitCalls(3);
    assertThat(rig.triage().alerts().failures()).isEmpty();
    release.complete(null);
    until("a later alert", () -> bodies().stream().anyMatch(it -> it.contains("broken-routes")));

    assertThat(bodies()).filteredOn(body -> body.contains("paused")).hasSize(1);
  }
}
