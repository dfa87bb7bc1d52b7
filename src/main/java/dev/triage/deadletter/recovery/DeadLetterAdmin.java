package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.DeadLetterWriter;
import dev.triage.ledger.sql.DeadLetterQueues;
import dev.triage.ledger.sql.DeadLetterSearch;
import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.messaging.QueueClient;
import dev.triage.util.Clock;

/** Builds what operators use to browse, replay and discard dead letters, and owns its threads. */
public final class DeadLetterAdmin implements DeadLetterWriter.Listener, AutoCloseable {
  private final DeadLetterCounts counts;
  private final IndexMaintenance maintenance;
  private final Catalogue catalogue;
  private final DeadLetterReader reader;
  private final Jobs jobs;
  private final Recovery recovery;

  public DeadLetterAdmin(QueueClient client, Ledger ledger, Secrets secrets, Clock clock) {
    counts = new DeadLetterCounts(new DeadLetterSearch(ledger), clock);
    DeadLetterScans scans = new DeadLetterScans(client, ledger, secrets, counts::changed);
    maintenance =
        new IndexMaintenance(
            new SqlDeadLetterIndex(ledger), new DeadLetterQueues(ledger), scans, clock);
    catalogue = new Catalogue(ledger, maintenance);
    reader = new DeadLetterReader(catalogue, ledger, scans, secrets, clock);
    jobs = new Jobs(secrets, clock);
    recovery = new Recovery(catalogue, scans, jobs, ledger, secrets);
  }

  public Catalogue catalogue() {
    return catalogue;
  }

  public DeadLetterReader reader() {
    return reader;
  }

  public Recovery recovery() {
    return recovery;
  }

  public Jobs jobs() {
    return jobs;
  }

  public DeadLetterCounts counts() {
    return counts;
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
  public void close() {
    jobs.close();
    maintenance.close();
  }
}
