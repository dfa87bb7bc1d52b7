package dev.triage.ledger;

import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;

/** The failed attempts of messages that are still on their queues. */
public interface AttemptStore {
  void save(String queue, String messageId, String step, String progress);

  /** A message's progress, by step. */
  Map<String, String> of(String queue, String messageId);

  /** Streams the JMSMessageIDs that have attempts. */
  void forEachMessageOn(String queue, Consumer<String> action);

  void forget(String queue, Collection<String> messageIds);

  /** Drops what a kill left behind, or what belongs to messages that someone else removed. */
  void prune(long untouchedSince);
}
