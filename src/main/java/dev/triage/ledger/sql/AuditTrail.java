package dev.triage.ledger.sql;

import dev.triage.ledger.Audit;
import dev.triage.ledger.LedgerException;
import dev.triage.model.MessageKeys;
import dev.triage.util.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Who did what, and what came of it. No write throws, since an error would deny an action that has
 * happened: one that fails waits in memory for {@link #flush}, so each must be safe to repeat.
 */
public final class AuditTrail implements Audit {
  /** What came of an action. The names are stored. */
  public enum Outcome {
    /** It is under way, or its instance was killed meanwhile. */
    STARTED,
    DONE,
    /** Only a part of what was asked for happened. */
    INCOMPLETE,
    NOT_DONE,
    UNKNOWN;

    public static Outcome named(String name) {
      return Stream.of(values())
          .filter(outcome -> outcome.toString().equals(name))
          .findAny()
          .orElseThrow(
              () ->
                  new IllegalArgumentException(
                      "'%s' is not an outcome. They are %s.".formatted(name, List.of(values()))));
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * One action, at a time in milliseconds since 1970.
   *
   * @param key the order key of its messages, if they have exactly one
   * @param keyCount how many order keys they have
   * @param result the outcome in words, if there is more to say
   */
  public record Entry(
      long at,
      String who,
      String verifiedBy,
      String token,
      String action,
      String subject,
      @Nullable String key,
      long keyCount,
      String outcome,
      String result,
      String note) {}

  /** A message that an action is about. What it lacks is empty. */
  public record Message(String id, String key, String correlationId) {}

  /**
   * Null and 0 are no condition.
   *
   * @param search a message's whole id, key or correlation id, or a part of an entry's text
   * @param redacted for a caller who may not learn what bodies and replies say
   */
  public record Filter(
      @Nullable String key,
      @Nullable String who,
      @Nullable String action,
      @Nullable Outcome outcome,
      long since,
      long until,
      @Nullable String search,
      boolean redacted) {}

  private static final Logger LOG = LoggerFactory.getLogger(AuditTrail.class);
  private static final int MOST_UNSAVED = 10_000;

  /** PostgreSQL cannot index a text of any length. */
  private static final int LONGEST_KEY = 500;

  private final Transactions ledger;
  private final Queue<Consumer<Handle>> unsaved = new LinkedBlockingQueue<>(MOST_UNSAVED);
  private volatile boolean failing;

  AuditTrail(Transactions ledger) {
    this.ledger = ledger;
  }

  @Override
  public void add(Actor actor, String action, String subject) {
    add(actor, action, subject, Outcome.DONE, "");
  }

  /** Returns the entry's id. */
  public String add(Actor actor, String action, String subject, Outcome outcome, String result) {
    String id = UUID.randomUUID().toString();
    insert(id, actor, action, subject, outcome, result);
    return id;
  }

  /** Records an action that has yet to happen, under an id for {@link #end}. */
  public void begin(String id, Actor actor, String action, String subject) {
    insert(id, actor, action, subject, Outcome.STARTED, "");
  }

  private void insert(
      String id, Actor actor, String action, String subject, Outcome outcome, String result) {
    String sql =
        """
        INSERT INTO audit
          (id, at, turn, who, verified_by, token, note, action, subject, outcome, result)
        VALUES (:id, :at, (SELECT COUNT(*) FROM audit WHERE at = :at), :who, :verifiedBy, :token,
          :note, :action, :subject, :outcome, :result)
        ON CONFLICT DO NOTHING""";
    long at = ledger.now();
    write(
        db ->
            db.createUpdate(sql)
                .bindMethods(actor)
                .bind("id", id)
                .bind("at", at)
                .bind("action", action)
                .bind("subject", subject)
                .bind("outcome", outcome.toString())
                .bind("result", result)
                .execute());
    if (failing) {
      LOG.warn(
          "Not on the audit trail until the ledger is back: {} {} by {}, {}.",
          action,
          Text.oneLine(subject),
          Text.oneLine(actor.who()),
          outcome);
    }
  }

  /** Does nothing if no entry has the id. */
  public void end(String id, Outcome outcome, String result) {
    String sql = "UPDATE audit SET outcome = ?, result = ? WHERE id = ?";
    write(db -> db.execute(sql, outcome.toString(), result, id));
  }

  /** Has an entry found by this message's id, key and correlation id. */
  public void link(String id, Message message) {
    String sql = "INSERT INTO audit_messages VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
    String key = start(message.key());
    write(db -> db.execute(sql, id, message.id(), key, message.correlationId()));
    countKeys(id);
  }

  /** The same for dead letters, by their ids. */
  public void linkDeadLetters(String id, List<String> letters) {
    for (List<String> some : Transactions.chunks(letters)) {
      String sql =
          "INSERT INTO audit_messages SELECT ?, id, substr(order_key, 1, %d), correlation_id FROM letters WHERE %s ON CONFLICT DO NOTHING"
              .formatted(LONGEST_KEY, Transactions.in("id", some.size()));
      write(db -> db.execute(sql, Stream.concat(Stream.of(id), some.stream()).toArray()));
    }
    countKeys(id);
  }

  private void countKeys(String id) {
    String sql =
        """
        UPDATE audit SET (key_count, only_key) = (
          SELECT COUNT(DISTINCT order_key),
            CASE WHEN MIN(order_key) = MAX(order_key) THEN MIN(order_key) END
          FROM audit_messages WHERE entry = ? AND order_key NOT IN ('', ?))
        WHERE id = ?""";
    write(db -> db.execute(sql, id, MessageKeys.WHOLE_QUEUE, id));
  }

  /** As SQL's substr counts. */
  private static String start(String key) {
    int length = Math.min(LONGEST_KEY, key.codePointCount(0, key.length()));
    return key.substring(0, key.offsetByCodePoints(0, length));
  }

  private void write(Consumer<Handle> change) {
    if (!unsaved.offer(change)) {
      LOG.error("The audit trail has lost a record: too many wait for the ledger.");
    } else if (!failing) {
      flush();
    }
  }

  /** Makes the writes that wait, in their order, as far as the ledger allows. */
  public synchronized void flush() {
    try {
      while (!unsaved.isEmpty()) {
        ledger.write(unsaved.element());
        unsaved.remove();
      }
      failing = false;
    } catch (LedgerException e) {
      failing = true;
    }
  }

  /**
   * Deletes Triage's own old entries. It adds one at each rotation of a credential that is still
   * refused, so they could grow without anyone's doing. People's entries stay.
   */
  public void pruneAutomatic(long before) {
    String sql = "DELETE FROM audit WHERE at < ? AND verified_by = 'triage'";
    ledger.housekeep(db -> db.execute(sql, before));
  }

  /** Whether there is such an entry, and it has no result yet. */
  public boolean isStarted(String id) {
    String sql = "SELECT id FROM audit WHERE id = ? AND outcome = 'started'";
    return ledger.find(String.class, sql, id).isPresent();
  }

  /** Newest first. */
  public List<Entry> latest(int limit) {
    return find(new Filter(null, null, null, null, 0, 0, null, false), 0, limit);
  }

  /** Newest first. */
  public List<Entry> find(Filter filter, int offset, int limit) {
    // A selection of dead letters can quote a body or name a reply's hash, and a result an error.
    String subject =
        filter.redacted()
            ? hiddenAfter("--search ", hiddenAfter("--group ", "subject"))
            : "subject";
    String result =
        filter.redacted() ? "CASE result WHEN '' THEN '' ELSE '(hidden)' END" : "result";
    StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    List<Object> values = new ArrayList<>();
    BiConsumer<String, @Nullable Object> require =
        (condition, value) -> {
          if (value != null) {
            where.add(condition);
            values.addAll(Collections.nCopies(StringUtils.countMatches(condition, '?'), value));
          }
        };
    String linked = "id IN (SELECT entry FROM audit_messages WHERE ";
    require.accept(linked + "order_key = ?)", filter.key() == null ? null : start(filter.key()));
    require.accept("who = ?", filter.who());
    require.accept("action = ?", filter.action());
    require.accept("outcome = ?", Objects.toString(filter.outcome(), null));
    require.accept("at >= ?", filter.since() == 0 ? null : filter.since());
    require.accept("at <= ?", filter.until() == 0 ? null : filter.until());
    require.accept(
        "(%s? IN (message_id, order_key, correlation_id)) OR %s(lower(who || ' ' || action || ' ' || %s || ' ' || note), lower(?)) > 0)"
            .formatted(linked, position(), subject),
        filter.search());
    values.addAll(List.of(limit, offset));
    String sql =
        "SELECT at, who, verified_by, token, action, %s AS subject, only_key AS key, key_count, outcome, %s AS result, note FROM audit%s ORDER BY at DESC, turn DESC, id, subject LIMIT ? OFFSET ?"
            .formatted(subject, result, where);
    return ledger.list(Entry.class, sql, values.toArray());
  }

  /** SQL for a text without what follows an option in it. */
  private String hiddenAfter(String option, String text) {
    return "CASE %1$s WHEN 0 THEN %2$s ELSE substr(%2$s, 1, %1$s - 1) || '%3$s(hidden)' END"
        .formatted("%s(%s, '%s')".formatted(position(), text, option), text, option);
  }

  private String position() {
    return ledger.isShared() ? "strpos" : "instr";
  }
}
