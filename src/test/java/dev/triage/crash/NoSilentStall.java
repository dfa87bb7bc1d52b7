package dev.triage.crash;

import dev.triage.crash.History.Alert;
import dev.triage.crash.History.Called;
import dev.triage.crash.History.Incident;
import dev.triage.crash.History.Sent;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * G9. A feed that has a message to deliver makes some call, or is reported as stalled, unless a
 * fault gives it a reason to wait. It is not reported without cause. Messages that never get a call
 * are left to G1 and G4.
 */
final class NoSilentStall implements Checker {
  /** Reminders go on for the minute that it takes to call an alert over. */
  private static final int ALERT_LASTS_MILLIS = 65_000;

  @Override
  public void check(History history, Consumer<String> breach) {
    List<Alert> alerts =
        history.alerts().stream().filter(alert -> alert.reason().equals("stalled")).toList();
    for (Feed feed : Feed.values()) {
      checkSilences(history, feed, alerts, breach);
    }
    for (Alert alert : alerts) {
      if (!history.any(
          fault -> mayStall(history, fault, alert), alert.at() - ALERT_LASTS_MILLIS, alert.at())) {
        breach.accept("no cause for " + alert);
      }
    }
  }

  private static void checkSilences(
      History history, Feed feed, List<Alert> alerts, Consumer<String> breach) {
    List<Called> calls =
        history.calls().stream().filter(call -> feed.steps().contains(call.step())).toList();
    BitSet seen = new BitSet();
    int[] sentAt = new int[calls.size()];
    for (int i = 0; i < calls.size(); i++) {
      Sent message = history.sent().get(calls.get(i).id());
      sentAt[i] = seen.get(message.id()) ? Integer.MAX_VALUE : message.at();
      seen.set(message.id());
    }
    // Going back in time, when the oldest message was sent that had not had its first call.
    int workSince = Integer.MAX_VALUE;
    for (int i = calls.size() - 1; i >= 0; i--) {
      workSince = Math.min(workSince, sentAt[i]);
      int from = Math.max(workSince, i == 0 ? 0 : calls.get(i - 1).at());
      int until = calls.get(i).at();
      if (isTooLong(history, from, until)
          && isTooLong(history, afterReasons(history, from, until), until)
          && alerts.stream()
              .noneMatch(a -> a.feed().equals(feed.queue()) && a.at() >= from && a.at() <= until)) {
        breach.accept("silent stall of %s from %d to %d ms".formatted(feed.queue(), from, until));
      }
    }
  }

  /** Twice the limit, since it takes a while to find a message that the broker withholds. */
  private static boolean isTooLong(History history, int from, int until) {
    return (long) until - from > 2L * history.terms().stallAfter();
  }

  private static int afterReasons(History history, int from, int until) {
    return history.incidents().stream()
        .filter(
            incident -> incident.fault() != Fault.QUEUE_WITHHELD && incident.overlaps(from, until))
        .mapToInt(Incident::until)
        .reduce(from, Math::max);
  }

  /** Under these, a write can hang for longer than the limit, or a frozen instance be owed work. */
  private static boolean mayStall(History history, Fault fault, Alert alert) {
    return switch (fault) {
      case QUEUE_WITHHELD -> alert.feed().equals(Feed.ORDERS.queue());
      case BROKER_FULL, LEDGER_AWAY -> true;
      case LONG_FREEZE -> history.terms().instances() > 1;
      default -> false;
    };
  }
}
