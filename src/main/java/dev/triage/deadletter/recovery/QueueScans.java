package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.ledger.Ledger;
import dev.triage.ledger.LetterQueues;
import dev.triage.ledger.Letters;
import dev.triage.messaging.activemq.ActiveMqBroker;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.ActiveMQConnection;
import org.jspecify.annotations.Nullable;

/** Starts passes, one at a time on a queue across all instances, with a client id as the lease. */
public final class QueueScans {
  /** Another pass has the queue. */
  static final class Busy extends JMSException {
    private static final long serialVersionUID = 1L;

    Busy(String queue) {
      super(
          "Another replay, discard, export or sync is going through "
              + queue
              + ". Wait for it, or cancel it, and try again.");
    }
  }

  private final ActiveMqBroker broker;
  private final Letters letters;
  private final LetterQueues queues;
  private final Secrets secrets;
  private final Runnable changed;

  // The lease alone would do, but the broker logs a warning for each refusal.
  private final Set<String> inUseHere = ConcurrentHashMap.newKeySet();

  public QueueScans(ActiveMqBroker broker, Ledger ledger, Secrets secrets, Runnable changed) {
    this.broker = broker;
    this.letters = new Letters(ledger);
    this.queues = new LetterQueues(ledger);
    this.secrets = secrets;
    this.changed = changed;
  }

  QueueScan open(String queue, Job job, Duration patience) throws JMSException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      long pause = 50;
      if (inUseHere.add(queue)) {
        QueueScan pass = tryOpen(queue, job);
        if (pass != null) {
          job.doing("Going through " + queue);
          return pass;
        }
        pause = 1_000;
      }
      if (System.nanoTime() - deadline >= 0) {
        throw new Busy(queue);
      }
      job.doing("Waiting for another pass over " + queue);
      job.sleep(pause);
    }
  }

  private @Nullable QueueScan tryOpen(String queue, Job job) throws JMSException {
    ActiveMQConnection connection = null;
    QueueScan pass = null;
    try {
      connection = broker.connectAs("triage-pass:" + queue);
      Reconciler index = new Reconciler(queue, letters, queues, secrets, job, changed);
      pass = new QueueScan(connection, queue, index, job, () -> inUseHere.remove(queue));
      return pass;
    } catch (JMSException e) {
      if (ActiveMqBroker.isTaken(e)) {
        return null;
      }
      throw e;
    } finally {
      if (pass == null) {
        ActiveMqBroker.close(connection);
        inUseHere.remove(queue);
      }
    }
  }

  /** One lap that changes nothing but the index, and drops spare copies. */
  void sync(String queue, Job job, Duration patience) throws JMSException {
    try (QueueScan pass = open(queue, job, patience)) {
      for (QueueScan.Letter letter = pass.next(); letter != null; letter = pass.next()) {
        pass.putBack(letter);
      }
    }
  }
}
