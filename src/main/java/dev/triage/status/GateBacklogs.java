package dev.triage.status;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.waiting.WaitSummary;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/** Counts the messages that wait for a gate and have no call at it. */
public final class GateBacklogs {
  private GateBacklogs() {}

  /**
   * By the gate's name: the messages that were moved to wait queues because of it, and those whose
   * key's first message has a call at it.
   */
  public static Map<String, Long> of(Collection<Feed> feeds) {
    Map<String, Long> counts = new HashMap<>();
    feeds.forEach(feed -> add(feed, counts));
    return counts;
  }

  private static void add(Feed feed, Map<String, Long> counts) {
    Map<String, String> gateByKey = new HashMap<>();
    for (Dispatcher.Snapshot seen : feed.dispatcher().snapshot()) {
      RouteRun.Wait wait = seen.run() == null ? null : seen.run().firstWait();
      String key = seen.message().keys().line();
      if (wait != null && wait.gate != null && key != null) {
        gateByKey.put(key, wait.gate);
        counts.merge(wait.gate, (long) seen.behind(), Long::sum);
      }
    }
    for (WaitSummary.Count moved : feed.overflow().summary().causes()) {
      String gate =
          switch (moved.cause().kind()) {
            case GATE -> moved.cause().name();
            case KEY -> gateByKey.get(moved.cause().name());
            case TIME -> null;
          };
      if (gate != null) {
        counts.merge(gate, moved.messages(), Long::sum);
      }
    }
  }
}
