package dev.triage.ledger;

import java.time.Duration;

/** One instance's row among those that use a queue without its lease, or are about to leave it. */
public interface ConsumerStore {
  /** A row that is not renewed counts for so long. That allows for clocks that differ. */
  Duration LASTS = Duration.ofMinutes(5);

  /** The names are stored. */
  enum Role {
    /** It consumes beside the holder of the lease. */
    JOINED,
    /** It is recording a clean stop. */
    STOPPING
  }

  /** Adds the row, or changes its role. */
  void enter(Role role);

  /** Does nothing if there is no row. */
  void renew();

  void leave();

  boolean hasOther(Role role);
}
