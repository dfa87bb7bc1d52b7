package dev.triage.status;

import dev.triage.delivery.Feed;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.model.MessageKeys;
import dev.triage.status.FeedStatus.Hold;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A feed's holds, those with the most messages behind them first. */
record HeldKeys(List<Hold> all) {
  /** Only the instance that consumes the queue knows them. */
  static HeldKeys of(Feed feed) {
    if (feed.receiver().subscription() == null) {
      return new HeldKeys(List.of());
    }
    Set<String> counted = new HashSet<>();
    List<Hold> all = new ArrayList<>();
    for (DeadLetterIndex.Hold hold : feed.dispatcher().holds.all()) {
      long behind = counted.add(hold.line()) ? new KeyCounts(feed).behindHold(hold.line()) : 0;
      all.add(new Hold(hold.id(), MessageKeys.shown(hold.line()), hold.state(), behind));
    }
    all.sort(Comparator.comparingLong(Hold::behind).reversed());
    return new HeldKeys(all);
  }

  long behind() {
    return all.stream().mapToLong(Hold::behind).sum();
  }

  List<Hold> matching(Search search) {
    return all.stream()
        .filter(hold -> search.is(hold.id()) || search.finds(hold.key()))
        .sorted(search.exactFirst(Hold::key))
        .limit(search.limit())
        .toList();
  }

  /** For an alert, when some messages wait. */
  String advice() {
    Hold most = all.get(0);
    String others =
        all.size() == 1 ? "" : " `triage status` lists the %,d dead letters that hold keys.";
    String advice =
        switch (most.state()) {
          case REPLAYED ->
              "It has been replayed, and they follow the replay. If that was delivered just before the ledger was lost, or to let them go without it, run `triage skip %1$s`.";
          case MISSING ->
              "It is no longer on the dead-letter queue. Unless it was moved back to the feed's queue, run `triage skip %1$s`.";
          default ->
              "Fix the cause and run `triage dlq replay %1$s`, and they follow it. To let them go without it, discard it or run `triage skip %1$s`.";
        };
    return String.format(
            Locale.ROOT,
            "Later messages of %2$s wait behind the dead letter %1$s. " + advice,
            most.id(),
            most.key() == null ? "the feed" : "its key")
        + String.format(Locale.ROOT, others, all.size());
  }
}
