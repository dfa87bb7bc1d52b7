package dev.triage.delivery;

import dev.triage.delivery.threads.FeedWorkers;
import dev.triage.delivery.waiting.Overflow;

/** The parts that consume one queue in this process. They outlast an edit of the route. */
public record Feed(
    Receiver receiver,
    Dispatcher dispatcher,
    Overflow overflow,
    SideCalls sideCalls,
    OutageQueue deadLetterOutage,
    FeedWorkers workers) {
  public FeedPlan plan() {
    return dispatcher.plan();
  }

  public String name() {
    return plan().name();
  }
}
