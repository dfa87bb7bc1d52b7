package dev.triage.messaging.activemq.embedded;

import org.apache.commons.lang3.exception.ExceptionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether a broker has run out of heap while it read or sent messages. ActiveMQ would leave those
 * messages out and go on with later ones. It would also read part of a batch again, and delete that
 * as duplicates. So from then on it must read and send no message, until it is started again.
 */
final class HeapFailure {
  static final String PROBLEM =
      "The embedded broker ran out of heap and stopped. Its messages are safe on disk. Give Triage"
          + " more heap, with -Xmx in TRIAGE_JAVA_OPTS";

  private static final Logger LOG = LoggerFactory.getLogger(HeapFailure.class);

  private volatile boolean happened;

  /** KahaDB passes the error on as an IOException, as if the store were at fault. */
  static boolean caused(Exception failure) {
    return ExceptionUtils.indexOfType(failure, OutOfMemoryError.class) >= 0;
  }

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
