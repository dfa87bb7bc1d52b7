package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.util.Threads;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.ActiveMQConnection;

/** Bounds a wait for the broker. A commit has no timeout of its own, so the connection is cut. */
final class CommitTimeout {
  interface Work {
    void run() throws JMSException, IOException, BrokerException;
  }

  private static final int SECONDS = 30;
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, Threads.daemon("dead-letter-timeout"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private CommitTimeout() {}

  static void guard(ActiveMQConnection connection, Work work) throws BrokerException {
    guard(connection, SECONDS, work);
  }

  static void guard(ActiveMQConnection connection, int seconds, Work work) throws BrokerException {
    Future<?> cut =
        TIMER.schedule(
            () ->
                connection.onException(
                    new IOException("The broker did not answer in " + seconds + " s")),
            seconds,
            TimeUnit.SECONDS);
    try {
      work.run();
    } catch (IOException | JMSException e) {
      throw new BrokerException(e);
    } finally {
      cut.cancel(false);
    }
  }
}
