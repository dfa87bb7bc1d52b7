package dev.triage.app;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feeds;
import dev.triage.delivery.PendingMessage;
import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.AuditTrail.Message;
import dev.triage.ledger.sql.AuditTrail.Outcome;
import dev.triage.ledger.sql.Ledger;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows each skip of a waiting message, and tells the audit trail what came of it. A skip is only
 * a request: a call in flight may deliver the message, and the wait queues may not have it.
 */
public final class SkipWatch implements AutoCloseable {
  private record Skip(String entry, String id, long at) {}

  private final Feeds feeds;
  private final Ledger ledger;
  private final Clock clock;
  private final Set<Skip> open = ConcurrentHashMap.newKeySet();

  /** Not seen at the last look. One look can miss a message on its way from a wait queue. */
  private final Set<Skip> missed = new HashSet<>();

  public SkipWatch(Feeds feeds, Ledger ledger, Clock clock) {
    this.feeds = feeds;
    this.ledger = ledger;
    this.clock = clock;
  }

  /** For a skip that a feed has accepted, and that was asked for at this time. */
  void begin(String id, Actor actor, long at) {
    String entry = ledger.audit().add(actor, "skip", id, Outcome.STARTED, "");
    inMemory(id)
        .findAny()
        .ifPresent(it -> link(entry, id, it.keys().orderKey(), it.origin.correlationId()));
    open.add(new Skip(entry, id, at));
  }

  long now() {
    return clock.millis();
  }

  /** Throws LedgerException if the ledger is unavailable. */
  synchronized void look() {
    for (Skip skip : open) {
      boolean underWay =
          feeds.all().stream().anyMatch(feed -> feed.overflow().isSeeking(skip.id))
              || inMemory(skip.id).anyMatch(message -> message.verdict != null);
      if (underWay) {
        missed.remove(skip);
      }
      conclude(
          skip,
          underWay || missed.add(skip)
              ? null
              : "It was delivered first, was not on the wait queues, or went back to the broker.");
    }
  }

  /** {@code whyNot} is null while the message may still be dead-lettered. */
  private void conclude(Skip skip, @Nullable String whyNot) {
    DeadLetterIndex.Stored row = ledger.deadLetters().stored(skip.id);
    Envelope letter = row == null ? null : IndexEntry.in(row).envelope();
    if (row != null && row.state() == DeadLetterIndex.State.PENDING) {
      return;
    } else if (letter != null && letter.deadAtMillis(clock) >= skip.at) {
      link(skip.entry, skip.id, letter.key(), letter.first().correlationId());
      boolean skipped = letter.reason().equals(Reason.SKIPPED.toString());
      end(
          skip,
          skipped ? Outcome.DONE : Outcome.NOT_DONE,
          skipped ? "" : "It became a dead letter for another reason: " + letter.reason() + ".");
    } else if (whyNot != null) {
      end(skip, Outcome.NOT_DONE, whyNot);
    }
  }

  private void end(Skip skip, Outcome outcome, String result) {
    ledger.audit().end(skip.entry, outcome, result);
    open.remove(skip);
    missed.remove(skip);
  }

  private Stream<PendingMessage> inMemory(String id) {
    return feeds.all().stream()
        .flatMap(feed -> feed.dispatcher().snapshot().stream())
        .map(Dispatcher.Snapshot::message)
        .filter(message -> message.origin.id().equals(id));
  }

  private void link(String entry, String id, @Nullable String key, String correlationId) {
    ledger.audit().link(entry, new Message(id, Objects.toString(key, ""), correlationId));
  }

  /** After the feeds have stopped, and forgotten their skips. */
  @Override
  public synchronized void close() {
    try {
      open.forEach(skip -> conclude(skip, "It was delivered first, or Triage stopped first."));
    } catch (LedgerException e) {
      // Their entries go on saying that they were started, which is all that is known.
    }
  }
}
