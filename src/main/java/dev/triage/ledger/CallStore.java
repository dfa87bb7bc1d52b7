package dev.triage.ledger;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The record of calls that must not be made twice. Whoever holds a key's row may make its call. */
public interface CallStore {
  /**
   * One call.
   *
   * @param letterId the id of the message that made it
   * @param signature tells its step from another that an edit has given the same id
   * @param target a hash of what it writes to; empty if that is not known
   * @param fingerprint tells a copy of that message from another one with the same key
   * @param replays how often that message had been replayed
   * @param claim tells this attempt from any other
   * @param reply null until the call is known to have succeeded, and {@link #LARGE} if it is to be
   *     fetched by itself
   */
  record Row(
      String key,
      String letterId,
      String step,
      String signature,
      String target,
      String fingerprint,
      int replays,
      String claim,
      @Nullable String reply) {}

  /** A message can wait on its queue for long, and a kill can prevent {@link #settled}. */
  Duration KEPT_UNSETTLED = Duration.ofDays(90);

  Duration KEPT_ONCE_SETTLED = Duration.ofDays(1);

  /** Stands for a reply of over {@link #LARGE_FROM} characters. */
  String LARGE = "";

  int LARGE_FROM = 1_000_000;

  /** Writes the row unless its key has one. Returns the row that the key has afterwards. */
  Row claim(Row row);

  /**
   * The row that this one's key has. If it is another message's, it now stays for as long as a row
   * of this message would.
   */
  Optional<Row> relyOn(Row mine);

  Optional<Row> find(String key);

  /** A row's reply, however large. */
  String replyOf(Row row);

  /** Replaces these messages' large replies. */
  void dropLargeReplies(Collection<String> letterIds, String placeholder);

  void finish(Row row, String reply);

  /** Frees the key of a call that the partner did not act on. */
  void release(Row row);

  /** A message's rows and those that it has reused as a copy, without their replies. */
  List<Row> of(String letterId);

  /** How many of a message's calls are known to have succeeded. */
  long countFinished(String letterId);

  /** These messages have left their queue, so their rows have only a day to stay. */
  void settled(Collection<String> letterIds);

  /** Drops the rows whose time is up, except those that a dead letter or a copy needs. */
  void prune(long now);
}
