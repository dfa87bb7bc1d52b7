package dev.triage.delivery;

import dev.triage.camel.MessageReader;
import dev.triage.deadletter.Origin;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqSubscription;
import dev.triage.model.CallHistory;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.StepFailure;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A message from receipt until it is settled. It outlasts a run that is abandoned. */
public final class PendingMessage {
  /** What may have happened to a message before this receipt. */
  public enum Past {
    NONE,
    /** It may have been tried, and if so our ledger knows. */
    IN_LEDGER,
    /** It may have been tried by an instance with another ledger. */
    UNKNOWN
  }

  private static final AtomicLong RECEIVED = new AtomicLong();

  public final long arrival = RECEIVED.incrementAndGet();
  final ActiveMqSubscription link;

  /** Never read in place, so that a dead letter can be made of it as it came. */
  public final InboundMessage message;

  public final Origin origin;
  public final long bytes;
  public final Past past;

  public final CallHistory calls = new CallHistory();

  public volatile MessageReader.Keys keys = MessageReader.Keys.NONE;
  volatile boolean recalled;
  volatile boolean ranBefore;

  /** Set from outside the route: the next run ends the message this way. */
  public volatile @Nullable StepFailure verdict;

  /** Decided, but not yet on the dead-letter queue. */
  public volatile @Nullable DeadLetterDetails death;

  /** Guarded by the holding. */
  @Nullable Delivery delivery;

  PendingMessage(
      ActiveMqSubscription link, InboundMessage message, Origin origin, long bytes, Past past) {
    this.link = link;
    this.message = message;
    this.origin = origin;
    this.bytes = bytes;
    this.past = past;
  }

  public boolean isFirstRun() {
    return past == Past.NONE && !ranBefore;
  }

  /** The broker does not expire a message that is held. */
  public boolean hasExpired() {
    return message.expiresAt() > 0 && System.currentTimeMillis() > message.expiresAt();
  }
}
