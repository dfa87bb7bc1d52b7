package dev.triage.gate;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The calls that wait at a gate, and whose turn it is. Its gate guards it against races. */
final class WaitingCalls {

  private final TicketLine untried = new TicketLine();
  private final TicketLine retries = new TicketLine();
  private final TicketLine lastAttempts = new TicketLine();
  private final Set<Ticket> notSafeToRepeat = new LinkedHashSet<>();
  private final Set<Ticket> retriesByWait = new LinkedHashSet<>();
  private boolean retriesTurn;
  private boolean oldestRetrysTurn = true;
  private String lastRetried = "";
  private long newestAtLastTrial = Long.MAX_VALUE;
  private boolean lastTrialWasNewcomer;

  void add(Ticket ticket) {
    lineOf(ticket).add(ticket);
    if (!ticket.safeToRepeat()) {
      notSafeToRepeat.add(ticket);
    }
    if (!ticket.firstAttempt && !ticket.lastAttempt) {
      retriesByWait.add(ticket);
    }
  }

  boolean remove(Ticket ticket) {
    notSafeToRepeat.remove(ticket);
    retriesByWait.remove(ticket);
    return lineOf(ticket).remove(ticket);
  }

  private Ticket take(Ticket ticket) {
    remove(ticket);
    lineOf(ticket).hadTurn(ticket.feed());
    return ticket;
  }

  /** The call that has waited longest of those that are not safe to repeat. */
  @Nullable Ticket firstNotSafeToRepeat() {
    return notSafeToRepeat.isEmpty() ? null : notSafeToRepeat.iterator().next();
  }

  private TicketLine lineOf(Ticket ticket) {
    if (ticket.lastAttempt) {
      return lastAttempts;
    }
    return ticket.firstAttempt ? untried : retries;
  }

  int size() {
    return untried.size() + retries.size() + lastAttempts.size();
  }

  /** First attempts and retries take turns, so that neither can starve the other. */
  Ticket next() {
    TicketLine tried =
        lastAttempts.isEmpty()
                || (!retries.isEmpty() && goesFirst(retries.first(), lastAttempts.first()))
            ? retries
            : lastAttempts;
    boolean retry = !tried.isEmpty() && (retriesTurn || untried.isEmpty());
    retriesTurn = !retry;
    Ticket next = take((retry ? tried : untried).first());
    lastRetried = retry ? next.feed() : lastRetried;
    return next;
  }

  /** Within a feed, the older one. Between feeds, not the one whose retry went last. */
  private boolean goesFirst(Ticket one, Ticket other) {
    return one.feed().equals(other.feed())
        ? TicketLine.OLDEST_FIRST.compare(one, other) < 0
        : !one.feed().equals(lastRetried);
  }

  /**
   * The newest untried message and a due retry take turns, so that neither bad messages nor a
   * partner that needs a second try can keep the circuit open. A message that has come since the
   * last trial may go out of turn, but not twice running.
   */
  Ticket nextTrial() {
    long newest = untried.isEmpty() ? Long.MIN_VALUE : untried.last().arrival;
    boolean newcomer = newest > newestAtLastTrial;
    boolean retry =
        !retries.isEmpty()
            && (untried.isEmpty() || (retriesTurn && (!newcomer || lastTrialWasNewcomer)));
    retriesTurn = !retry;
    lastTrialWasNewcomer = newcomer && !retry;
    if (retry) {
      return take(nextRetryOnTrial());
    }
    newestAtLastTrial = newest;
    return take(untried.isEmpty() ? lastAttempts.first() : untried.last());
  }

  /** The oldest message gets only every other turn, since it may be one that always fails. */
  private Ticket nextRetryOnTrial() {
    Ticket next = oldestRetrysTurn ? retries.first() : retriesByWait.iterator().next();
    oldestRetrysTurn = !oldestRetrysTurn;
    return next;
  }

  void circuitOpened() {
    oldestRetrysTurn = true;
    retriesTurn = false;
    newestAtLastTrial = Long.MAX_VALUE;
  }

  List<Ticket> takeAll(Predicate<Ticket> which) {
    List<Ticket> taken = new ArrayList<>();
    for (TicketLine line : List.of(untried, retries, lastAttempts)) {
      line.stream().filter(which).forEach(taken::add);
    }
    taken.forEach(this::remove);
    return taken;
  }
}
