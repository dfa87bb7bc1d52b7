package dev.triage.crash;

import dev.triage.crash.History.Sent;
import dev.triage.testing.Queues;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.springframework.jms.support.JmsUtils;

/** Keeps messages coming through every fault: quickly up to a quota, and slowly beyond it. */
final class Sender implements AutoCloseable {
  static final int MOST_BACKLOG = 15_000;

  private static final int BATCH = 125;

  /** Enough to reach every partner. */
  private static final int TRICKLE = 10;

  private static final int TRICKLE_MILLIS = 300;
  private static final int LARGE_IN_A_BATCH = 4;

  private final Workload workload;
  private final Recorder recorder;
  private final Queues queues;
  private final Scenario scenario;
  private final CompletableFuture<Void> done;
  private volatile int next;
  private volatile int quota;
  private volatile Feed piling;
  private volatile boolean stopping;

  Sender(Workload workload, Recorder recorder, Queues queues, Scenario scenario) {
    this.scenario = scenario;
    this.workload = workload;
    this.recorder = recorder;
    this.queues = queues;
    this.done = CompletableFuture.runAsync(this::run, job -> new Thread(job, "sender").start());
  }

  void quota(int messages) {
    quota = Math.max(quota, messages);
  }

  /** Sends more messages at once than the partners take at once. */
  void burst() {
    quota(recorder.confirmed() + BATCH);
  }

  /** Fills a feed with several megabytes a second, until it is called with null. */
  void pileUp(Feed feed) {
    piling = feed;
  }

  int nextId() {
    return next;
  }

  private void run() {
    int lastBatch = 0;
    while (!stopping) {
      Feed pile = piling;
      boolean hurry =
          pile == null && recorder.confirmed() < quota && recorder.backlog() < MOST_BACKLOG;
      if (!hurry && recorder.now() - lastBatch < TRICKLE_MILLIS) {
        Wait.millis(10);
        continue;
      }
      if (pile != null) {
        IntStream.range(next, next + BATCH)
            .filter(id -> workload.feed(id) == pile)
            .limit(LARGE_IN_A_BATCH)
            .forEach(workload::enlarge);
      }
      if (!send(hurry || pile != null ? BATCH : TRICKLE)) {
        Wait.millis(100);
      }
      lastBatch = recorder.now();
    }
  }

  /** A batch that may or may not have arrived is recorded as such, and never sent again. */
  private boolean send(int count) {
    Session session;
    try {
      session = queues.connection().createSession(true, Session.SESSION_TRANSACTED);
    } catch (JMSException away) {
      return false;
    }
    boolean confirmed;
    try {
      MessageProducer producer = session.createProducer(null);
      for (int id = next; id < next + count; id++) {
        Feed feed = workload.feed(id);
        producer.send(
            scenario.fromTopic(feed)
                ? session.createTopic(feed.queue())
                : session.createQueue(feed.queue()),
            message(session, id));
      }
      session.commit();
      confirmed = true;
    } catch (JMSException away) {
      confirmed = false;
    } finally {
      JmsUtils.closeSession(session);
    }
    int first = next;
    for (int id = first; id < first + count; id++) {
      recorder.sent(new Sent(id, workload.feed(id), workload.key(id), confirmed, recorder.now()));
    }
    next = first + count;
    return confirmed;
  }

  private Message message(Session session, int id) throws JMSException {
    Message message = session.createTextMessage(workload.body(id));
    message.setJMSCorrelationID(Workload.correlationId(id));
    message.setStringProperty("Authorization", "Bearer " + Workload.SENDERS_SECRET);
    if (workload.key(id) >= 0) {
      message.setStringProperty("JMSXGroupID", "sku-" + workload.key(id));
    }
    return message;
  }

  @Override
  public void close() {
    stopping = true;
    done.join();
  }
}
