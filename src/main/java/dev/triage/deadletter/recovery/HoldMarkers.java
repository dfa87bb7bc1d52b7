package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.deadletter.MessageProperties;
import dev.triage.ledger.DeadLetterIndex.Outcome;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.QueueClient;
import dev.triage.messaging.QueueScan;
import dev.triage.util.Clock;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a hold on the broker while its dead letter is being replayed. The replay is then off the
 * dead-letter queue and behind the messages that it holds, where a new ledger would meet it too
 * late. A <em>marker</em> is a copy of the dead letter without its body.
 */
final class HoldMarkers {
  private static final Logger LOG = LoggerFactory.getLogger(HoldMarkers.class);
  private static final String PREFIX = "triage.holds.";
  private static final int BATCH = 500;
  private static final int POLL_MILLIS = 50;
  private static final int GIVE_UP_MILLIS = 5_000;

  private final QueueClient client;
  private final SqlDeadLetterIndex index;
  private final Secrets secrets;
  private final Clock clock;
  private final Set<String> warnedOf = ConcurrentHashMap.newKeySet();
  private final Set<String> toSweep = ConcurrentHashMap.newKeySet();

  HoldMarkers(QueueClient client, SqlDeadLetterIndex index, Secrets secrets, Clock clock) {
    this.client = client;
    this.index = index;
    this.secrets = secrets;
    this.clock = clock;
  }

  /** Call before the dead letter is moved to its source queue. */
  void beforeReplay(DeadLetter letter, Envelope envelope) throws BrokerException {
    if (envelope.holds() != null && index.hold(envelope.id()) != null) {
      try {
        client.send(PREFIX + envelope.source(), letter.message().withBody(""));
      } catch (BrokerException e) {
        passIfForbidden(envelope.source(), e);
      }
    }
  }

  /** A hold of this source queue has ended, so the next {@link #sweep} removes its markers. */
  void outdated(String source) {
    toSweep.add(source);
  }

  /** What cannot be swept now is left for the next time. */
  void sweep() {
    for (String source : List.copyOf(toSweep)) {
      toSweep.remove(source);
      boolean done = false;
      try {
        done = reconcile(source, "");
      } catch (BrokerException e) {
        LOG.debug("The markers of {} are swept later.", source, e);
      } finally {
        if (!done) {
          toSweep.add(source);
        }
      }
    }
  }

  /**
   * Removes the markers of holds that have ended, and indexes the holds that the index lacks. False
   * if another scan has the markers.
   *
   * @param deadLetterQueue empty to index nothing
   */
  boolean reconcile(String source, String deadLetterQueue) throws BrokerException {
    String queue = PREFIX + source;
    if (client.isKnownEmpty(queue)) {
      return true;
    }
    try (QueueScan scan = client.scan(queue)) {
      if (scan == null) {
        return false;
      }
      for (QueueScan.Item item = next(scan, queue);
          item != null && item.sentAs() == 0;
          item = next(scan, queue)) {
        if (stillHolds(item.message(), deadLetterQueue)) {
          scan.move(item, queue, item.message());
        } else {
          scan.remove(item);
        }
        if (item.number() % BATCH == 0) {
          scan.commit();
        }
      }
      scan.commit();
    } catch (BrokerException e) {
      passIfForbidden(source, e);
    }
    return true;
  }

  private static QueueScan.@Nullable Item next(QueueScan scan, String queue)
      throws BrokerException {
    for (int idle = 0; idle < GIVE_UP_MILLIS; idle += POLL_MILLIS) {
      QueueScan.Item item = scan.next(POLL_MILLIS);
      if (item != null) {
        return item;
      }
      scan.commit();
      if (scan.isEmpty()) {
        return null;
      }
    }
    throw new BrokerException("The broker has stopped sending messages from " + queue + ".");
  }

  private boolean stillHolds(InboundMessage marker, String deadLetterQueue) {
    Envelope envelope = Envelope.read(MessageProperties.of(marker));
    if (envelope == null) {
      return false;
    }
    Outcome outcome = index.outcome(envelope.id());
    if (outcome != null && outcome.replays() >= envelope.replays()) {
      return outcome.replays() == envelope.replays() && index.hold(envelope.id()) != null;
    }
    if (!deadLetterQueue.isEmpty()) {
      IndexEntry entry = IndexEntry.of(envelope, marker, secrets);
      index.foundReplayed(entry.row(deadLetterQueue, "", Standing.UNSURE, clock));
    }
    return true;
  }

  private void passIfForbidden(String source, BrokerException e) throws BrokerException {
    if (!client.isForbidden(e)) {
      throw e;
    } else if (warnedOf.add(source)) {
      LOG.warn(
          "The broker user may not use the queue {}{}, so a hold ends if the ledger is lost while"
              + " its dead letter is being replayed: {}",
          PREFIX,
          source,
          e.getMessage());
    }
  }
}
