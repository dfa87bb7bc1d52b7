package dev.triage.model;

/**
 * Where in its route a message is.
 *
 * @param path the same on every retry, restart and replay, and different for each split part
 * @param step in words
 */
public record StepLocation(String path, String step) {
  public static final StepLocation INTAKE = new StepLocation("", "");
}
