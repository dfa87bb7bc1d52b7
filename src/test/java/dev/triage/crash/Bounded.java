package dev.triage.crash;

import dev.triage.crash.History.Called;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * G3. A call fails at most {@code attempts} times in a row, and once more for each kill meanwhile.
 * A rejection is not retried, and a long Retry-After is not cut short. All of that starts again
 * with a new ledger.
 */
final class Bounded implements Checker {
  @Override
  public void check(History history, Consumer<String> breach) {
    // To the instance that takes over, one that lost its connection is as good as killed.
    Predicate<Fault> kills =
        history.terms().instances() == 1 ? Fault::kills : Fault::losesAcknowledgements;
    Predicate<Fault> repeatsARejection =
        kills.or(fault -> fault == Fault.REPLAY || fault == Fault.PARTNER_CUT);
    for (List<Called> calls : history.callsByStep()) {
      Called last = null;
      int failures = 0;
      int since = 0;
      for (Called call : calls) {
        if (last != null && history.lostLedger(last.at(), call.at())) {
          last = null;
          failures = 0;
        }
        if (last != null && last.outcome() == Outcome.PUT_OFF) {
          breach.accept("called before Retry-After: " + calls);
        }
        if (last != null
            && last.outcome() == Outcome.REJECTED
            && !history.any(repeatsARejection, last.at(), call.at())) {
          breach.accept("retried a rejection: " + calls);
        }
        if (failures == 0) {
          since = call.at();
        }
        int over = failures + 1 - history.terms().attempts();
        if (over > 0 && over > history.count(kills, since, call.at())) {
          breach.accept("too many attempts: " + calls);
        }
        if (call.outcome().spendsAnAttempt()) {
          failures++;
        } else if (call.outcome() != Outcome.UNAUTHORIZED) {
          failures = 0;
        }
        last = call;
      }
    }
  }
}
