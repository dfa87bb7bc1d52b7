package dev.triage.model;

/**
 * Where in its route a message is. Its names are stored, as part of a {@link RetryState}.
 *
 * @param path the same on every retry, restart and replay, and different for each split part
 * @param step in words
 */
public record StepLocation(String path, String step) {
  /** Outside any step: before the route begins, or after it has ended. */
  public static final StepLocation NONE = new StepLocation("", "");
}
