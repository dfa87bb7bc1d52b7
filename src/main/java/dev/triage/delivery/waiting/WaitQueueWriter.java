package dev.triage.delivery.waiting;

import com.carrotsearch.hppc.LongHashSet;
import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.waiting.MovePlan.Cut;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.WaitQueues.Move;
import dev.triage.util.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a {@link MovePlan}. A message that has a run is stopped first, and moved with a later
 * plan. It leaves memory as soon as its move is written: if the commit fails, so does the
 * subscription, and the feed starts again from what the broker has.
 *
 * @param pastOf what a copy must say of its message's past
 */
record WaitQueueWriter(
    WaitQueues queues,
    Dispatcher dispatcher,
    WaitLimits limits,
    WaitIndex index,
    IndexLog log,
    Function<PendingMessage, WaitLabel.@Nullable Past> pastOf) {

  /** Until a batch is committed, the broker has its messages and their copies in memory. */
  private static final int BATCH_WEIGHT = 1_000;

  /**
   * This counts messages, not their weight. The result of a commit may lie behind a whole prefetch,
   * and a full feed can only get to it by moving those messages too.
   */
  private static final int MOST_UNCOMMITTED = 2_000;

  /** While the broker commits, it reads nothing else from this connection. */
  boolean mayWrite() {
    int uncommitted = queues.uncommitted();
    return uncommitted == 0 || (uncommitted < MOST_UNCOMMITTED && dispatcher.isFull());
  }

  /**
   * Writes one batch. Returns whether any message has been moved, or is about to be.
   *
   * @param start see {@link WaitIndex#append}
   */
  boolean move(Collection<Cut> cuts, long start, ScanBreaks breaks) throws BrokerException {
    List<Move> moves = new ArrayList<>();
    Set<WaitIndex.Span> spans = new LinkedHashSet<>();
    LongHashSet keys = new LongHashSet();
    int room = mayWrite() ? BATCH_WEIGHT : 0;
    boolean more = false;
    for (Cut cut : cuts) {
      breaks.count();
      List<PendingMessage> gone =
          dispatcher.takeOut(cut.messages(), limits.countWithin(cut.messages(), room));
      Long key = cut.key() == null || gone.isEmpty() ? null : WaitIndex.hashOf(cut.key());
      for (PendingMessage message : gone) {
        WaitIndex.Position at =
            index.append(key, message.waiting.number(), cut.cause(), message.bytes, start);
        WaitLabel label =
            new WaitLabel(
                at.offset(), cut.key(), at.number(), at.span().cause, pastOf.apply(message));
        InboundMessage received = message.origin.message();
        moves.add(new Move(received, at.span().queue, Json.write(label)));
        index.queues[at.span().queue].arrivals.add(at.offset(), received.receivedAt());
        spans.add(at.span());
        room -= limits.weightOf(message.bytes);
      }
      if (key != null) {
        keys.add(key);
      }
      if (gone.size() < cut.messages().size()) {
        more |= stop(cut.messages().get(gone.size()), cut.cause());
      }
    }
    if (!moves.isEmpty()) {
      log.write(moves, spans, keys);
    }
    return more || !moves.isEmpty();
  }

  /** A message with unsaved writes must be left to run, since only its run can save them. */
  private boolean stop(PendingMessage message, WaitCause cause) {
    boolean leaves = message.mayLeaveMemory();
    message.waiting.leaving = leaves ? cause : null;
    if (leaves) {
      dispatcher.park(message, true);
    }
    return leaves;
  }
}
