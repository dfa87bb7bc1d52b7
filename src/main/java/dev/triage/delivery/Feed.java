package dev.triage.delivery;

import dev.triage.delivery.threads.FeedWorkers;

/** The parts that consume one queue in this process. They outlast an edit of the route. */
public record Feed(
    Receiver receiver,
    Dispatcher dispatcher,
    SideCalls sideCalls,
    OutageQueue deadLetterOutage,
    FeedWorkers workers) {
  public FeedPlan plan() {
    return dispatcher.runner().plan();
  }

  public String name() {
    return plan().name();
  }
}
