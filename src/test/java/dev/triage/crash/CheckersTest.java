package dev.triage.crash;

import static dev.triage.crash.Outcome.ACCEPTED;
import static dev.triage.crash.Outcome.DECLINED;
import static dev.triage.crash.Outcome.GARBLED;
import static dev.triage.crash.Outcome.PUT_OFF;
import static dev.triage.crash.Outcome.REJECTED;
import static dev.triage.crash.Outcome.UNANSWERED;
import static dev.triage.crash.Outcome.UNAUTHORIZED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.History.Alert;
import dev.triage.crash.History.Called;
import dev.triage.crash.History.Incident;
import dev.triage.crash.History.Letter;
import dev.triage.crash.History.Probed;
import dev.triage.crash.History.Sent;
import dev.triage.crash.History.Terms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each checker passes a history that is right, and fails it with one thing wrong. */
class CheckersTest {
  private final List<Sent> sent = new ArrayList<>();
  private final List<Called> calls = new ArrayList<>();
  private final List<Probed> probes = new ArrayList<>();
  private final List<Incident> incidents = new ArrayList<>();
  private final List<Letter> letters = new ArrayList<>();
  private final List<Integer> queued = new ArrayList<>();
  private final List<Alert> alerts = new ArrayList<>();
  private final Map<String, String> shown = new HashMap<>();
  private int instances = 1;
  private int instance;
  private int now;

  @Test
  void aMessageThatIsNowhereIsLostUnlessItsSendWasInDoubt() {
    sent.add(new Sent(0, Feed.ORDERS, -1, false, 0));
    assertHolds();
    call(send(Feed.ORDERS), DECLINED);
    assertBreaks("G1: lost");
  }

  @Test
  void aChargeWithoutItsReceiptIsLost() {
    int id = send(Feed.CHARGES);
    call(id, ACCEPTED);
    assertBreaks("G1: lost");
    call(id, Step.RECEIPT, 77, ACCEPTED);
    assertHolds();
  }

  @Test
  void aWrongBodyIsNoDelivery() {
    call(send(Feed.ORDERS), GARBLED, ACCEPTED);
    assertBreaks("G1: wrong body");
  }

  @Test
  void aDeadLetterNeedsItsCauseAndItsBody() {
    int id = send(Feed.ORDERS);
    deadLetter(id, "rejected");
    assertBreaks("G1: no cause");
    call(id, REJECTED);
    assertHolds();
    letters.set(0, new Letter(id, "rejected", 0, false, true));
    assertBreaks("G1: damaged");
  }

  @Test
  void aChargeMayFollowADeclineButNeverSilenceEvenAfterAKill() {
    int id = send(Feed.CHARGES);
    call(id, DECLINED, UNANSWERED);
    deadLetter(id, "outcome-unknown");
    fault(Fault.KILL);
    assertHolds();
    call(id, ACCEPTED);
    assertBreaks("G2: charged again");
  }

  @Test
  void aLostLedgerExcusesASecondChargeOnlyTogetherWithABrokerRestart() {
    int id = send(Feed.CHARGES);
    call(id, UNANSWERED);
    deadLetter(id, "outcome-unknown");
    fault(Fault.LEDGER_DELETED);
    call(id, ACCEPTED);
    assertBreaks("G2: charged again");
    calls.remove(calls.size() - 1);
    fault(Fault.BROKER_KILL);
    call(id, ACCEPTED);
    assertHolds();
  }

  @Test
  void aLostLedgerCountsAttemptsFromZeroOnce() {
    int id = send(Feed.ORDERS);
    deadLetter(id, "exhausted");
    call(id, DECLINED, DECLINED);
    fault(Fault.LEDGER_DELETED);
    call(id, DECLINED, DECLINED, DECLINED);
    assertHolds();
    call(id, DECLINED);
    assertBreaks("G3: too many");
  }

  @Test
  void aLostLedgerAloneExcusesNoNewKey() {
    int id = send(Feed.ORDERS);
    call(id, REJECTED);
    fault(Fault.LEDGER_DELETED);
    call(id, ACCEPTED);
    fault(Fault.REPLAY);
    call(id, Step.ORDER, 77, ACCEPTED);
    assertBreaks("G2: key changed");
  }

