package dev.triage.messaging.artemis;

import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.artemis.ArtemisMessage.Headers;
import dev.triage.util.Clock;
import dev.triage.util.Json;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.jspecify.annotations.Nullable;

/** The queue {@code triage.owner.<queue>}, whose last message has the {@link OwnerMark}. */
final class ArtemisMarks {
  /**
   * A mark's body, as JSON. A property could not hold the list of a clean stop.
   *
   * @param sequence that of the message which first had this mark; null in that message itself
   */
  record Stored(OwnerMark mark, @Nullable Long sequence) {
    /**
     * When a message came, as far as that is known. Artemis does not say, and a sender's clock may
     * be wrong. But the broker's ids show on which side of the mark it came, and whether it may
     * have begun a call under another ledger depends on that.
     */
    long place(Headers message) {
      return message.sequence() < Objects.requireNonNull(sequence)
          ? Math.min(message.time(), mark.since())
          : Math.max(message.time(), mark.since() + 1);
    }
  }

  private final CoreSession session;
  private final String queue;
  private final Clock clock;

  ArtemisMarks(CoreSession session, String feedQueue, Clock clock) {
    this.session = session;
    this.queue = OwnerMark.queueOf(feedQueue);
    this.clock = clock;
  }

  @Nullable Stored read() throws ActiveMQException {
    return newest(session.browse(queue));
  }

  void write(OwnerMark mark) throws ActiveMQException {
    replace(session.browse(queue), new Stored(mark, null));
  }

  boolean advance(OwnerMark mark, BooleanSupplier stillServing) throws ActiveMQException {
    List<ArtemisMessage> old = session.browse(queue);
    Stored now = newest(old);
    if ((now != null && !now.mark().isSameAs(mark)) || !stillServing.getAsBoolean()) {
      return false;
    }
    replace(old, new Stored(mark, now == null ? null : now.sequence()));
    return true;
  }

  private @Nullable Stored newest(List<ArtemisMessage> messages) throws ActiveMQException {
    if (messages.isEmpty()) {
      return null;
    }
    ArtemisMessage last = messages.get(messages.size() - 1);
    Stored stored;
    try {
      stored = Json.read(String.valueOf(last.body()), Stored.class);
    } catch (UncheckedIOException e) {
      throw new ActiveMQException(
          "the queue %s has a message of Triage 0.1.0 or of another program. Delete that queue"
              .formatted(queue));
    }
    return stored.sequence() == null ? new Stored(stored.mark(), last.sequence()) : stored;
  }

  /** By id, so that instances that write at the same time cannot remove each other's new marks. */
  private void replace(List<ArtemisMessage> old, Stored next) throws ActiveMQException {
    session.send(queue, ArtemisMessage.of(CoreBody.of(Json.write(next)), Map.of()), true, clock);
    String ids =
        old.stream().map(it -> it.id().replace("'", "''")).collect(Collectors.joining("','"));
    session.removeAndCommit(queue, "JMSMessageID IN ('" + ids + "')", old.size());
  }
}
