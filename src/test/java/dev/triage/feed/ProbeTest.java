package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What goes to a partner whose circuit is open. The timing is tested on a fake clock. */
class ProbeTest extends OnRig {
  private List<Call> probes() {
    return calls().stream().filter(call -> call.method().equals("HEAD")).toList();
  }

  @Test
  void aMessageIsRiskedOnlyOnceAProbeHasPassedAndARefusedProbePausesNobody() {
    rig.partner.answer(
        call ->
            Answer.status(probes().size() < 2 ? 503 : call.method().equals("HEAD") ? 401 : 200));
    start(
        TO_PARTNER,
        "circuit-after: 1\nprobe: /health\nauth: { bearer: s3cr3t-token }",
        "order: strict\nafter-dead-letter: continue");
    sendAndSettle("a", "b", "c");
    assertThat(calls())
        .extracting(call -> call.toString().strip())
        .containsExactly(
            "POST /orders a", "HEAD /health", "HEAD /health", "POST /orders b", "POST /orders c");
    assertThat(probes().get(0).header("Authorization")).isEqualTo("Bearer s3cr3t-token");
    assertThat(rig.status("in").delivered()).isEqualTo(2);
  }

  @Test
  void anUnlistedPartnerIsProbedAtItsRootAfterManyUnknownOutcomesAmongSuccesses() {
    rig.partner.answer(call -> Answer.status(call.body().equals("lost") ? 302 : 200));
    rig.feed("in", TO_PARTNER)
        .settings("feeds: { in: { order: strict, after-dead-letter: continue } }")
        .start();
    for (int i = 0; i < 10; i++) {
      rig.queues().send("in", "fine");
      rig.queues().send("in", "lost");
    }
    rig.queues().send("in", "last");
    rig.awaitSettled("in", 21);
    assertThat(calls().subList(20, calls().size()))
        .extracting(call -> call.toString().strip())
        .containsExactly("HEAD /", "POST /orders last");
  }

  @Test
  void anIdempotentPartnerIsTriedWithItsMessagesAlone() {
    answer(503, 200);
    start(TO_PARTNER, IDEMPOTENT + "\ncircuit-after: 1", QUICKLY);
    sendAndSettle("a");
    assertThat(calls()).extracting(Call::method).containsExactly("POST", "POST");
  }
}
