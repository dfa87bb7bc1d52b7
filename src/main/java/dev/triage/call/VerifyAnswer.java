package dev.triage.call;

import org.jspecify.annotations.Nullable;

/**
 * What a verify route has left behind.
 *
 * @param header the text of {@link #HEADER}; null if the route has not set it
 * @param bodyText the start of the body, for an operator to read
 * @param thrown set if the route failed or was stopped
 */
public record VerifyAnswer(
    @Nullable String header, @Nullable Object body, String bodyText, @Nullable Exception thrown) {
  public static final String HEADER = "triageActed";

  boolean is(boolean acted) {
    return thrown == null
        && header != null
        && header.strip().equalsIgnoreCase(Boolean.toString(acted));
  }
}
