package dev.triage.feed;

import dev.triage.broker.Link;
import dev.triage.deadletter.Death;
import dev.triage.deadletter.Origin;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.command.ActiveMQMessage;
import org.jspecify.annotations.Nullable;

/** A message from receipt until it is settled. It outlasts a run that is abandoned. */
final class Held {
  /** What may have happened to a message before this receipt. */
  enum Past {
    NONE,
    /** It may have been tried, and if so our ledger knows. */
    IN_LEDGER,
    /** It may have been tried by an instance with another ledger. */
    UNKNOWN
  }

  private static final AtomicLong RECEIVED = new AtomicLong();

  final long arrival = RECEIVED.incrementAndGet();
  final Link link;

  /** Never read in place, so that a dead letter can be made of it as it came. */
  final ActiveMQMessage message;

  final Origin origin;
  final long bytes;
  final Past past;

  /** By step path. */
  final Map<String, Progress> progress = new ConcurrentHashMap<>();

  /** The paths of the unsafe calls that are known to have succeeded. */
  final Set<String> charged = ConcurrentHashMap.newKeySet();

  /** The paths of the safe POSTs that have succeeded, and whose keys the partner remembers. */
  final Set<String> accepted = ConcurrentHashMap.newKeySet();

  /** The attempts for which a refused credential has been renewed. */
  final Set<String> renewed = ConcurrentHashMap.newKeySet();

  final KeyUses keyUses = new KeyUses();

  volatile Intake.Keys keys = Intake.Keys.NONE;
  volatile boolean recalled;
  volatile boolean ranBefore;
  volatile boolean hasCallRows;
  volatile boolean hasLargeRows;

  /** Set from outside the route: the next run ends the message this way. */
  volatile @Nullable Ending verdict;

  /** Decided, but not yet on the dead-letter queue. */
  volatile @Nullable Death death;

  /** Guarded by the holding. */
  @Nullable Delivery delivery;

  Held(Link link, ActiveMQMessage message, Origin origin, long bytes, Past past) {
    this.link = link;
    this.message = message;
    this.origin = origin;
    this.bytes = bytes;
    this.past = past;
  }

  boolean isFirstRun() {
    return past == Past.NONE && !ranBefore;
  }

  Progress progress(String path) {
    return progress.getOrDefault(path, Progress.NONE);
  }

  /** The step that failed last. */
  Progress latest() {
    return progress.values().stream()
        .filter(step -> !step.history().isEmpty())
        .max(Comparator.comparingLong(step -> step.history().get(step.history().size() - 1).at()))
        .orElse(Progress.NONE);
  }

  /** The broker does not expire a message that is held. */
  boolean hasExpired() {
    return message.isExpired();
  }
}
