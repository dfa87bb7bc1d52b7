package dev.triage.simulation;

import java.util.function.Supplier;

/** How one process reaches a {@link MemoryLedger}. Faults strike here. */
interface LedgerConnection {
  /** {@code mayBlock} is false where the caller may hold a lock. */
  <T> T read(String what, boolean mayBlock, Supplier<T> query);

  <T> T write(String what, boolean mayBlock, Supplier<T> change);
}
