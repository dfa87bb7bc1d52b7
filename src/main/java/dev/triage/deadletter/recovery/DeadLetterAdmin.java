package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.QueueClient;
import dev.triage.util.Clock;

/** Builds what operators use to browse, replay and discard dead letters, and owns its threads. */
public record DeadLetterAdmin(
    Catalogue catalogue,
    DeadLetterReader reader,
    Recovery recovery,
    Jobs jobs,
    DeadLetterCounts counts,
    IndexMaintenance maintenance)
    implements DeadLetterWriter.Listener, AutoCloseable {
  public static DeadLetterAdmin of(
      QueueClient client, Ledger ledger, Secrets secrets, Clock clock) {
    var counts = new DeadLetterCounts(ledger.deadLetterSearch(), clock);
    var scans = new DeadLetterScans(client, ledger, secrets, counts::changed);
    var markers = new HoldMarkers(client, ledger.deadLetters(), secrets, clock);
    var maintenance =
        new IndexMaintenance(
            ledger.deadLetters(), ledger.deadLetterQueues(), scans, markers, clock);
    var catalogue = new Catalogue(ledger, maintenance);
    var reader = new DeadLetterReader(catalogue, ledger, scans, secrets, clock);
    var jobs = new Jobs(ledger, secrets, clock);
    var recovery = new Recovery(catalogue, scans, markers, jobs, ledger, secrets);
    return new DeadLetterAdmin(catalogue, reader, recovery, jobs, counts, maintenance);
  }

  @Override
  public void watch(String deadLetterQueue) {
    maintenance.watch(deadLetterQueue);
  }

  @Override
  public void changed(boolean mayHaveDuplicate) {
    if (mayHaveDuplicate) {
      maintenance.wake();
    }
    counts.changed();
  }

  @Override
  public boolean rebuildHolds(String queue, String deadLetterQueue) throws BrokerException {
    return maintenance.rebuildHolds(queue, deadLetterQueue);
  }

  @Override
  public void holdsEnded(String queue) {
    maintenance.holdsEnded(queue);
  }

  @Override
  public void close() {
    jobs.close();
    maintenance.close();
  }
}
