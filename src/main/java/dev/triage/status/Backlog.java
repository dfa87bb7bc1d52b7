package dev.triage.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.triage.messaging.QueueCounter.Depth;
import org.jspecify.annotations.Nullable;

/**
 * A feed's messages that are not settled yet, wherever they are.
 *
 * @param messages null if that is not known
 * @param atLeast whether there may be more
 * @param ageSeconds of the oldest that could be seen; null if none could
 * @param note why the count is unknown or may be too low
 */
public record Backlog(
    @JsonProperty("backlog") @Nullable Long messages,
    @JsonProperty("backlogAtLeast") boolean atLeast,
    @JsonProperty("backlogAgeSeconds") @Nullable Long ageSeconds,
    @JsonProperty("backlogNote") @Nullable String note) {

  public static final Backlog NO_ANSWER = unknown("The broker has not answered.");

  static Backlog unknown(String why) {
    return new Backlog(null, false, null, why);
  }

  /** "At least 0" says nothing, and is unknown. */
  static Backlog of(Depth depth, long now, String whyIncomplete) {
    if (depth.messages() == 0) {
      return depth.complete() ? new Backlog(0L, false, null, null) : unknown(whyIncomplete);
    }
    return new Backlog(
        depth.messages(),
        !depth.complete(),
        depth.oldestAt() == 0 ? null : Math.max(0, now - depth.oldestAt()) / 1000,
        depth.complete() ? null : whyIncomplete);
  }
}
