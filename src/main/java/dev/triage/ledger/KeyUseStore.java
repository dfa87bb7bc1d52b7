package dev.triage.ledger;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * When, and at which step, one queue's idempotency keys went to idempotent partners. {@link
 * CallStore} settles and prunes a message's uses with its calls. Times are milliseconds since 1970.
 */
public interface KeyUseStore {
  /**
   * One step's use of its key.
   *
   * @param usedAt the first attempt that the partner may have acted on; null if there was none
   * @param replays how often the message had been replayed at the latest attempt
   */
  record Use(String step, String signature, String partner, @Nullable Long usedAt, int replays) {}

  /** The uses of one message. */
  record Uses(String letterId, String messageId, List<Use> uses) {}

  /**
   * A time in which a feed called a partner, and whose uses may not all have been saved. It is
   * removed once they are, so one that stays was cut short by a kill or a lost connection.
   *
   * @param steps the feed's steps at that time, as JSON
   */
  record Window(String id, String partner, long since, long until, String steps) {}

  void save(Collection<Uses> messages);

  List<Use> of(String letterId);

  /** The JMSMessageIDs of the messages that have uses and are not known to be settled. */
  Set<String> unsettledMessages();

  void save(Window window);

  void removeWindow(String id);

  List<Window> windowsAfter(long time);
}
