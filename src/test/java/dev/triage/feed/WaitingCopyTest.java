package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.util.Clock;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WaitingCopyTest extends OnRig {
  private static final Map<String, Object> KEYED = Map.of("Idempotency-Key", "payment-1");

  @Test
  void aCopyThatWaitsPastThePruningOfItsOriginalDoesNotChargeAgain() {
    start(
        "- to: PARTNER/charge\n- to: PARTNER/receipt?httpMethod=PUT",
        UNSAFE,
        "retry: { attempts: 500, first-wait: 100ms, multiplier: 1 }");
    rig.queues().send("in", "10 EUR", KEYED);
    rig.awaitSettled("in", 1);
    rig.partner.answer(call -> Answer.status(429));
    rig.queues().send("in", "10 EUR", KEYED);
    rig.awaitCalls(3);
    rig.stop();

    try (Ledger ledger = Ledger.open(Ledger.urlIn(rig.data()), Clock.system())) {
      ledger.calls().prune(System.currentTimeMillis() + Duration.ofDays(2).toMillis());
    }
    answer(200);
    rig.start().awaitSettled("in", 1);

    assertThat(calls()).extracting(Call::path).containsOnlyOnce("/charge");
    assertThat(rig.deadLetters("in")).isEmpty();
  }
}
