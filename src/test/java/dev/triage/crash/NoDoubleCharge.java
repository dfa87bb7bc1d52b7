package dev.triage.crash;

import dev.triage.crash.History.Called;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * G2. No call follows a charge that was acted on. Each call has a key of its own, which changes
 * only when a plain rejection is replayed.
 */
final class NoDoubleCharge implements Checker {
  @Override
  public void check(History history, Consumer<String> breach) {
    Set<Long> keys = new HashSet<>();
    for (List<Called> calls : history.callsByStep()) {
      Called acted = null;
      Called last = null;
      for (Called call : calls) {
        if (acted != null && call.step() == Step.CHARGE && !lostEveryTrace(history, acted, call)) {
          breach.accept("charged again: " + calls);
        }
        // The message and the replay of its dead letter then run side by side, each with its key.
        boolean twice =
            last != null
                && calls.stream()
                    .anyMatch(
                        it ->
                            history.mayHaveForgottenDeadLetter(it, call.at())
                                && it.at() < call.at()
                                && history.any(Fault.REPLAY::equals, it.at(), call.at()));
        if (!twice && (last == null || call.idempotencyKey() != last.idempotencyKey())) {
          if (last != null && (acted != null || !replayedRejection(history, last, call))) {
            breach.accept("key changed: " + calls);
          } else if (!keys.add(call.idempotencyKey())) {
            breach.accept("key of another call: " + call);
          }
        }
        acted = call.outcome().actedOn() ? call : acted;
        last = call;
      }
    }
  }

  /** Without its ledger, Triage needs the redelivered flag, which a broker's restart may lose. */
  private static boolean lostEveryTrace(History history, Called last, Called call) {
    return history.lostLedger(last.at(), call.at())
        && history.any(Fault.BROKER_KILL::equals, last.at(), call.at());
  }

  private static boolean replayedRejection(History history, Called last, Called call) {
    return last.outcome() == Outcome.REJECTED
        && history.any(fault -> fault == Fault.REPLAY, last.at(), call.at());
  }
}
