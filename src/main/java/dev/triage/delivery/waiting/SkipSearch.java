package dev.triage.delivery.waiting;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.PendingMessage;
import dev.triage.messaging.WaitQueues;
import dev.triage.model.StepFailure;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds messages on the wait queues that an operator has skipped. A broker cannot search a deep
 * queue, so every copy that is there when the search begins is read, and moved again.
 */
final class SkipSearch {
  private static final Logger LOG = LoggerFactory.getLogger(SkipSearch.class);

  private final Map<String, StepFailure> verdicts = new ConcurrentHashMap<>();
  private final Set<String> begun = new HashSet<>();
  private final long[] readUpTo = new long[WaitQueues.COUNT];

  /** For any thread. */
  void add(String id, StepFailure verdict) {
    verdicts.put(id, verdict);
  }

  /** For any thread. */
  boolean seeks(String id) {
    return verdicts.containsKey(id);
  }

  /** Before each scan of memory, which may move messages. */
  void advance(Dispatcher dispatcher, WaitIndex index, String feed) {
    boolean done = true;
    for (int queue = 0; queue < readUpTo.length; queue++) {
      done &= toRead(index, queue) <= 0;
    }
    for (Map.Entry<String, StepFailure> sought : Map.copyOf(verdicts).entrySet()) {
      String id = sought.getKey();
      if (dispatcher.skip(id, sought.getValue())) {
        end(id);
      } else if (begun.add(id)) {
        Arrays.setAll(readUpTo, queue -> index.queues[queue].last);
        done = false;
      } else if (done) {
        LOG.info("Feed {} has no message {} on its wait queues to skip.", feed, id);
        end(id);
      }
    }
  }

  /** For each copy, before it can run. */
  void check(PendingMessage copy) {
    StepFailure verdict = verdicts.isEmpty() ? null : verdicts.get(copy.origin.id());
    if (verdict != null) {
      copy.verdict = verdict;
      end(copy.origin.id());
    }
  }

  private void end(String id) {
    verdicts.remove(id);
    begun.remove(id);
  }

  long toRead(WaitIndex index, int queue) {
    WaitIndex.Queue offsets = index.queues[queue];
    return begun.isEmpty() ? 0 : Math.min(readUpTo[queue], offsets.last) - offsets.read;
  }

  /** The subscription has ended, and the next one searches from the start. */
  void restart() {
    begun.clear();
  }
}
