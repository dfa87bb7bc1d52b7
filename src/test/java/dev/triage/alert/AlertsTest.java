package dev.triage.alert;

import static dev.triage.alert.Alert.Kind.OVER;
import static dev.triage.alert.Alert.Kind.RAISED;
import static dev.triage.alert.Alert.Kind.REMINDER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.triage.alert.AlertCondition.Problem;
import dev.triage.config.AlertsConfig;
import dev.triage.config.AlertsConfig.Target;
import dev.triage.config.Secrets;
import dev.triage.ledger.sql.AlertRows;
import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.SuppliedClock;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real ledger, with a clock and polls that the test drives. */
class AlertsTest {
  private static final String HOOK = "https://hooks.example/services/T0/B0/very-secret-path";
  private static final AlertCondition CIRCUIT =
      new AlertCondition("", "warehouse", Problem.CIRCUIT_OPEN, 0, 12, "It answers 503.");

  @TempDir Path folder;
  private Ledger ledger;
  private final Secrets secrets = new Secrets();
  private final List<Alert> heard = new CopyOnWriteArrayList<>();
  private long now = 1_800_000_000_000L;

  private final class Instance {
    final Alerts alerts;
    volatile Supplier<List<AlertCondition>> source = List::of;

    Instance() {
      this(0, (destination, alert) -> heard.add(alert), HOOK);
    }

    Instance(long skew, Alerts.Sender sender, String... to) {
      alerts = new Alerts(ledger, secrets, new SuppliedClock(() -> now + skew));
      alerts.configure(
          new AlertsConfig(Stream.of(to).map(Target::of).toList(), Duration.ofHours(1), null),
          sender);
      alerts.link("http://127.0.0.1:8080");
      alerts.watch(() -> source.get());
    }

    Instance sees(AlertCondition... concerns) {
      source = () -> List.of(concerns);
      return this;
    }

    void look() {
      alerts.poll();
      alerts.awaitSends(Duration.ofSeconds(30));
      alerts.recordSends();
    }
  }

  String ledgerUrl() {
    return Ledger.urlIn(folder);
  }

  @BeforeEach
  void openLedger() {
    ledger = Ledger.open(ledgerUrl(), Clock.system());
  }

  @AfterEach
  void closeLedger() {
    ledger.close();
  }

  private void pass(int looks, int secondsApart, Instance... instances) {
    for (int i = 0; i < looks; i++) {
      now += secondsApart * 1000L;
      for (Instance instance : instances) {
        instance.look();
      }
    }
  }

  private static AlertCondition letters(long count, long since) {
    return new AlertCondition(
        "orders", "warehouse", "rejected", 422, count, "sku is missing", since);
  }

  private List<Alert.Kind> kinds() {
    return heard.stream().map(Alert::kind).toList();
  }

  @Test
  void aGrowingPileIsOneAlertThenAReminderEachHourThenANotice() {
    Instance triage = new Instance();
    for (int count = 1_000; count <= 4_000; count += 1_000) {
      pass(2, 1, triage.sees(letters(count, 0)));
    }
    assertThat(heard)
        .extracting(Alert::text)
        .containsExactly(
            """
            1,000 dead letters on orders to warehouse (rejected, status 422)
            sku is missing
            http://127.0.0.1:8080/#/letters?feed=orders""");

    pass(13, 600, triage);
    pass(10, 1, triage.sees());

    assertThat(kinds()).containsExactly(RAISED, REMINDER, REMINDER, OVER);
    assertThat(heard.get(1).count()).isEqualTo(4_000);
    pass(2, 3_600, triage);
    assertThat(new AlertRows(ledger).all()).isEmpty();
  }

  @Test
  void aCountTenTimesTheLastOneToldAlertsAgainThroughRestartsAndOnceForAllInstances() {
    for (int count : List.of(24, 100, 239, 240, 1_000, 2_399, 5_000, 30, 49_999)) {
      pass(2, 1, new Instance().sees(letters(count, 0)), new Instance().sees(letters(count, 0)));
    }

    assertThat(heard).extracting(Alert::count).containsExactly(24L, 240L, 5_000L);
    assertThat(kinds()).containsExactly(RAISED, REMINDER, REMINDER);
  }

