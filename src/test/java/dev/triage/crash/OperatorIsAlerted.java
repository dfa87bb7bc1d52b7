package dev.triage.crash;

import dev.triage.crash.History.Alert;
import dev.triage.crash.History.Incident;
import dev.triage.crash.History.Letter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * G7. Every pause raised an alert. Every dead letter is listed, and its cause was raised and then
 * raised again, but no more often than reminders are due, unless its count has grown tenfold. In
 * the end no cause has ten times the dead letters that its latest alerts gave.
 */
final class OperatorIsAlerted implements Checker {
  private record Cause(String feed, String reason, int status) {}

  @Override
  public void check(History history, Consumer<String> breach) {
    for (Incident pause : history.incidents()) {
      if (pause.fault() == Fault.TOKEN_REVOKED
          && history.alerts().stream().noneMatch(alert -> isAbout(alert, pause))) {
        breach.accept("no alert for " + pause);
      }
    }
    history.letters().stream()
        .filter(letter -> !letter.listed())
        .forEach(letter -> breach.accept("not in dlq list: " + letter));
    history.letters().stream()
        .map(letter -> cause(history, letter))
        .distinct()
        .forEach(cause -> judge(history, cause, breach));
  }

  private static boolean isAbout(Alert alert, Incident pause) {
    return alert.reason().equals("credential")
        && alert.partner().equals(pause.step().partner())
        && pause.overlaps(alert.at(), alert.at());
  }

  private static Cause cause(History history, Letter letter) {
    return new Cause(
        history.sent().get(letter.id()).feed().queue(), letter.reason(), letter.status());
  }

  private static void judge(History history, Cause cause, Consumer<String> breach) {
    List<Alert> alerts =
        history.alerts().stream()
            .filter(alert -> cause.equals(new Cause(alert.feed(), alert.reason(), alert.status())))
            .toList();
    boolean reminded = false;
    Map<String, Alert> latest = new HashMap<>();
    for (Alert alert : alerts) {
      Alert last = latest.put(alert.partner(), alert);
      if (last != null && isForGrowth(history, last, alert)) {
        continue;
      }
      reminded |= last != null;
      if (last != null
          && alert.at() - last.at() < history.terms().remindAfter()
          && !history.any(OperatorIsAlerted::mayRepeatAnAlert, last.at(), alert.at())) {
        breach.accept("raised twice: " + last + " and " + alert);
      }
    }
    long told = latest.values().stream().mapToLong(Alert::count).sum();
    long open = history.letters().stream().filter(one -> cause(history, one).equals(cause)).count();
    if (!reminded) {
      breach.accept((alerts.isEmpty() ? "no alert for " : "no reminder of ") + cause);
    } else if (open >= 10 * told) {
      breach.accept("no alert for growth from " + told + " to " + open + " of " + cause);
    }
  }

  /** Such an alert may come at any time, and does not show that reminders work. */
  private static boolean isForGrowth(History history, Alert last, Alert alert) {
    return alert.count() >= 10 * Math.max(1, last.count())
        && alert.at() - last.at() < history.terms().remindAfter();
  }

  /** After a replay the cause may be new. Otherwise it is not known that the last was sent. */
  private static boolean mayRepeatAnAlert(Fault fault) {
    return fault == Fault.REPLAY
        || fault.kills()
        || fault == Fault.LEDGER_DELETED
        || fault == Fault.LEDGER_AWAY
        || fault == Fault.LEDGER_FULL;
  }
}
