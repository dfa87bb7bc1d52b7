package dev.triage.messaging.activemq.embedded;

import dev.triage.messaging.client.IdSelector;
import dev.triage.messaging.client.JmsQueueClient;
import dev.triage.util.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.store.MessageRecoveryContext;
import org.apache.activemq.store.MessageRecoveryListener;
import org.apache.commons.lang3.reflect.MethodUtils;

/**
 * Lets a scan's {@link IdSelector} reach any depth of a queue, where ActiveMQ tries a selector only
 * on the first few hundred messages. It reads the store and has the queue load what it finds. The
 * dispatch and the acknowledgement are ActiveMQ's own. It may find only some.
 */
final class LookUpFilter extends BrokerFilter {
  /** The store is locked while one batch is read. */
  private static final int BATCH_BYTES = 1 << 20;

  private static final int MOST_FOUND_BYTES = 16 << 20;
  private static final int MOST_MEMORY_PERCENT = 90;

  /** Well within the time that a client waits for an answer. */
  private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(20);

  private final Clock clock;

  LookUpFilter(Broker next, Clock clock) {
    super(next);
    this.clock = clock;
  }

  @Override
  public Subscription addConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
    if (info.getSelector() != null
        && String.valueOf(context.getClientId()).startsWith(JmsQueueClient.LEASE)) {
      List<String> found = new ArrayList<>();
      for (Destination destination : getDestinations(info.getDestination())) {
        if (destination instanceof Queue queue
            && queue.getMessages() instanceof LookUpCursor cursor
            && !queue.getMemoryUsage().isFull(MOST_MEMORY_PERCENT)) {
          List<Message> messages = search(queue, IdSelector.idsIn(info.getSelector()));
          messages.forEach(message -> found.add(message.getMessageId().toString()));
          load(queue, cursor, messages);
        }
      }
      // A selector on a property makes ActiveMQ drop a message whose properties it cannot read.
      info.setSelector(found.isEmpty() ? "FALSE" : IdSelector.of("JMSMessageID", found));
    }
    return super.addConsumer(context, info);
  }

  private List<Message> search(Queue queue, Set<String> ids) throws Exception {
    Search search = new Search(ids);
    long began = clock.nanos();
    do {
      search.batchBytes = 0;
      queue
          .getMessageStore()
          .recoverMessages(
              new MessageRecoveryContext.Builder()
                  .offset(search.place + 1)
                  .maxMessageCountReturned(Integer.MAX_VALUE)
                  .messageRecoveryListener(search)
                  .build());
    } while (search.batchBytes > 0 && search.hasSpace() && clock.nanos() - began < LONGEST_NANOS);
    return search.found;
  }

  private static void load(Queue queue, LookUpCursor cursor, List<Message> messages)
      throws ReflectiveOperationException {
    int count = 0;
    for (Message message : messages) {
      count += cursor.bringForward(message) ? 1 : 0;
    }
    // A queue that has a page of messages waiting loads no more by itself. Each public way to
    // force it would keep another whole page in memory.
    MethodUtils.invokeMethod(queue, true, "pageInMessages", true, count);
  }

  private static final class Search implements MessageRecoveryListener {
    private final Set<String> wanted;
    private final List<Message> found = new ArrayList<>();
    private long foundBytes;
    private long batchBytes;
    private long place = -1;

    Search(Set<String> wanted) {
      this.wanted = wanted;
    }

    @Override
    public boolean recoverMessage(Message message) {
      place = LookUpCursor.placeOf(message);
      batchBytes += message.getSize();
      if (wanted.remove(idOf(message))) {
        found.add(message);
        foundBytes += message.getSize();
      }
      return true;
    }

    private static String idOf(Message message) {
      try {
        return String.valueOf(message.getProperty(IdSelector.PROPERTY));
      } catch (IOException | RuntimeException unreadable) {
        return "";
      }
    }

    @Override
    public boolean hasSpace() {
      return !wanted.isEmpty() && foundBytes < MOST_FOUND_BYTES;
    }

    @Override
    public boolean canRecoveryNextMessage() {
      return hasSpace() && batchBytes < BATCH_BYTES;
    }

    @Override
    public boolean recoverMessageReference(MessageId id) {
      return false;
    }

    @Override
    public boolean isDuplicate(MessageId id) {
      return false;
    }
  }
}
