package dev.triage.crash;

import dev.triage.crash.History.Sent;
import dev.triage.testing.Queues;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.springframework.jms.support.JmsUtils;

/** Keeps messages coming through every fault: quickly up to a quota, and slowly beyond it. */
final class Sender implements AutoCloseable {
  private static final int MOST_BACKLOG = 15_000;

  private final Workload workload;
  private final Recorder recorder;
  private final Queues queues;
  private final Set<Feed> fromTopics;
  private final CompletableFuture<Void> done;
  private volatile int next;
  private volatile int quota;
  private volatile boolean stopping;

  Sender(Workload workload, Recorder recorder, Queues queues, Set<Feed> fromTopics) {
    this.fromTopics = fromTopics;
    this.workload = workload;
    this.recorder = recorder;
    this.queues = queues;
    this.done = CompletableFuture.runAsync(this::run, job -> new Thread(job, "sender").start());
  }

  void quota(int messages) {
    quota = messages;
  }

  int nextId() {
    return next;
  }

  private void run() {
    while (!stopping) {
      boolean behind = recorder.confirmed() < quota;
      if (!behind) {
        Wait.millis(200);
      }
      if (recorder.backlog() > MOST_BACKLOG || !send(behind ? 250 : 60)) {
        Wait.millis(100);
      }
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
            fromTopics.contains(feed)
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
    Message message = session.createTextMessage(Workload.body(id));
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
