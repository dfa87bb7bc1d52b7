package dev.triage.messaging.activemq.embedded;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether a broker has run out of heap while it read or sent messages. ActiveMQ would leave those
 * messages out and go on with later ones. It would also read part of a batch again, and delete that
 * as duplicates. So from then on it must read and send no message, until it is started again.
 */
final class HeapFailure {
  static final String PROBLEM =
      "The embedded broker ran out of heap, and is starting again with all of its messages. Give"
          + " Triage more, with -Xmx in TRIAGE_JAVA_OPTS";

  private static final Logger LOG = LoggerFactory.getLogger(HeapFailure.class);

  private volatile boolean happened;

  synchronized void report() {
    if (!happened) {
      happened = true;
      LOG.error("{}.", PROBLEM);
    }
  }

  boolean hasHappened() {
    return happened;
  }
}
