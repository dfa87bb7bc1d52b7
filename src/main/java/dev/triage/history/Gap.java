package dev.triage.history;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A period in which attempts and outcomes may be missing from the history.
 *
 * @param until null if the end is not known
 */
public record Gap(long since, @Nullable Long until, Cause cause) {
  /** The names are stored. */
  public enum Cause {
    STOPPED("An instance was killed, or could not write its history."),
    UNAVAILABLE("This instance cannot write its history."),
    OVERFLOW("The history could not be written, and its buffer was full."),
    RESTORED("The database went back in time, as after a restore or a failover."),
    OFF("The history was turned off.");

    private final String why;

    Cause(String why) {
      this.why = why;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @JsonProperty
  public String why() {
    return cause.why;
  }

  boolean overlaps(long from, long to) {
    return since <= to && (until == null || until >= from);
  }
}
