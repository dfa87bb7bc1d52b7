package dev.triage.delivery;

import dev.triage.ledger.DeliveryLedger;
import dev.triage.model.CallRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Tidies the ledger behind settled messages, in batches and some seconds late: an acknowledgement
 * can still be lost for a moment, and the message then needs its rows again.
 */
final class LedgerCleanup {
  private static final int TICKS_KEPT = 10;

  private record Batch(
      List<String> withAttempts, List<String> withCalls, List<String> withSpentReplies) {
    Batch() {
      this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }
  }

  private final DeliveryLedger ledger;
  private final String queue;
  private final Deque<Batch> batches = new ArrayDeque<>(List.of(new Batch()));

  LedgerCleanup(DeliveryLedger ledger, String queue) {
    this.ledger = ledger;
    this.queue = queue;
  }

  synchronized void add(PendingMessage settled) {
    if (settled.calls.hasRetries()) {
      batches.getLast().withAttempts().add(settled.origin.messageId());
    }
    if (settled.calls.hasRetries() || settled.calls.hasRecords()) {
      batches.getLast().withCalls().add(settled.origin.id());
    }
    // A replay would need the replies, and so would a copy under the sender's key.
    if (settled.calls.hasLargeReplies()
        && settled.deadLetter == null
        && !settled.origin.hasKeyOfSender()) {
      batches.getLast().withSpentReplies().add(settled.origin.id());
    }
  }

  /**
   * The subscription has failed, so the latest messages may come back. Pruning gets their rows at
   * last.
   */
  synchronized void keepLatest() {
    batches.clear();
    batches.add(new Batch());
  }

  /** Once a second. */
  void tick() {
    clear(TICKS_KEPT);
  }

  /** The subscription has closed in good order. */
  void clearAll() {
    clear(1);
  }

  private void clear(int batchesToKeep) {
    for (Batch batch : takeAllBut(batchesToKeep)) {
      if (!batch.withAttempts().isEmpty()) {
        ledger.attempts().forget(queue, batch.withAttempts());
      }
      if (!batch.withCalls().isEmpty()) {
        ledger.calls().settled(batch.withCalls());
      }
      ledger.calls().dropLargeReplies(batch.withSpentReplies(), CallRecord.REPLY_DROPPED);
    }
  }

  private synchronized List<Batch> takeAllBut(int kept) {
    batches.add(new Batch());
    List<Batch> taken = new ArrayList<>();
    while (batches.size() > kept) {
      taken.add(batches.remove());
    }
    return taken;
  }
}
