package dev.triage.ledger;

import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Held by whoever takes a missing row for proof that something has not happened. If the ledger goes
 * back in time, it refuses every read and write until the sessions from before are closed.
 */
public final class LedgerSession implements AutoCloseable {
  private final String ledgerId;
  private final Supplier<String> currentId;
  private final Consumer<LedgerSession> onClose;

  public LedgerSession(Supplier<String> currentId, Consumer<LedgerSession> onClose) {
    this.ledgerId = currentId.get();
    this.currentId = currentId;
    this.onClose = onClose;
  }

  /**
   * What tells this ledger from any other, a new one in the same place included. A ledger that goes
   * back in time under a running instance gets a new id.
   */
  public String ledgerId() {
    return ledgerId;
  }

  /** Once this is false, the holder must stop its work and close the session. */
  public boolean isCurrent() {
    return ledgerId.equals(currentId.get());
  }

  @Override
  public void close() {
    onClose.accept(this);
  }
}
