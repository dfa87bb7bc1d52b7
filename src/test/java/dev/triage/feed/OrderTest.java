package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.status.FeedStatus;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import jakarta.jms.Message;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OrderTest extends OnRig {
  private static final String SLOWLY = "retry: { first-wait: 1h, max-wait: 1h }";

  private void send(String key, String body) {
    rig.queues().send("in", body, Map.of("JMSXGroupID", key));
  }

  @Test
  void aStuckKeyDelaysNoOtherAndStatusSaysWhyItIsStuck() throws Exception {
    rig.partner.answer(
        call -> call.body().equals("A0") ? Answer.status(503).body("busy") : Answer.status(200));
    start(TO_PARTNER, IDEMPOTENT, SLOWLY);
    rig.queues()
        .sendAll(
            "in",
            500,
            (session, i) -> {
              Message message = session.createTextMessage("A" + i);
              message.setStringProperty("JMSXGroupID", "order-42");
              return message;
            });
    send("order-43", "B");
    rig.awaitSettled("in", 1);
    until("the wait", () -> rig.status("in").waiting().get(0).nextTryAt() != null);
    assertThat(bodies()).containsExactlyInAnyOrder("A0", "B");

    List<FeedStatus.Waiting> waiting = rig.triage().status("order-42", 2).feeds().get(0).waiting();
    FeedStatus.Waiting stuck = waiting.get(0);
    assertThat(stuck.failure()).isEqualTo("HTTP 503: busy");
    assertThat(stuck.attempts()).isEqualTo(1);
    assertThat(stuck.behind()).isEqualTo(499);
    assertThat(waiting.get(1).waitsFor()).contains(stuck.id());

    rig.triage().controls().skip(waiting.get(1).id(), Rig.TESTER);
    rig.awaitSettled("in", 2);
    rig.triage().controls().skip(stuck.id(), Rig.TESTER);
    rig.awaitSettled("in", 501);
    assertThat(bodies().subList(2, 500))
        .isEqualTo(IntStream.range(2, 500).mapToObj(i -> "A" + i).toList());
    assertThat(rig.deadLetters("in"))
        .extracting(m -> m.getBody(String.class) + " " + m.getStringProperty("triageReason"))
        .containsExactly("A1 skipped", "A0 skipped");
  }

  @Test
  void strictOrderHoldsTheWholeQueueUntilTheFailingMessageIsSettled() {
    rig.partner.answer(call -> Answer.status(call.body().equals("1") ? 500 : 200));
    start(TO_PARTNER, IDEMPOTENT, QUICKLY + "\norder: strict\nafter-dead-letter: continue");
    sendAndSettle("1", "2", "3");
    assertThat(bodies()).containsExactly("1", "1", "1", "2", "3");
  }

  @Test
  void withNoOrderAKeyDoesNotWaitForItself() {
    answer(503, 200);
    start(TO_PARTNER, IDEMPOTENT, SLOWLY + "\norder: none");
    send("A", "1");
    rig.awaitCalls(1);
    send("A", "2");
    rig.awaitSettled("in", 1);
    assertThat(bodies()).containsExactly("1", "2");
  }

  @Test
  void aPausedFeedMakesNoCallsAndKeepsItsOrder() {
    answer(503);
    start(TO_PARTNER, IDEMPOTENT, "retry: { attempts: 1000, first-wait: 20ms, multiplier: 1 }");
    send("A", "1");
    send("A", "2");
    rig.awaitCalls(2);
    rig.triage().controls().pause("in", Rig.TESTER);
    until(
        "the feed to stand still",
        () ->
            rig.status("in").waiting().stream()
                .anyMatch(w -> w.waitsFor().equals("its feed to continue")));
    int before = calls().size();
    answer(200);
    rig.restart();
    assertThat(rig.status("in").state()).isEqualTo("paused");
    send("A", "3");
    assertThat(calls()).hasSize(before);

    rig.triage().controls().resume("in", Rig.TESTER);
    rig.awaitSettled("in", 3);
    assertThat(bodies().subList(before, before + 3)).containsExactly("1", "2", "3");
  }

  @Test
  void anEditIsSwappedInWithAttemptsAndOrderKeptAndABrokenOneChangesNothing() throws Exception {
    rig.partner.answer(call -> Answer.status(call.path().equals("/orders") ? 503 : 400));
    start(
        TO_PARTNER.replace("to: ", "to: { id: call, uri: ") + " }",
        IDEMPOTENT,
        "retry: { attempts: 1000, first-wait: 50ms, multiplier: 1 }");
    send("A", "1");
    send("A", "2");

    rig.feed("in", "- too: PARTNER/v2");
    until("the report", () -> rig.triage().status(null, 0).routesProblem() != null);
    assertThat(rig.triage().status(null, 0).routesProblem()).contains("in.camel.yaml:4");
    rig.awaitCalls(calls().size() + 1);

    rig.feed("in", "- to: { id: call, uri: PARTNER/v2 }");
    rig.awaitSettled("in", 2);
    assertThat(rig.triage().status(null, 0).routesProblem()).isNull();
    List<Call> first = calls().subList(0, calls().size() - 1);
    assertThat(first).extracting(Call::body).containsOnly("1");
    assertThat(first).extracting(Call::key).containsOnly(first.get(0).key());
    assertThat(rig.deadLetters("in").get(0).getIntProperty("triageAttempts"))
        .isEqualTo(first.size());
  }
}
