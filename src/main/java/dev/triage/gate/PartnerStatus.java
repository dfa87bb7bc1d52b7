package dev.triage.gate;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A partner's gate at one moment. Times are milliseconds since 1970.
 *
 * @param why the pause's reason, or the failure that keeps the circuit open
 * @param allowed how many calls may be in flight now; below {@code concurrency} while recovering
 * @param waiting the calls that wait at the gate, and the messages {@code behind}
 * @param behind those of them that have no call at it: on wait queues, or waiting for one of those
 *     calls because they have its order key
 */
public record PartnerStatus(
    String name,
    State state,
    @Nullable String why,
    @Nullable Long since,
    @Nullable Long nextProbeAt,
    int inFlight,
    int allowed,
    int concurrency,
    long waiting,
    long behind) {
  PartnerStatus withBehind(long messages) {
    return new PartnerStatus(
        name,
        state,
        why,
        since,
        nextProbeAt,
        inFlight,
        allowed,
        concurrency,
        waiting + messages,
        messages);
  }

  /** Whether calls go to the partner. */
  public enum State {
    OK,
    RECOVERING,
    CIRCUIT_OPEN,
    PAUSED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}
