package dev.triage.messaging;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The broker, as a feed that consumes a queue uses it. Thread-safe. */
public interface Broker {
  /**
   * Takes the queue's lease, or returns null if another instance has it. The broker must put the
   * last owner's messages back before it grants the lease again.
   */
  @Nullable Subscription lease(String queue) throws BrokerException;

  /** Connects beside the holder of the lease. */
  Subscription join(String queue) throws BrokerException;

  /**
   * Changes only the progress and the record of a clean stop, in a mark that was read before.
   * Returns false, and changes nothing, if a new mark has been written since, or {@code
   * stillServing} says no at the last moment.
   */
  boolean advanceMark(String queue, OwnerMark mark, String progress, BooleanSupplier stillServing)
      throws BrokerException;
}
