package dev.triage.ledger;

import dev.triage.model.CallRecord;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The record of calls that must not be made twice. Whoever holds a key's row may make its call. */
public interface CallStore {
  /** A message can wait on its queue for long, and a kill can prevent {@link #settled}. */
  Duration KEPT_UNSETTLED = Duration.ofDays(90);

  Duration KEPT_ONCE_SETTLED = Duration.ofDays(1);

  /** A reply of more characters is read as {@link CallRecord#LARGE}. */
  int LARGE_FROM = 1_000_000;

  /** Writes the row unless its key has one. Returns the row that the key has afterwards. */
  CallRecord claim(CallRecord row);

  /**
   * The row that this one's key has. If it is another message's, it now stays for as long as a row
   * of this message would.
   */
  Optional<CallRecord> relyOn(CallRecord mine);

  Optional<CallRecord> find(String key);

  /** A row's reply, however large. */
  String replyOf(CallRecord row);

  /** Replaces these messages' large replies. */
  void dropLargeReplies(Collection<String> letterIds, String placeholder);

  void finish(CallRecord row, String reply);

  /** Frees the key of a call that the partner did not act on. */
  void release(CallRecord row);

  /** A message's rows and those that it has reused as a copy, without their replies. */
  List<CallRecord> of(String letterId);

  /** How many of a message's calls are known to have succeeded. */
  long countFinished(String letterId);

  /** These messages have left their queue, so their rows have only a day to stay. */
  void settled(Collection<String> letterIds);

  /** Drops the rows whose time is up, except those that a dead letter or a copy needs. */
  void prune(long now);

  /**
   * The ids of a queue's messages that are not known to be settled and have begun a call: they have
   * a record, rely on one, have used a key, or are {@link #inherit inherited}. A record does not
   * name its queue, so messages of other queues are among them.
   *
   * <p>A message that has been a dead letter is never known to be settled. Its replays share its id
   * and its rows, so {@link #settled} for one delivery says nothing of the others.
   */
  List<String> messagesWithCalls(String queue, int limit);

  /** Notes messages that began calls under an earlier ledger, for {@link #KEPT_UNSETTLED}. */
  void inherit(String queue, List<String> letterIds);

  void forEachInherited(String queue, Consumer<String> action);
}
