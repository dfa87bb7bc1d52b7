package dev.triage.deadletter.recovery;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.deadletter.recovery.Reconciler.Verdict;
import dev.triage.ledger.Letters;
import dev.triage.ledger.Letters.Life;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.messaging.activemq.QueueCursor;
import dev.triage.messaging.activemq.QueueCursor.Item;
import dev.triage.messaging.activemq.TransactedSender;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.command.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a dead-letter queue, which is the only way to reach into a deep one. The caller says
 * what becomes of each letter, and that happens in a transaction with its removal, so a letter is
 * always on exactly one queue. A <em>lap</em> ends when the first letter put back comes round.
 */
final class QueueScan implements AutoCloseable {
  /** A letter in hand. It stays on its queue unless it is given back to the pass. */
  record Letter(Life life, InboundMessage message, Item item) {
    Envelope envelope() {
      return Objects.requireNonNull(Envelope.read(MessageProperties.of(message)));
    }
  }

  /** Has letters in hand, and must put some back whenever the queue stalls. */
  interface Holder {
    void makeRoom() throws JMSException;
  }

  // The broker keeps a transaction in memory.
  private static final int BATCH = 500;
  private static final int BATCH_BYTES = 4 << 20;

  private static final int POLL_MILLIS = 50;
  private static final int STALL_MILLIS = 1_000;
  private static final int GIVE_UP_MILLIS = 20_000;

  private final ActiveMQConnection connection;
  private final String queue;
  private final QueueCursor cursor;
  private final TransactedSender sender;
  private final Reconciler index;
  private final Job job;
  private final Runnable release;
  private final List<Runnable> afterCommit = new ArrayList<>();
  private int batch;
  private long batchBytes;
  private boolean firstLap = true;
  private @Nullable MessageId firstPutBack;
  private @Nullable Item cameRound;

  /** Takes over a connection that holds the queue's lease. */
  QueueScan(
      ActiveMQConnection connection, String queue, Reconciler index, Job job, Runnable release)
      throws JMSException {
    this.connection = connection;
    this.queue = queue;
    this.index = index;
    this.job = job;
    this.release = release;
    this.sender = new TransactedSender(connection);
    this.cursor = new QueueCursor(connection, queue);
  }

  /** The next letter, or null at the end of a lap. Calling again begins another lap. */
  @Nullable Letter next() throws JMSException {
    return next(() -> {});
  }

  @Nullable Letter next(Holder holder) throws JMSException {
    for (Item item = receive(holder); item != null; item = receive(holder)) {
      job.update(tally -> tally.read++);
      InboundMessage message = new ActiveMqMessage(item.message());
      Verdict verdict = firstLap ? index.judge(message) : index.recognise(message);
      if (verdict != null) {
        return new Letter(verdict.life(), verdict.message(), item);
      }
      remove(item);
    }
    commit();
    if (firstLap) {
      index.sawEverything();
    }
    firstLap = false;
    firstPutBack = null;
    return null;
  }

  private @Nullable Item receive(Holder holder) throws JMSException {
    Item item = cameRound;
    cameRound = null;
    for (int idle = 0; item == null; idle += POLL_MILLIS) {
      job.checkCancelled();
      item = cursor.poll(POLL_MILLIS);
      if (item == null) {
        boolean stalled = idle > 0 && idle % STALL_MILLIS == 0;
        if (stalled) {
          holder.makeRoom();
        }
        commit();
        boolean likelyEmpty = idle == 0 && firstPutBack == null && index.expectsNoMore();
        if ((stalled || likelyEmpty) && QueueCursor.isEmpty(connection, queue)) {
          if (firstPutBack != null) {
            index.lostTrack();
          }
          return null;
        }
        if (idle >= GIVE_UP_MILLIS) {
          throw new JMSException(
              "The broker hands out no more of "
                  + queue
                  + ". Another consumer may be holding its messages, or the broker is out of"
                  + " memory.");
        }
      }
    }
    if (isPutBackInThisLap(item.id())) {
      cameRound = item;
      return null;
    }
    return item;
  }

  private boolean isPutBackInThisLap(MessageId id) {
    return firstPutBack != null
        && firstPutBack.getProducerId().equals(id.getProducerId())
        && firstPutBack.getProducerSequenceId() <= id.getProducerSequenceId();
  }

  void putBack(Letter letter) throws JMSException {
    MessageId id = sender.send(queue, ActiveMqMessage.unwrap(letter.message()), true);
    if (firstPutBack == null) {
      firstPutBack = id;
    }
    remove(letter.item());
  }

  void replay(Letter letter, String source, InboundMessage message, Runnable committed)
      throws JMSException {
    sender.send(source, ActiveMqMessage.unwrap(message), false);
    leave(letter, Letters.REPLAYED, committed);
  }

  void discard(Letter letter, Runnable committed) throws JMSException {
    leave(letter, Letters.DISCARDED, committed);
  }

  private void leave(Letter letter, String state, Runnable committed) throws JMSException {
    index.leaves(letter.life(), state);
    afterCommit.add(committed);
    remove(letter.item());
  }

  private void remove(Item item) throws JMSException {
    cursor.remove(item);
    batchBytes += item.size();
    if (++batch >= BATCH || batchBytes >= BATCH_BYTES) {
      commit();
    }
  }

  void commit() throws JMSException {
    if (batch > 0) {
      index.beforeCommit();
      cursor.acknowledgeIn(sender);
      sender.commit();
      batch = 0;
      batchBytes = 0;
      afterCommit.forEach(Runnable::run);
      afterCommit.clear();
      index.afterCommit();
    }
  }

  /** What is not committed, and every letter still in hand, stays where it was. */
  @Override
  public void close() {
    try {
      ActiveMqBroker.close(connection);
      index.close();
    } finally {
      release.run();
    }
  }
}
