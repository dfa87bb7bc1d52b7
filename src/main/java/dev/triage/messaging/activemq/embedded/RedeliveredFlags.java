package dev.triage.messaging.activemq.embedded;

import java.io.IOException;
import java.util.List;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.BaseDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.protobuf.Buffer;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;
import org.apache.activemq.store.kahadb.data.KahaAddMessageCommand;
import org.apache.activemq.store.kahadb.data.KahaDestination;
import org.apache.activemq.store.kahadb.data.KahaUpdateMessageCommand;
import org.apache.activemq.util.ByteSequence;

/**
 * Stores messages again as redelivered, before their first delivery. It writes what the policy
 * {@code persistJMSRedelivered} would, but syncs the disk once for a group, and not for each.
 */
record RedeliveredFlags(BrokerService broker) {
  static boolean isNeededBy(Message message) {
    return message.isPersistent()
        && !message.isRedelivered()
        && message.getRegionDestination() instanceof BaseDestination destination
        && destination.getActiveMQDestination().isQueue()
        && destination.getMessageStore() != null;
  }

  /** The journal is written in order, so all are on disk once the last is. */
  void store(List<Message> messages) throws IOException {
    var journal = ((KahaDBPersistenceAdapter) broker.getPersistenceAdapter()).getStore();
    OpenWireFormat format = new OpenWireFormat(broker.getStoreOpenWireVersion());
    for (Message message : messages.subList(0, messages.size() - 1)) {
      // With a callback the journal syncs the write, in whichever file it lands, but nobody waits.
      journal.store(updateOf(message, format), () -> {});
    }
    Message last = messages.get(messages.size() - 1);
    queueOf(last).getMessageStore().updateMessage(flagged(last));
  }

  private static KahaUpdateMessageCommand updateOf(Message message, OpenWireFormat format)
      throws IOException {
    ByteSequence bytes = format.marshal(flagged(message));
    return new KahaUpdateMessageCommand()
        .setMessage(
            new KahaAddMessageCommand()
                .setDestination(
                    new KahaDestination()
                        .setType(KahaDestination.DestinationType.QUEUE)
                        .setName(queueOf(message).getActiveMQDestination().getPhysicalName()))
                .setMessageId(message.getMessageId().toProducerKey())
                .setPriority(message.getPriority())
                .setPrioritySupported(false)
                .setMessage(new Buffer(bytes.getData(), bytes.getOffset(), bytes.getLength())));
  }

  private static BaseDestination queueOf(Message message) {
    return (BaseDestination) message.getRegionDestination();
  }

  private static Message flagged(Message message) {
    Message copy = message.copy();
    copy.setRedeliveryCounter(1);
    return copy;
  }
}
