package dev.triage.messaging.activemq;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.util.JMSExceptionSupport;

/** Bounds a wait for the broker. A commit has no timeout of its own, so the connection is cut. */
public final class CommitTimeout {
  interface Work {
    void run() throws JMSException, IOException;
  }

  private static final int SECONDS = 30;
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, work -> daemon("dead-letter-watchdog", work));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private CommitTimeout() {}

  static void guard(ActiveMQConnection connection, Work work) throws JMSException {
    Future<?> cut =
        TIMER.schedule(
            () ->
                connection.onException(
                    new IOException("The broker did not answer in " + SECONDS + " s")),
            SECONDS,
            TimeUnit.SECONDS);
    try {
      work.run();
    } catch (IOException e) {
      throw JMSExceptionSupport.create(e);
    } finally {
      cut.cancel(false);
    }
  }

  public static Thread daemon(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }
}
