package dev.triage.simulation;

import dev.triage.messaging.QueueCounter;

/** A broker that neither counts its queues nor lets them be browsed. */
final class NoCounts implements QueueCounter {
  @Override
  public Depth count(String queue) {
    return null;
  }

  @Override
  public Browsed browse(String queue, String selector) {
    return null;
  }

  @Override
  public void close() {}
}