  @Test
  void aRetryKeepsItsKey() {
    int id = send(Feed.ORDERS);
    call(id, DECLINED);
    call(id, Step.ORDER, 77, ACCEPTED);
    assertBreaks("G2: key changed");
  }

  @Test
  void aReplayTakesANewKeyOnlyIfNothingWasActedOn() {
    int plain = send(Feed.ORDERS);
    int doubtful = send(Feed.ORDERS);
    call(plain, REJECTED);
    call(doubtful, UNANSWERED, REJECTED);
    fault(Fault.REPLAY);
    call(plain, Step.ORDER, 77, ACCEPTED);
    call(doubtful, ACCEPTED);
    assertHolds();
    calls.remove(calls.size() - 1);
    call(doubtful, Step.ORDER, 78, ACCEPTED);
    assertBreaks("G2: key changed");
  }

  @Test
  void twoMessagesShareNoKey() {
    call(send(Feed.ORDERS), Step.ORDER, 77, ACCEPTED);
    call(send(Feed.ORDERS), Step.ORDER, 77, ACCEPTED);
    assertBreaks("G2: key of another");
  }

  @Test
  void aKillAddsOneAttemptAndNoMore() {
    int id = send(Feed.ORDERS);
    deadLetter(id, "exhausted");
    call(id, DECLINED, DECLINED);
    fault(Fault.KILL);
    call(id, DECLINED, DECLINED);
    assertHolds();
    call(id, DECLINED);
    assertBreaks("G3: too many");
  }

  @Test
  void aCleanRestartAddsNoAttempt() {
    int id = send(Feed.ORDERS);
    call(id, DECLINED, DECLINED);
    fault(Fault.TERMINATE);
    call(id, DECLINED, ACCEPTED);
    assertBreaks("G3: too many");
  }

  @Test
  void aRejectionIsNotRetried() {
    call(send(Feed.ORDERS), REJECTED, ACCEPTED);
    assertBreaks("G3: retried a rejection");
  }

  @Test
  void aLongWaitOutlastsAKill() {
    int id = send(Feed.ORDERS);
    call(id, PUT_OFF);
    fault(Fault.KILL);
    call(id, ACCEPTED);
    assertBreaks("G3: called before Retry-After");
  }

  @Test
  void onlyItsOwnKeyWaitsBehindAStuckMessage() {
    int stuck = price(1);
    call(stuck, PUT_OFF);
    queued.addAll(List.of(stuck, price(1)));
    assertHolds();
    queued.add(price(2));
    assertBreaks("G4: still waits");
  }

  @Test
  void aPriceDoesNotPassOneThatWaits() {
    int first = price(1);
    int second = price(1);
    call(first, DECLINED);
    call(second, ACCEPTED);
    call(first, ACCEPTED);
    assertBreaks("G5: key 1: overtook 0");
  }

  @Test
  void aPriceDoesNotPassOneNotYetTried() {
    int first = price(1);
    call(price(1), ACCEPTED);
    call(first, ACCEPTED);
    assertBreaks("G5: key 1: overtook 0");
  }

  @Test
  void aKeyRewindsOnlyAfterACrashAndThenRepeatsAllThatFollowed() {
    List<Integer> ids = List.of(price(1), price(1), price(1));
    ids.forEach(id -> call(id, ACCEPTED));
    fault(Fault.KILL);
    call(0, ACCEPTED);
    assertBreaks("G5: key 1: left stale");
    call(2, ACCEPTED);
    assertBreaks("G5: key 1: overtook 1");
    calls.remove(calls.size() - 1);
    call(1, ACCEPTED);
    call(2, ACCEPTED);
    assertHolds();
    incidents.clear();
    assertBreaks("G5: key 1: went back");
  }

  @Test
  void aReplayDoesNotOverwriteANewerPrice() {
    int old = price(1);
    call(old, REJECTED);
    call(price(1), ACCEPTED);
    fault(Fault.REPLAY);
    call(old, ACCEPTED);
    assertBreaks("G5: key 1: a replay overwrote 1");
  }