  @Test
  void aCountThatStartsAtNothingAlertsAgainAtTen() {
    Instance triage = new Instance();
    for (int waiting : List.of(0, 1, 9, 10, 0, 10)) {
      pass(
          1,
          1,
          triage.sees(new AlertCondition("", "warehouse", Problem.CIRCUIT_OPEN, 0, waiting, "")));
    }

    assertThat(heard).extracting(Alert::count).containsExactly(0L, 10L);
  }

  @Test
  void growthDuringASlowSendIsToldAfterIt() {
    CountDownLatch answer = new CountDownLatch(1);
    Alerts.Sender slow =
        (destination, alert) -> {
          answer.await();
          heard.add(alert);
        };
    Instance triage = new Instance(0, slow, HOOK);
    triage.sees(letters(24, 0)).alerts.poll();
    now += 2_000;
    triage.sees(letters(5_000, 0)).alerts.poll();
    answer.countDown();
    pass(3, 1, triage);

    assertThat(heard).extracting(Alert::count).containsExactly(24L, 5_000L);
  }

  @Test
  void eachCauseHasItsOwnAlert() {
    AlertCondition other =
        new AlertCondition("orders", "warehouse", "rejected", 404, 1, "no such sku", 0);
    pass(3, 1, new Instance().sees(letters(1, 0), other, CIRCUIT));

    assertThat(heard).extracting(Alert::status).containsExactlyInAnyOrder(422, 404, 0);
  }

  @Test
  void aDeadLetterAfterItsCauseWasClearedAlertsAgainHoweverSoon() {
    Instance triage = new Instance();
    pass(1, 1, triage.sees(letters(1, 0)));
    pass(1, 1, triage.sees());
    pass(3, 1, triage.sees(letters(1, 0)));
    assertThat(kinds()).containsExactly(RAISED, RAISED);

    pass(3, 1, triage.sees(letters(1, now + 500)));
    assertThat(kinds()).as("cleared and back between two looks").hasSize(3).containsOnly(RAISED);
  }

  @Test
  void replayingTheOldestDeadLettersIsNoNewAlert() {
    Instance triage = new Instance();
    long first = now;
    pass(1, 1, triage.sees(letters(1_000, first)));
    pass(5, 1, triage.sees(letters(4_000, first)));
    pass(5, 1, triage.sees(letters(2_000, first + 3_000)));

    assertThat(kinds()).containsExactly(RAISED);
  }

  @Test
  void restartsRepeatNothingThoughTheCircuitTakesAWhileToOpenAgain() {
    for (int i = 0; i < 3; i++) {
      Instance triage = new Instance();
      pass(3, 10, triage.sees(letters(5, 0)));
      pass(2, 1, triage.sees(letters(5, 0), CIRCUIT));
      now += 120_000;
    }

    assertThat(kinds()).containsExactly(RAISED, RAISED);
  }

  @Test
  void anAlertThatAKillCutShortIsSentAfterTheRestart() {
    CountDownLatch end = new CountDownLatch(1);
    new Instance(0, (destination, alert) -> end.await(), HOOK).sees(CIRCUIT).alerts.poll();

    pass(2, 10, new Instance());

    assertThat(kinds()).containsExactly(RAISED);
    end.countDown();
  }

  @Test
  void instancesThatLookAtTheSameMomentSendOneAlert() {
    Instance a = new Instance();
    Instance b = new Instance();
    for (int round = 1; round <= 10; round++) {
      AlertCondition concern = new AlertCondition("feed" + round, "", "rejected", 400, 1, "no", 0);
      CompletableFuture<Void> other = CompletableFuture.runAsync(b.sees(concern)::look);
      a.sees(concern).look();
      other.join();
      assertThat(heard).hasSize(round);
    }
  }

  @Test
  void anInstanceDoesNotEndWhatOnlyAnotherSeesEvenIfItsClockIsAhead() {
    Instance sees = new Instance().sees(CIRCUIT);
    Instance ahead = new Instance(300_000, (destination, alert) -> heard.add(alert), HOOK);
    pass(20, 10, sees, ahead);
    assertThat(kinds()).containsExactly(RAISED);

    pass(8, 10, ahead);
    assertThat(kinds()).as("once the one that saw it is gone").containsExactly(RAISED, OVER);
  }

  @Test
  void aCircuitThatFlapsForMostOfAnHourCostsFourMessages() {
    Instance triage = new Instance();
    for (int flap = 0; flap < 12; flap++) {
      pass(1, 30, triage.sees(CIRCUIT));
      pass(4, 45, triage.sees());
    }
    assertThat(kinds()).containsExactly(RAISED, OVER, RAISED);

    pass(7, 600, triage);
    assertThat(kinds()).containsExactly(RAISED, OVER, RAISED, OVER);
  }

