package dev.triage.status;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import dev.triage.delivery.RouteRun;
import dev.triage.model.MessageKeys;
import dev.triage.model.RetryState;
import dev.triage.util.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/**
 * A feed's keys that have messages on the wait queues, behind a first message that waits for a
 * retry. Retries open no circuit, and a feed that moves its messages does not fill up, so nothing
 * else tells of them. Those with the most messages come first.
 */
record BlockedKeys(List<Key> all) {
  /** {@code behind} counts the messages in memory too. */
  record Key(String name, String firstId, String failure, long behind) {}

  private static final int LEAST_BEHIND = 100;

  /**
   * It leaves out the keys that failed at a gate {@code inTrouble}, which has its own alert. For a
   * message that was read back and has not failed since, only the partner is known, and not the
   * tenant.
   */
  static BlockedKeys of(Feed feed, Set<String> inTrouble) {
    if (feed.overflow().summary().messages() == 0) {
      return new BlockedKeys(List.of());
    }
    KeyCounts counts = new KeyCounts(feed);
    List<Key> all = new ArrayList<>();
    for (Dispatcher.Snapshot seen : feed.dispatcher().snapshot()) {
      RouteRun.Wait wait = seen.run() == null ? null : seen.run().firstWait();
      String key = seen.message().keys().line();
      if (key == null || wait == null || wait.until == null) {
        continue;
      }
      RetryState retries = seen.message().calls.latest();
      String failure = retries.lastError();
      if (failure != null
          && !inTrouble.contains(
              Objects.requireNonNullElse(seen.message().failedAtGate, retries.partner()))
          && counts.onWaitQueues(key) > 0
          && counts.behind(seen) >= LEAST_BEHIND) {
        String name =
            MessageKeys.shown(key) == null
                ? "The feed"
                : "Key " + Text.shorten(feed.plan().secrets().mask(key), 100);
        all.add(new Key(name, seen.message().origin.id(), failure, counts.behind(seen)));
      }
    }
    all.sort(Comparator.comparingLong(Key::behind).reversed());
    return new BlockedKeys(all);
  }

  long behind() {
    return all.stream().mapToLong(Key::behind).sum();
  }

  /** For an alert, when some messages wait. */
  String advice() {
    Key most = all.get(0);
    return String.format(
        Locale.ROOT,
        "%1$s%2$s has %3$,d waiting behind its first message, %4$s, which waits for a retry."
            + " Last failure: %5$s. They follow when it is settled. To give up on it, run"
            + " `triage skip %4$s`.",
        all.size() == 1 ? "" : String.format(Locale.ROOT, "%,d keys are blocked. ", all.size()),
        most.name(),
        most.behind(),
        most.firstId(),
        most.failure().replaceFirst("\\.$", ""));
  }
}
