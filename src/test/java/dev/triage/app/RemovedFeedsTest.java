package dev.triage.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.alert.AlertCondition;
import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.ServedQueues;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.Consumers.Backlog;
import dev.triage.testing.SuppliedClock;
import dev.triage.util.Clock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RemovedFeedsTest {
  private long millis;
  private final Clock clock = new SuppliedClock(() -> millis);
  private final List<String> lookedAt = new ArrayList<>();
  private Set<String> present = Set.of("kept", "removed");

  /** Null while the broker is away. */
  private Backlog backlog = Backlog.UNREAD;

  @TempDir Path folder;
  @AutoClose private Ledger ledger;
  private RemovedFeeds feeds;

  @BeforeEach
  void removeAFeedBetweenTwoStarts() {
    ledger = Ledger.open(Ledger.urlIn(folder), clock);
    start();
    feeds.tick();
    present = Set.of("kept");
    start();
  }

  private void start() {
    feeds =
        new RemovedFeeds(
            new ServedQueues(ledger), () -> present, this::backlogOf, queue -> false, clock);
  }

  private Backlog backlogOf(String queue) throws BrokerException {
    lookedAt.add(queue);
    if (backlog == null) {
      throw new BrokerException("away");
    }
    return backlog;
  }

  private List<String> alertsAfter(int seconds) {
    for (int i = 0; i < seconds; i++, millis += 1_000) {
      feeds.tick();
    }
    return feeds.conditions().stream().map(AlertCondition::feed).toList();
  }

  @Test
  void itLooksAtOnceAndThenOnceAMinute() {
    assertThat(alertsAfter(1)).containsExactly("removed");
    assertThat(alertsAfter(120)).containsExactly("removed");
    lookedAt.clear();
    alertsAfter(600);
    assertThat(lookedAt).hasSize(10).containsOnly("removed");
  }

  @Test
  void anEmptyIndexIsNeverLookedAtAgain() {
    backlog = Backlog.NONE;
    assertThat(alertsAfter(120)).isEmpty();
    start();
    assertThat(alertsAfter(120)).isEmpty();
    assertThat(lookedAt).containsExactly("removed");
  }

  @Test
  void aQueueThatAnotherInstanceReadsRaisesNoAlertUntilThatOneGoes() {
    backlog = Backlog.LEASED;
    assertThat(alertsAfter(120)).isEmpty();
    backlog = Backlog.UNREAD;
    assertThat(alertsAfter(60)).containsExactly("removed");
  }

  @Test
  void theAlertOutlastsAnOutageOfTheBroker() {
    alertsAfter(1);
    backlog = null;
    assertThat(alertsAfter(120)).containsExactly("removed");
  }
}
