package dev.triage.delivery;

import dev.triage.camel.MessageReader;
import dev.triage.deadletter.Origin;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqSubscription;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.KeyUses;
import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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

  /** By step path. */
  public final Map<String, RetryState> progress = new ConcurrentHashMap<>();

  /** The paths of the unsafe calls that are known to have succeeded. */
  public final Set<String> charged = ConcurrentHashMap.newKeySet();

  /** The paths of the safe POSTs that have succeeded, and whose keys the partner remembers. */
  public final Set<String> accepted = ConcurrentHashMap.newKeySet();

  /** The attempts for which a refused credential has been renewed. */
  public final Set<String> renewed = ConcurrentHashMap.newKeySet();

  public final KeyUses keyUses = new KeyUses();

  public volatile MessageReader.Keys keys = MessageReader.Keys.NONE;
  volatile boolean recalled;
  volatile boolean ranBefore;
  public volatile boolean hasCallRows;
  public volatile boolean hasLargeRows;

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

  public RetryState progress(String path) {
    return progress.getOrDefault(path, RetryState.NONE);
  }

  /** The step that failed last. */
  public RetryState latest() {
    return progress.values().stream()
        .filter(step -> !step.history().isEmpty())
        .max(Comparator.comparingLong(step -> step.history().get(step.history().size() - 1).at()))
        .orElse(RetryState.NONE);
  }

  /** The broker does not expire a message that is held. */
  public boolean hasExpired() {
    return message.expiresAt() > 0 && System.currentTimeMillis() > message.expiresAt();
  }
}
