package dev.triage.delivery.waiting;

import org.jspecify.annotations.Nullable;

/**
 * What Triage writes on a copy that it puts on a wait queue. It is stored, as JSON.
 *
 * @param offset the copy's place on its wait queue
 * @param key the message's order key, or null if it keeps no order on the wait queues
 * @param number its place among the messages of its key. Later copies keep it.
 * @param cause null on a marker, which only says that all up to its offset has been sent
 * @param past null if no ledger has anything of the message
 */
public record WaitLabel(
    long offset,
    @Nullable String key,
    long number,
    @Nullable WaitCause cause,
    @Nullable Past past) {
  /**
   * What had happened to a message when it was moved.
   *
   * @param ledger the id of the ledger that knows of it; null if a ledger that is gone did
   * @param begun whether a call that must not be repeated may have begun
   */
  public record Past(@Nullable String ledger, boolean begun) {}

  static WaitLabel marker(long offset) {
    return new WaitLabel(offset, null, 0, null, null);
  }
}