  @Test
  void operatorsHearOnceWhileTheLedgerIsUnavailableAndNotAgainOnItsReturn() {
    AlertCondition away =
        new AlertCondition("", "", Problem.LEDGER_AWAY, 0, 0, "Connection refused");
    Instance triage = new Instance();
    pass(1, 1, triage.sees(letters(1, 0)));

    ledger.write(db -> db.execute("ALTER TABLE alerts RENAME TO elsewhere"));
    pass(5, 1, triage.sees(letters(1, 0), away));
    assertThat(heard).extracting(Alert::reason).containsExactly("rejected", "ledger-away");

    ledger.write(db -> db.execute("ALTER TABLE elsewhere RENAME TO alerts"));
    pass(8, 10, triage.sees(letters(1, 0)));
    assertThat(heard)
        .hasSize(3)
        .last()
        .extracting(Alert::title)
        .isEqualTo("Resolved: The ledger is unavailable");
  }

  @Test
  void whatAnInstanceKeptDuringAnOutageDoesNotUndoAnothersLaterReminder() {
    Instance first = new Instance().sees(letters(1, 0));
    Instance second = new Instance().sees(letters(1, 0));
    pass(1, 1, first, second);
    ledger.write(db -> db.execute("ALTER TABLE alerts RENAME TO elsewhere"));
    pass(1, 10, first, second);
    ledger.write(db -> db.execute("ALTER TABLE elsewhere RENAME TO alerts"));

    pass(1, 3_600, first, second);

    assertThat(kinds()).containsExactly(RAISED, REMINDER);
  }

  @Test
  void aSourceThatFailsEndsNothing() {
    Supplier<List<AlertCondition>> broken =
        () -> {
          throw new IllegalStateException("the ledger is unavailable");
        };
    Instance triage = new Instance();
    pass(1, 1, triage.sees(letters(1, 0)));
    triage.source = broken;
    pass(5, 10, triage);
    assertThat(triage.alerts.open()).hasSize(1);

    Instance restarted = new Instance();
    restarted.source = broken;
    pass(5, 10, restarted);
    assertThat(kinds()).containsExactly(RAISED);
  }

  @Test
  void aFailedSendIsRetriedForItsDestinationAloneEvenAfterTheConcernHasGone() {
    AtomicInteger tries = new AtomicInteger();
    List<Alert.Kind> late = new CopyOnWriteArrayList<>();
    Alerts.Sender sender =
        (destination, alert) -> {
          if (!destination.uri().equals(HOOK)) {
            heard.add(alert);
          } else if (tries.incrementAndGet() <= 3) {
            throw new IOException("it answered 500");
          } else {
            late.add(alert.kind());
          }
        };
    Instance triage = new Instance(0, sender, HOOK, "smtp://me:pw@mail.example?to=a@example.com");
    pass(1, 1, triage.sees(letters(1, 0)));
    assertThat(triage.alerts.failures())
        .containsExactly("Cannot send alerts to https://hooks.example: it answered 500");
    assertThat(triage.alerts.destinations())
        .containsExactly("https://hooks.example", "smtp://mail.example");

    pass(15, 1, triage.sees());

    assertThat(kinds()).containsExactly(RAISED, OVER);
    assertThat(late).containsExactly(RAISED, OVER);
    assertThat(triage.alerts.failures()).isEmpty();
  }

  @Test
  void aReminderThatFailedIsDroppedOnceItsCauseHasGone() {
    AtomicInteger refusals = new AtomicInteger();
    Alerts.Sender sender =
        (destination, alert) -> {
          if (refusals.getAndDecrement() > 0) {
            throw new IOException("it answered 500");
          }
          heard.add(alert);
        };
    Instance triage = new Instance(0, sender, HOOK).sees(letters(5, 0));
    pass(1, 1, triage);
    refusals.set(1);
    pass(1, 3_600, triage);

    pass(10, 1, triage.sees());

    assertThat(kinds()).containsExactly(RAISED, OVER);
  }

