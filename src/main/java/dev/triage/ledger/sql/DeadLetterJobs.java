package dev.triage.ledger.sql;

import java.util.List;

/** The progress of the latest replays, discards and syncs of all instances. */
public record DeadLetterJobs(Transactions ledger) {
  /** A job as it was last saved, at a time in milliseconds since 1970. */
  public record Saved(long savedAt, boolean ended, String progress) {}

  public static final int KEPT = 50;

  /** Also forgets the oldest jobs that were last saved over a minute ago. */
  public void add(String id, String progress) {
    long now = ledger.now();
    ledger.housekeep(
        db -> {
          db.execute("INSERT INTO letter_jobs VALUES (?, ?, ?, 0, 0, ?)", id, now, now, progress);
          return db.execute(
              "DELETE FROM letter_jobs WHERE saved_at < ? AND id NOT IN"
                  + " (SELECT id FROM letter_jobs ORDER BY started_at DESC LIMIT ?)",
              now - 60_000,
              KEPT);
        });
  }

  /** Has no effect on a job that has ended. */
  public void save(String id, String progress, boolean ended) {
    String sql =
        "UPDATE letter_jobs SET progress = ?, ended = ?, saved_at = ? WHERE id = ? AND ended = 0";
    ledger.housekeep(db -> db.execute(sql, progress, ended ? 1 : 0, ledger.now(), id));
  }

  /** Asks the instance that runs the job to cancel it. */
  public void cancel(String id) {
    ledger.housekeep(db -> db.execute("UPDATE letter_jobs SET cancelled = 1 WHERE id = ?", id));
  }

  public boolean isCancelled(String id) {
    String sql = "SELECT id FROM letter_jobs WHERE id = ? AND cancelled = 1";
    return ledger.find(String.class, sql, id).isPresent();
  }

  public List<Saved> all() {
    return ledger.list(Saved.class, "SELECT saved_at, ended, progress FROM letter_jobs");
  }
}
