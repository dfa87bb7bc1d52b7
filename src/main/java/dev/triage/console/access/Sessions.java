package dev.triage.console.access;

import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.SessionStore;
import dev.triage.util.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/**
 * Which sessions are open. The ledger lists the open ones and not the ended ones, so that losing it
 * revives none. While it is unavailable, which is when an operator needs the console, an instance
 * goes by what it last saw.
 */
public final class Sessions {
  /** A session's random part, and its end in milliseconds since 1970. */
  record Session(String id, long expiresAt) {}

  private enum State {
    /** It was in the ledger at the last look. */
    STORED,
    /** It was opened while the ledger was unavailable, so no other instance knows it. */
    LOCAL,
    ENDED
  }

  private final SessionStore store;
  private final BooleanSupplier ledgerAvailable;
  private final Executor later;
  private final Clock clock;
  private final Map<Session, State> known = new ConcurrentHashMap<>();

  /**
   * Starts with no session known.
   *
   * @param ledgerAvailable spares each request the wait for a ledger that is known not to answer
   * @param later runs a task after a short delay
   */
  public Sessions(
      SessionStore store, BooleanSupplier ledgerAvailable, Executor later, Clock clock) {
    this.store = store;
    this.ledgerAvailable = ledgerAvailable;
    this.later = later;
    this.clock = clock;
  }

  void open(Session session) {
    known.keySet().removeIf(this::hasExpired);
    boolean stored = tryWrite(() -> store.add(session.id(), session.expiresAt(), clock.millis()));
    known.put(session, stored ? State.STORED : State.LOCAL);
  }

  boolean isOpen(Session session) {
    State state = known.get(session);
    if (hasExpired(session) || state == State.ENDED) {
      return false;
    } else if (state == State.LOCAL || !ledgerAvailable.getAsBoolean()) {
      return state != null;
    }
    try {
      if (!store.has(session.id())) {
        known.remove(session, State.STORED);
        return false;
      }
      return known.putIfAbsent(session, State.STORED) != State.ENDED;
    } catch (LedgerException e) {
      return state != null;
    }
  }

  /** Ends it here at once. False if the ledger has yet to be told, which is tried until it is. */
  boolean end(Session session) {
    return known.put(session, State.ENDED) == State.LOCAL || removeFromLedger(session);
  }

  private boolean removeFromLedger(Session session) {
    if (hasExpired(session) || tryWrite(() -> store.remove(session.id()))) {
      return true;
    }
    later.execute(() -> removeFromLedger(session));
    return false;
  }

  private boolean tryWrite(Runnable change) {
    if (!ledgerAvailable.getAsBoolean()) {
      return false;
    }
    try {
      change.run();
      return true;
    } catch (LedgerException e) {
      return false;
    }
  }

  private boolean hasExpired(Session session) {
    return session.expiresAt() <= clock.millis();
  }
}
