package dev.triage.ledger;

import dev.triage.model.KeyUses.Use;
import dev.triage.model.KeyUses.Window;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

/**
 * When, and at which step, one queue's idempotency keys went to idempotent partners. {@link
 * CallStore} settles and prunes a message's uses with its calls. Times are milliseconds since 1970.
 */
public interface KeyUseStore {
  /** The uses of one message. */
  record Uses(String letterId, String messageId, List<Use> uses) {}

  void save(Collection<Uses> messages);

  List<Use> of(String letterId);

  /** Streams the JMSMessageIDs of the messages that have uses and are not known to be settled. */
  void forEachUnsettledMessage(Consumer<String> action);

  void save(Window window);

  void removeWindow(String id);

  List<Window> windowsAfter(long time);
}
