package dev.triage.ledger.sql;

import java.util.List;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/**
 * The dead-letter queues. A <em>doubt</em> is a note that a queue may differ from the index, and it
 * stays until a scan of the whole queue clears it.
 */
public record DeadLetterQueues(Transactions ledger) {
  /** Begins the token of a doubt that the index knows all the queue's dead letters. */
  private static final String UNREAD = "unread:";

  /** Unless it is known to be empty, a queue that is new to this ledger starts in doubt. */
  public void add(String queue, boolean empty) {
    ledger.write(
        db -> {
          int added =
              db.execute(
                  "INSERT INTO letter_queues (queue) VALUES (?) ON CONFLICT DO NOTHING", queue);
          if (added > 0 && !empty) {
            doubt(db, queue, UNREAD);
          }
        });
  }

  public List<String> all() {
    return ledger.list(String.class, "SELECT queue FROM letter_queues ORDER BY queue");
  }

  public List<String> inDoubt() {
    return ledger.list(String.class, "SELECT DISTINCT queue FROM letter_doubts ORDER BY queue");
  }

  public List<String> doubts(String queue) {
    return ledger.list(String.class, "SELECT token FROM letter_doubts WHERE queue = ?", queue);
  }

  /** Returns the token that clears this doubt. */
  public String doubt(String queue) {
    return ledger.compute(db -> doubt(db, queue));
  }

  /** Another ledger may have written to the queue. */
  void markUnread(String queue) {
    ledger.write(db -> doubt(db, queue, UNREAD));
  }

  /** Whether the queue may have dead letters that this ledger has never heard of. */
  public boolean isUnread(String queue) {
    return doubts(queue).stream().anyMatch(token -> token.startsWith(UNREAD));
  }

  static String doubt(Handle db, String queue) {
    return doubt(db, queue, "");
  }

  private static String doubt(Handle db, String queue, String kind) {
    String token = kind + UUID.randomUUID();
    db.execute("INSERT INTO letter_doubts (token, queue) VALUES (?, ?)", token, queue);
    return token;
  }

  public void clear(List<String> tokens) {
    String sql = "DELETE FROM letter_doubts WHERE token = ?";
    ledger.write(db -> tokens.forEach(token -> db.execute(sql, token)));
  }

  /** Asks the scan that has the queue, in any instance, to give it up. */
  public void request(String queue) {
    String sql = "UPDATE letter_queues SET requests = requests + 1 WHERE queue = ?";
    ledger.housekeep(db -> db.execute(sql, queue));
  }

  /** A count that grows with each {@link #request}. */
  public long requests(String queue) {
    String sql = "SELECT requests FROM letter_queues WHERE queue = ?";
    return ledger.find(Long.class, sql, queue).orElse(0L);
  }
}