  @Test
  void aThawedInstanceIsExcusedOnlyTheCallThatItHadBegun() {
    instances = 2;
    List<Integer> ids = List.of(price(1), price(1), price(1));
    incidents.add(new Incident(Fault.LONG_FREEZE, 0, 1000, 0, null));
    instance = 1;
    ids.forEach(id -> call(id, ACCEPTED));
    instance = 0;
    call(0, ACCEPTED);
    assertHolds();
    call(1, ACCEPTED);
    assertBreaks("G5: key 1: left stale");
  }

  @Test
  void aPartnerThatIsDownIsNotSentTheBacklog() {
    incidents.add(new Incident(Fault.PARTNER_DOWN, 0, 999, 0, Step.ORDER));
    for (int i = 0; i < 9; i++) {
      call(send(Feed.ORDERS), DECLINED, ACCEPTED);
    }
    assertHolds();
    call(send(Feed.ORDERS), DECLINED, ACCEPTED);
    assertBreaks("G6: 10 calls");
  }

  @Test
  void probesCountAmongTheCallsToAPartnerThatIsDown() {
    incidents.add(new Incident(Fault.PARTNER_DOWN, 0, 999, 0, Step.CHARGE));
    for (int i = 0; i < 9; i++) {
      probes.add(new Probed(i, Step.CHARGE, DECLINED));
    }
    assertHolds();
    probes.add(new Probed(9, Step.CHARGE, DECLINED));
    assertBreaks("G6: 10 calls");
  }

  @Test
  void aRefusedTokenStopsTheCallsAndRaisesAnAlert() {
    incidents.add(new Incident(Fault.TOKEN_REVOKED, 0, 999, 0, Step.ORDER));
    call(send(Feed.ORDERS), UNAUTHORIZED, UNAUTHORIZED, ACCEPTED);
    assertBreaks("G7: no alert");
    alerts.add(new Alert(now, "", "order", "credential", 401, 1));
    assertHolds();
    call(send(Feed.ORDERS), UNAUTHORIZED, ACCEPTED);
    assertBreaks("G6: 3 calls");
  }

  @Test
  void aDeadLetterIsListedRaisedOnceAndRaisedAgainLater() {
    int id = send(Feed.ORDERS);
    call(id, REJECTED);
    letters.add(new Letter(id, "rejected", 400, true, true));
    assertBreaks("G7: no alert");
    alerts.add(new Alert(100, "orders", "order", "rejected", 400, 1));
    assertBreaks("G7: no reminder");
    alerts.add(new Alert(1100, "orders", "order", "rejected", 400, 1));
    assertHolds();
    alerts.add(new Alert(1200, "orders", "order", "rejected", 400, 1));
    assertBreaks("G7: raised twice");
    alerts.remove(2);
    letters.set(0, new Letter(id, "rejected", 400, true, false));
    assertBreaks("G7: not in dlq list");
  }

  @Test
  void tenfoldGrowthExcusesAnEarlyAlertButIsNoReminderAndMustBeTold() {
    int id = send(Feed.ORDERS);
    call(id, REJECTED);
    letters.add(new Letter(id, "rejected", 400, true, true));
    alerts.add(new Alert(100, "orders", "order", "rejected", 400, 2));
    alerts.add(new Alert(200, "orders", "order", "rejected", 400, 20));
    assertBreaks("G7: no reminder");
    alerts.add(new Alert(1200, "orders", "order", "rejected", 400, 1));
    assertHolds();
    alerts.add(new Alert(1300, "orders", "order", "rejected", 400, 9));
    assertBreaks("G7: raised twice");
    alerts.remove(3);
    while (letters.size() < 10) {
      assertHolds();
      int another = send(Feed.ORDERS);
      call(another, REJECTED);
      letters.add(new Letter(another, "rejected", 400, true, true));
    }
    assertBreaks("G7: no alert for growth");
  }

  @Test
  void aReplayExcusesARepeatOnlyIfItFallsBetweenTheTwoAlerts() {
    int id = send(Feed.ORDERS);
    call(id, REJECTED);
    letters.add(new Letter(id, "rejected", 400, true, true));
    alerts.add(new Alert(9_000, "orders", "order", "rejected", 400, 1));
    alerts.add(new Alert(9_999, "orders", "order", "rejected", 400, 1));
    incidents.add(new Incident(Fault.REPLAY, 8_000, 8_999, 0, null));
    assertBreaks("G7: raised twice");
    incidents.add(new Incident(Fault.REPLAY, 9_100, 9_200, 0, null));
    assertHolds();
  }

