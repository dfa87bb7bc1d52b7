package dev.triage.ledger;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The state of each dead letter, as far as delivery needs it. A message has one row, which
 * describes its first delivery or the last replay that ended. A change names the {@link Revision}
 * that it means, so that a late one cannot undo what happened since. Any method may throw
 * LedgerException.
 */
public interface DeadLetterIndex {
  enum State {
    /** Decided, and perhaps not yet on the dead-letter queue. */
    PENDING,
    /** On the dead-letter queue. */
    OPEN,
    /** Back on its source queue, and not yet settled. */
    REPLAYED,
    /**
     * Not found by the last scan. Another tool took it, or a replay was killed before saying so.
     */
    MISSING,
    DELIVERED,
    DISCARDED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Whether something newer of its key has been delivered. */
  enum Standing {
    LATEST,
    OVERTAKEN,
    /** There was a time when this ledger was not told of its key's deliveries. */
    UNSURE;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The key scheme of a feed that keeps no order. */
  String UNORDERED = "";

  /**
   * A dead letter as it is indexed.
   *
   * @param queue the dead-letter queue
   * @param holds the line that it holds, if any
   */
  record Row(
      String id,
      int replays,
      String queue,
      String source,
      String messageId,
      String place,
      @Nullable String keyHash,
      Standing standing,
      boolean outcomeUnknown,
      String feed,
      String partner,
      String bucket,
      String reason,
      int status,
      String cause,
      long deadAt,
      String details,
      Terms terms,
      @Nullable String holds) {}

  /**
   * What a dead letter is found by. What it lacks is empty.
   *
   * @param words in lower case, beginning with a line each for the id, correlation id and key
   * @param partial whether the words lack some of the body
   */
  record Terms(String key, String correlationId, String tenant, String words, boolean partial) {}

  /** A dead letter that the messages of a line wait behind, if they first stood after its place. */
  record Hold(String id, String line, String place, State state) {}

  /** Changes whenever a source queue's holds do. */
  record HoldsVersion(long count, long latestChange) {}

  /** A dead letter as it was after so many replays. */
  record Revision(String id, int replays) {}

  /**
   * How the message last ended, and the JMSMessageID that it then had on its source queue.
   *
   * @param blockedBy the earlier dead letter of its key, if that is why it returned untried
   */
  record Outcome(
      String id,
      State state,
      int replays,
      String messageId,
      Standing standing,
      String reason,
      @Nullable String blockedBy) {}

  /** A dead letter in any state, with {@link Row#details}. */
  record Stored(
      String id, State state, String queue, Standing standing, String cause, String details) {}

  @Nullable Outcome outcome(String id);

  @Nullable Stored stored(String id);

  /**
   * Records the decision to dead-letter, as {@link State#PENDING}. False if this revision, or a
   * later one, has a row already. A standing that is not {@link Standing#LATEST} stays through
   * later revisions.
   */
  boolean begin(Row row, @Nullable String blockedBy);

  /** It is on its queue. If it may be there twice, that is noted in the same commit. */
  void finish(Revision revision, String queue, boolean perhapsTwice);

  /**
   * A message was delivered: it overtakes the older dead letters of its key, and if it is a replay,
   * its row is closed. True if the key still has a dead letter that could be overtaken.
   */
  boolean delivered(
      @Nullable Revision replay, String messageId, @Nullable String keyHash, String place);

  /** The keys, on a source queue, whose next delivery may overtake a dead letter. */
  List<String> keysAtRisk(String source);

  /**
   * The id of a key's first dead letter that a delivery from this place would supersede. That
   * includes one that was replayed later than the dead letter of this place, and so is behind it on
   * the source queue. An unordered feed has none.
   */
  @Nullable String firstAtRiskBefore(String keyHash, String place);

  /** Messages of this source queue may have been delivered without this ledger being told. */
  void distrust(String source);

  /** The same for one key's dead letters that stood before a place, and are older than a time. */
  void distrust(String keyHash, String place, long deadBefore);

  /**
   * Records where a queue's keys come from. Deliveries under another scheme were noted under other
   * keys or not at all, so an ordered feed can no longer trust its dead letters' standings.
   */
  void adoptKeyScheme(String source, String scheme);

  /**
   * A hold ends when its dead letter is delivered, discarded or overtaken, or by {@link #endHolds}.
   */
  List<Hold> holds(String source);

  @Nullable Hold hold(String id);

  HoldsVersion holdsVersion(String source);

  /** These dead letters stay as they are, and hold nothing any more. */
  void endHolds(List<String> ids);

  /** The JMSMessageIDs, on a source queue, of the pending dead letters and the latest others. */
  Set<String> recent(String source, int latest);
}
