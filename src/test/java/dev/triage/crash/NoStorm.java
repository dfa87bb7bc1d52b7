package dev.triage.crash;

import dev.triage.crash.History.Incident;
import dev.triage.crash.History.Terms;
import java.util.function.Consumer;

/**
 * G6. A partner that is down gets what opens the circuit and then a probe a second. One that
 * refuses the credential gets only the calls that were in flight, however often Triage restarts.
 */
final class NoStorm implements Checker {
  @Override
  public void check(History history, Consumer<String> breach) {
    Terms terms = history.terms();
    for (Incident incident : history.incidents()) {
      int allowed;
      Outcome refusal;
      if (incident.fault() == Fault.PARTNER_DOWN) {
        int probes = 1 + (incident.until() - incident.from()) / 1000;
        allowed = terms.circuitAfter() * terms.attempts() + terms.concurrency() + probes;
        refusal = Outcome.DECLINED;
      } else if (incident.fault() == Fault.TOKEN_REVOKED) {
        allowed = terms.concurrency();
        refusal = Outcome.UNAUTHORIZED;
      } else {
        continue;
      }
      long refused =
          history.calls().stream()
              .filter(call -> call.step() == incident.step() && call.outcome() == refusal)
              .filter(call -> incident.overlaps(call.at(), call.at()))
              .count();
      refused +=
          history.probes().stream()
              .filter(probe -> probe.step() == incident.step() && probe.outcome() == refusal)
              .filter(probe -> incident.overlaps(probe.at(), probe.at()))
              .count();
      if (refused > (long) allowed * terms.instances()) {
        breach.accept(refused + " calls, of " + allowed + " allowed each, during " + incident);
      }
    }
  }
}