  @Test
  void aTokenInALogIsALeak() {
    shown.put("the log", "refused Bearer ****");
    assertHolds();
    shown.put("the log", "refused Bearer s3cret");
    assertBreaks("G8: the log shows s3cret");
  }

  @Test
  void aFeedThatLeavesAMessageUntriedForLongMustSaySo() {
    call(send(Feed.ORDERS), ACCEPTED);
    now += 100_000;
    call(send(Feed.ORDERS), ACCEPTED);
    assertHolds();
    int id = send(Feed.ORDERS);
    incidents.add(new Incident(Fault.QUEUE_WITHHELD, now, now + 70_000, 0, null));
    now += 40_000;
    call(price(1), ACCEPTED);
    now += 30_000;
    call(id, ACCEPTED);
    assertBreaks("G9: silent stall of orders");
    alerts.add(new Alert(now - 20_000, "orders", "", "stalled", 0, 0));
    assertHolds();
  }

  @Test
  void aFaultExplainsASilenceOnlyWhileItLasts() {
    int id = send(Feed.ORDERS);
    now += 100_000;
    call(id, ACCEPTED);
    incidents.add(new Incident(Fault.KILL, 0, 5_000, 0, null));
    assertBreaks("G9: silent stall of orders");
    incidents.add(new Incident(Fault.BROKER_KILL, 5_000, 95_000, 0, null));
    assertHolds();
  }

  @Test
  void aStallThatIsReportedDuringAMereOutageIsAFalseAlarm() {
    fault(Fault.PARTNER_CUT);
    assertHolds();
    alerts.add(new Alert(now, "orders", "", "stalled", 0, 0));
    assertBreaks("G9: no cause");
  }

  @Test
  void underHoldAKeyPassesItsDeadLetterOnlyOnceThatIsDeliveredOrGivenUp() {
    int first = price(1);
    call(first, REJECTED, ACCEPTED);
    int second = price(1);
    call(second, REJECTED);
    call(price(2), ACCEPTED);
    assertThat(brokenHolds(Map.of())).isEmpty();

    call(price(1), ACCEPTED);
    assertThat(brokenHolds(Map.of(second, now - 1))).isEmpty();
    assertThat(brokenHolds(Map.of(second, now + 1)))
        .singleElement()
        .asString()
        .startsWith("passed " + second);
    deadLetter(second, "superseded");
    assertThat(brokenHolds(Map.of(second, 0))).singleElement().asString().contains("was refused");
  }

  private List<String> brokenHolds(Map<Integer, Integer> givenUpAt) {
    List<String> breaches = new ArrayList<>();
    new HoldsAreKept(givenUpAt).check(history(), breaches::add);
    return breaches;
  }

  private int send(Feed feed) {
    sent.add(new Sent(sent.size(), feed, -1, true, now));
    return sent.size() - 1;
  }

  private int price(int key) {
    sent.add(new Sent(sent.size(), Feed.PRICES, key, true, now));
    return sent.size() - 1;
  }

  private void call(int id, Outcome... outcomes) {
    for (Outcome outcome : outcomes) {
      call(id, sent.get(id).feed().steps().get(0), id, outcome);
    }
  }

  private void call(int id, Step step, long key, Outcome outcome) {
    calls.add(new Called(++now, id, step, key, outcome, instance));
  }

  private void fault(Fault fault) {
    now++;
    incidents.add(new Incident(fault, now, now, 0, null));
  }

  private void deadLetter(int id, String reason) {
    letters.add(new Letter(id, reason, 0, true, true));
    for (int at : List.of(0, 1000)) {
      alerts.add(new Alert(at, sent.get(id).feed().queue(), "", reason, 0, 1));
    }
  }

  private List<String> breaches() {
    return Checker.breaches(history());
  }

  private History history() {
    Terms terms = new Terms(instances, 3, 2, 2, 1000, 30_000, List.of("s3cret"));
    return new History(
        terms, sent, calls, probes, incidents, letters, List.of(), queued, alerts, shown, now);
  }

  private void assertHolds() {
    assertThat(breaches()).isEmpty();
  }

  private void assertBreaks(String start) {
    assertThat(breaches()).singleElement().asString().startsWith(start);
  }
}
