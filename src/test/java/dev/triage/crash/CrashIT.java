package dev.triage.crash;

import static dev.triage.crash.Scenario.BrokerKind.DEBIAN;
import static dev.triage.crash.Scenario.BrokerKind.DEFAULT;
import static dev.triage.crash.Scenario.BrokerKind.EMBEDDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.crash.History.Sent;
import dev.triage.crash.Scenario.BrokerKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Seeded runs, each judged by all the checkers. {@code -Dseed=N} plays them all differently. */
class CrashIT {
  private static final long SEED = Long.getLong("seed", 1);

  @Test
  void oneInstanceMeetsEachQuickFault() throws Exception {
    List<Fault> faults = new ArrayList<>(Scenario.possible(DEFAULT, 1));
    faults.removeAll(
        List.of(
            Fault.QUICK_KILLS,
            Fault.LONG_FREEZE,
            Fault.QUEUE_WITHHELD,
            Fault.KILL_WHILE_PAUSED,
            Fault.KILL_IN_REPLAY,
            Fault.KILL_AND_LEDGER_DELETED,
            Fault.EDIT,
            Fault.BROKEN_EDIT));
    play(SEED, DEFAULT, 1, faults);
  }

  @ParameterizedTest
  @Tag("system")
  @EnumSource(names = {"EMBEDDED", "DEFAULT"})
  void thousandsOfKeysKeepTheirOrderThroughThreeQuickKills(BrokerKind broker) throws Exception {
    History history =
        CrashRun.play(new Scenario(SEED + 1, broker, 1, 10_000, 4000, List.of(Fault.QUICK_KILLS)));

    assertThat(history.sent().stream().map(Sent::key).distinct().count()).isGreaterThan(2000);
  }

  @Test
  @Tag("system")
  void twentyEditsUnderLoadLoseAndReorderNothing() throws Exception {
    List<Fault> edits =
        Scenario.shuffled(SEED, List.of(Fault.EDIT, Fault.EDIT, Fault.EDIT, Fault.BROKEN_EDIT), 20);
    play(SEED + 2, EMBEDDED, 1, edits);
  }

  @Test
  @Tag("system")
  void debiansBrokerMeetsEveryFault() throws Exception {
    play(SEED + 3, DEBIAN, 1, Scenario.possible(DEBIAN, 1));
  }

  @Test
  @Tag("system")
  void artemisMeetsTheFaultsOfProcessesAndBrokers() throws Exception {
    List<Fault> faults =
        List.of(
            Fault.KILL,
            Fault.QUICK_KILLS,
            Fault.TERMINATE,
            Fault.LONG_FREEZE,
            Fault.BROKER_KILL,
            Fault.BROKER_CUT,
            Fault.PARTNER_DOWN,
            Fault.KILL_IN_REPLAY,
            Fault.KILL_AND_LEDGER_DELETED);
    play(SEED + 5, BrokerKind.ARTEMIS, 1, faults);
  }

  @Test
  @Tag("system")
  void ofThreeInstancesOneIsKilledAndOneFrozenAmongOtherFaults() throws Exception {
    List<Fault> faults = new ArrayList<>(Scenario.possible(DEFAULT, 3));
    faults.removeAll(List.of(Fault.QUICK_KILLS, Fault.LONG_FREEZE));
    play(SEED + 4, DEFAULT, 3, faults);
  }

  @Test
  @Tag("system")
  void feedsFromTopicsMeetKillsAndATakeover() throws Exception {
    List<Fault> faults =
        List.of(Fault.KILL, Fault.BROKER_KILL, Fault.KILL_IN_REPLAY, Fault.BROKER_CUT, Fault.KILL);
    CrashRun.play(new Scenario(SEED + 7, DEBIAN, 2, 4000, 1000, faults, Set.of(Feature.TOPICS)));
  }

  private static void play(long seed, BrokerKind broker, int instances, List<Fault> faults)
      throws Exception {
    List<Fault> order = Scenario.shuffled(seed, faults, faults.size());
    CrashRun.play(new Scenario(seed, broker, instances, 10_000, 2000, order));
  }
}
