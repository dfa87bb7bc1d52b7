package dev.triage.ledger;

import dev.triage.model.KeyUses.Use;
import dev.triage.model.KeyUses.Window;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * When, and at which step, one queue's idempotency keys went to idempotent partners. {@link
 * CallStore} settles and prunes a message's uses with its calls. Times are milliseconds since 1970.
 */
public interface KeyUseStore {
  /** The uses of one message. */
  record Uses(String letterId, String messageId, List<Use> uses) {}

  void save(Collection<Uses> messages);

  List<Use> of(String letterId);

  /** The JMSMessageIDs of the messages that have uses and are not known to be settled. */
  Set<String> unsettledMessages();

  void save(Window window);

  void removeWindow(String id);

  List<Window> windowsAfter(long time);
}
