package dev.triage.status;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import org.jspecify.annotations.Nullable;

/** How many messages of an order key wait, in memory and on the wait queues together. */
record KeyCounts(Feed feed) {
  long onWaitQueues(@Nullable String line) {
    return line == null ? 0 : feed.overflow().countOf(line);
  }

  /** A parked message is itself behind those on the wait queues. */
  long behind(Dispatcher.Snapshot seen) {
    return seen.behind() + (seen.message().parked ? 0 : onWaitQueues(seen.message().keys().line()));
  }

  long behindHold(String line) {
    return feed.dispatcher().waitingBehind(line) + onWaitQueues(line);
  }
}
