package dev.triage.deadletter.recovery;

import dev.triage.ledger.sql.DeadLetterQueues;
import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IndexMaintenanceTest {
  @Test
  void aRoundThatFailsUnexpectedlyIsFollowedByAnother(@TempDir Path folder) {
    try (Ledger ledger = Ledger.open(Ledger.urlIn(folder), Clock.system())) {
      DeadLetterQueues queues = new DeadLetterQueues(ledger);
      // With no markers to sweep, each round ends in a NullPointerException.
      try (IndexMaintenance maintenance =
          new IndexMaintenance(ledger.deadLetters(), queues, null, null, Clock.system())) {
        for (String queue : new String[] {"DLQ.a", "DLQ.b"}) {
          queues.add(queue, false);
          maintenance.watch(queue);
          queues.clear(queues.doubts(queue));
          maintenance.wake();
          Rig.until("a look at " + queue, maintenance::awaitFirstSyncs);
        }
      }
    }
  }
}