  @Test
  void aReminderThatWaitedBehindASlowSendHasTheCountOfItsTurn() {
    CountDownLatch slow = new CountDownLatch(1);
    Alerts.Sender sender =
        (destination, alert) -> {
          if (alert.reason().equals("circuit-open")) {
            slow.await();
          } else {
            heard.add(alert);
          }
        };
    Instance triage = new Instance(0, sender, HOOK).sees(letters(5, 0));
    pass(1, 1, triage);
    triage.sees(letters(5, 0), CIRCUIT).alerts.poll();
    now += 3_600_000;
    triage.alerts.poll();
    triage.sees(letters(2, 0), CIRCUIT).alerts.poll();
    slow.countDown();

    pass(2, 1, triage);

    assertThat(heard).extracting(Alert::count).containsExactly(5L, 2L);
  }

  @Test
  void aNamedWaitHoldsBackEveryAlertOfThatDestinationAndNoOther() {
    long start = now;
    List<Long> tries = new CopyOnWriteArrayList<>();
    Alerts.Sender sender =
        (destination, alert) -> {
          if (!destination.uri().equals(HOOK)) {
            heard.add(alert);
          } else if (tries.add((now - start) / 1_000) && tries.size() == 1) {
            throw new AlertRefused(429, "", Duration.ofSeconds(30));
          }
        };
    Instance triage = new Instance(0, sender, HOOK, "log:other").sees(CIRCUIT, letters(1, 0));
    pass(1, 1, triage);
    assertThat(heard).hasSize(2);
    assertThat(triage.alerts.failures()).singleElement().asString().endsWith("it answered 429");

    pass(8, 5, triage);

    assertThat(tries).containsExactly(1L, 31L, 31L);
    assertThat(heard).hasSize(2);
    assertThat(triage.alerts.failures()).isEmpty();
  }

  @Test
  void manyAlertsPassALimitOfOneASecondAtThatRate() {
    AtomicLong lastTaken = new AtomicLong();
    Alerts.Sender sender =
        (destination, alert) -> {
          if (lastTaken.getAndSet(now) == now) {
            throw new AlertRefused(429, "", null);
          }
          heard.add(alert);
        };
    AlertCondition[] many = new AlertCondition[10];
    Arrays.setAll(many, i -> new AlertCondition("orders", "", "rejected", 400 + i, 1, "", 0));

    pass(10, 1, new Instance(0, sender, HOOK).sees(many));

    assertThat(heard).extracting(Alert::status).hasSize(10).doesNotHaveDuplicates();
  }

  @Test
  void aCauseThatReturnsDuringAnotherInstancesNoticeIsRaisedAfterThatNotice() {
    CountDownLatch answer = new CountDownLatch(1);
    Alerts.Sender slow =
        (destination, alert) -> {
          answer.await();
          heard.add(alert);
        };
    Instance first = new Instance(0, slow, HOOK);
    Instance second = new Instance().sees(letters(1, 0));
    pass(1, 1, second);
    first.alerts.poll();
    now += 6_000;
    first.alerts.poll();

    pass(3, 1, second.sees(letters(1, now)));
    answer.countDown();
    first.alerts.awaitSends(Duration.ofSeconds(30));
    pass(3, 5, second);

    assertThat(kinds()).containsExactly(RAISED, OVER, RAISED);
  }

  @Test
  void aDestinationThatHangsHoldsUpNoOther() {
    CountDownLatch end = new CountDownLatch(1);
    Alerts.Sender sender =
        (destination, alert) -> {
          if (destination.uri().equals(HOOK)) {
            end.await();
          } else {
            heard.add(alert);
          }
        };
    Instance triage = new Instance(0, sender, HOOK, "log:other").sees(CIRCUIT, letters(1, 0));
    try (Alerts alerts = triage.alerts) {
      alerts.start();
      await().until(() -> heard.size() == 2);
      end.countDown();
    }
  }

  @Test
  void credentialsAndControlCharactersReachNeitherPeopleNorTheLedger() {
    secrets.add("s3cr3t-token");
    AlertCondition echo =
        new AlertCondition("orders", "", "rejected", 400, 1, "bad s3cr3t-token\n\u001b[2J\0", 0);
    pass(1, 1, new Instance().sees(echo));

    assertThat(heard.get(0).detail()).isEqualTo("bad *** \\u001b[2J\\u0000");
    assertThat(new AlertRows(ledger).all().toString())
        .contains("bad ***")
        .doesNotContain("s3cr3t", "very-secret-path");
  }
}
