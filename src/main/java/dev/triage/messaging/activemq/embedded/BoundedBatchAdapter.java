package dev.triage.messaging.activemq.embedded;

import java.io.IOException;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.store.MessageRecoveryListener;
import org.apache.activemq.store.MessageStore;
import org.apache.activemq.store.ProxyMessageStore;
import org.apache.activemq.store.ProxyTopicMessageStore;
import org.apache.activemq.store.TopicMessageStore;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;
import org.apache.commons.lang3.function.FailableRunnable;

/**
 * KahaDB, with a limit in bytes on the batch that a queue reads from disk. ActiveMQ checks a
 * queue's memory limit only between batches, so 200 large messages would take all of its memory.
 * After a {@link HeapFailure} it reads no more batches.
 */
final class BoundedBatchAdapter extends KahaDBPersistenceAdapter {
  private static final int BATCH_BYTES = 4 << 20;

  private final HeapFailure heap;

  BoundedBatchAdapter(HeapFailure heap) {
    this.heap = heap;
  }

  @Override
  public MessageStore createQueueMessageStore(ActiveMQQueue queue) throws IOException {
    return new ProxyMessageStore(super.createQueueMessageStore(queue)) {
      @Override
      public void recoverNextMessages(int most, MessageRecoveryListener cursor) throws Exception {
        readUnlessFailed(() -> super.recoverNextMessages(most, new Batch(cursor)));
      }
    };
  }

  @Override
  public TopicMessageStore createTopicMessageStore(ActiveMQTopic topic) throws IOException {
    return new ProxyTopicMessageStore(super.createTopicMessageStore(topic)) {
      @Override
      public void recoverNextMessages(
          String client, String subscription, int most, MessageRecoveryListener cursor)
          throws Exception {
        readUnlessFailed(() -> super.recoverNextMessages(client, subscription, most, cursor));
      }
    };
  }

  private void readUnlessFailed(FailableRunnable<Exception> read) throws Exception {
    try {
      if (!heap.hasHappened()) {
        read.run();
      }
    } catch (OutOfMemoryError e) {
      heap.report();
      throw e;
    }
  }

  private static final class Batch implements MessageRecoveryListener {
    private final MessageRecoveryListener cursor;
    private long bytes;

    Batch(MessageRecoveryListener cursor) {
      this.cursor = cursor;
    }

    @Override
    public boolean recoverMessage(Message message) throws Exception {
      bytes += message.getSize();
      return cursor.recoverMessage(message);
    }

    @Override
    public boolean canRecoveryNextMessage() {
      return bytes < BATCH_BYTES && cursor.canRecoveryNextMessage();
    }

    @Override
    public boolean recoverMessageReference(MessageId id) throws Exception {
      return cursor.recoverMessageReference(id);
    }

    @Override
    public boolean hasSpace() {
      return cursor.hasSpace();
    }

    @Override
    public boolean isDuplicate(MessageId id) {
      return cursor.isDuplicate(id);
    }
  }
}
