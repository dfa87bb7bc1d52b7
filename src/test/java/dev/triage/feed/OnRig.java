package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.gate.PartnerStatus;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.status.FeedStatus;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Tests of one feed, "in", on the whole app. */
abstract class OnRig {
  static final String IDEMPOTENT = "idempotent: true";
  static final String UNSAFE = "idempotent: false";
  static final String QUICKLY = "retry: { attempts: 3, first-wait: 10ms }";

  /**
   * For reruns in which order plays no part. An ordered feed first waits 1.5 s for redeliveries.
   */
  static final String UNORDERED = "order: none";

  static final String TO_PARTNER = "- to: PARTNER/orders";

  @TempDir Path folder;
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = new Rig(folder);
  }

  @AfterEach
  void closeRig() throws IOException {
    rig.close();
  }

  /** Writes the feed's steps, and the keys of its partner "shop" and of the feed itself. */
  Rig write(String steps, String partnerKeys, String feedKeys) {
    return rig.feed("in", steps)
        .settings(
            "partners:\n  shop:\n    url: PARTNER/\n"
                + partnerKeys.indent(4)
                + "feeds:\n  in:\n"
                + feedKeys.indent(4));
  }

  void start(String steps, String partnerKeys, String feedKeys) {
    write(steps, partnerKeys, feedKeys).start();
  }

  /** The part of triage.yaml that makes these feeds {@link #UNORDERED}. */
  static String unordered(Collection<String> feeds) {
    return feeds.stream()
        .map(feed -> feed + ": { " + UNORDERED + " }")
        .collect(Collectors.joining(", ", "feeds: { ", " }\n"));
  }

  /** The partner gives these answers in turn, and the last one from then on. */
  void answer(int... statuses) {
    AtomicInteger calls = new AtomicInteger();
    rig.partner.answer(
        call -> Answer.status(statuses[Math.min(calls.getAndIncrement(), statuses.length - 1)]));
  }

  void sendAndSettle(String... bodies) {
    FeedStatus before = rig.status("in");
    for (String body : bodies) {
      rig.queues().send("in", body);
    }
    rig.awaitSettled("in", (int) (before.delivered() + before.deadLettered()) + bodies.length);
  }

  void awaitPausedWith(String partner, int waiting) {
    Rig.until(
        "the pause of " + partner,
        () ->
            rig.gate(partner).state() == PartnerStatus.State.PAUSED
                && rig.gate(partner).waiting() == waiting);
  }

  List<Call> calls() {
    return rig.partner.calls();
  }

  List<String> bodies() {
    return calls().stream().map(Call::body).toList();
  }

  Message onlyDeadLetter(String reason) throws JMSException {
    List<Message> letters = rig.deadLetters("in");
    assertThat(letters).hasSize(1);
    assertThat(letters.get(0).getStringProperty("triageReason"))
        .as(letters.get(0).getStringProperty("triageWhy"))
        .isEqualTo(reason);
    return letters.get(0);
  }

  /**
   * Starts the rig as the owner of an unordered feed, and another instance beside it. That one gets
   * the messages whose property {@code odd} is true: the broker would give all to its first
   * consumer.
   */
  void shareFeedWith(Rig joined, String steps, String ledger) throws Exception {
    String settings =
        """
        partners: { shop: { url: "PARTNER/", circuit-after: 0 } }
        feeds: { in: { order: none, retry: { attempts: 500, first-wait: 1s, multiplier: 1 } } }
        """;
    joined.broker(rig.brokerUrl(), ActiveMqBroker.Access.OPEN);
    for (Rig instance : List.of(rig, joined)) {
      String from = "jms:queue:in?selector=" + (instance == joined ? "odd" : "NOT odd");
      instance.write("in.camel.yaml", Rig.route(from, steps.replace("PARTNER", rig.partner.url())));
      instance.settings(settings.replace("PARTNER", rig.partner.url())).ledger(ledger).start();
    }
    until("the second instance to join", () -> joined.status("in").state().equals("running"));
  }
}
