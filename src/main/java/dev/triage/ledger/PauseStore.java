package dev.triage.ledger;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pauses of partners and feeds, open and ended. */
public interface PauseStore {
  /**
   * One pause. Times are milliseconds since 1970.
   *
   * @param status the HTTP status that caused it, or 0
   * @param credential the fingerprint of the credential that was refused; null if an operator
   *     paused
   */
  record Pause(
      String name,
      long beganAt,
      @Nullable Long endedAt,
      String why,
      int status,
      @Nullable String credential) {}

  /** Does nothing if the name is paused already. */
  void begin(Pause pause);

  /** Makes an open pause an operator's, with this reason. */
  void takeOver(String name, String why);

  void end(String name, long now);

  /** Oldest first. */
  List<Pause> all();

  void prune(long endedBefore);
}
