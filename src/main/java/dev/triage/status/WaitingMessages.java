package dev.triage.status;

import static dev.triage.delivery.waiting.WaitCause.Kind.TIME;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.waiting.WaitCause;
import dev.triage.gate.PartnerStatus;
import dev.triage.model.MessageKeys;
import dev.triage.model.RetryState;
import java.util.Comparator;
import java.util.List;

/** Says who waits for what, and until when: how many wait, how many match, and a page of those. */
record WaitingMessages(int count, int matching, List<FeedStatus.Waiting> shown) {

  /** Exact matches come first, and otherwise the oldest. */
  static WaitingMessages among(Feed feed, List<PartnerStatus> partners, Search search) {
    List<Dispatcher.Snapshot> all =
        feed.dispatcher().snapshot().stream()
            .filter(seen -> seen.run() == null || seen.run().firstWait() != null)
            .toList();
    List<Dispatcher.Snapshot> matching =
        all.stream().filter(seen -> matches(seen.message(), search)).toList();
    return new WaitingMessages(
        all.size(),
        matching.size(),
        matching.stream()
            .sorted(Comparator.comparing(seen -> !isExact(seen.message(), search)))
            .skip(search.offset())
            .limit(search.limit())
            .map(seen -> describe(seen, feed, partners, isExact(seen.message(), search)))
            .toList());
  }

  /** The groups on the wait queues. A search must be a whole key to find that key's messages. */
  static List<FeedStatus.Moved> onWaitQueues(
      Feed feed, List<PartnerStatus> partners, Search search) {
    String text = search.text();
    long ofKey = new KeyCounts(feed).onWaitQueues(text);
    WaitCause cause = text == null ? null : feed.overflow().causeOf(text);
    if (text != null && ofKey > 0 && cause != null) {
      String what = describe(cause, ofKey, feed, partners).waitsFor();
      return List.of(describeKey(text, ofKey, feed, what));
    }
    return feed.overflow().summary().causes().stream()
        .filter(
            it ->
                search.finds(
                    it.cause().kind() == TIME ? null : MessageKeys.shown(it.cause().name())))
        .sorted(search.exactFirst(it -> it.cause().name()))
        .limit(search.limit())
        .map(it -> describe(it.cause(), it.messages(), feed, partners))
        .toList();
  }

  private static FeedStatus.Moved describe(
      WaitCause cause, long count, Feed feed, List<PartnerStatus> partners) {
    String name = cause.name();
    return switch (cause.kind()) {
      case GATE ->
          new FeedStatus.Moved(
              count, atGate(name, partners).replaceFirst("^its ", "their "), name, null, null);
      case TIME -> new FeedStatus.Moved(count, "their next attempts", null, null, cause.millis());
      case KEY ->
          describeKey(
              name,
              count,
              feed,
              "an earlier message of their " + (MessageKeys.shown(name) == null ? "feed" : "key"));
    };
  }

  private static FeedStatus.Moved describeKey(String key, long count, Feed feed, String unheld) {
    String holder = feed.dispatcher().holds.holderOf(key);
    String what = holder == null ? unheld : "the dead letter " + holder;
    return new FeedStatus.Moved(count, what, null, MessageKeys.shown(key), null);
  }

  private static boolean matches(PendingMessage message, Search search) {
    return search.finds(message.shownKey())
        || search.finds(message.origin.correlationId())
        || search.is(message.origin.id());
  }

  private static boolean isExact(PendingMessage message, Search search) {
    return search.is(message.shownKey())
        || search.is(message.origin.correlationId())
        || search.is(message.origin.id());
  }

  private static FeedStatus.Waiting describe(
      Dispatcher.Snapshot seen, Feed feed, List<PartnerStatus> partners, boolean exact) {
    PendingMessage message = seen.message();
    RouteRun.Wait wait = seen.run() == null ? null : seen.run().firstWait();
    String holder = feed.dispatcher().holderOf(message);
    String ofWhat = MessageKeys.WHOLE_QUEUE.equals(message.keys().line()) ? "its feed" : "its key";
    RetryState retries = message.calls.latest();
    String partner = retries.partner().isEmpty() ? null : retries.partner();
    String what;
    if (wait == null && holder != null) {
      what = "the dead letter " + holder + ", which holds " + ofWhat;
    } else if (wait == null && seen.ahead() == null && message.parked) {
      what = "its move to a wait queue, or earlier messages of " + ofWhat + " that are there";
    } else if (wait == null) {
      what =
          seen.ahead() == null
              ? "its feed to continue"
              : "an earlier message of " + ofWhat + " (" + seen.ahead().origin.id() + ")";
    } else if (wait.gate != null) {
      partner = wait.gate;
      what = atGate(partner, partners);
    } else {
      what = wait.what;
    }
    return new FeedStatus.Waiting(
        message.origin.id(),
        message.origin.correlationId(),
        message.shownKey(),
        what,
        partner,
        retries.lastError(),
        retries.attempts(),
        retries.allowed(),
        wait == null ? null : wait.until,
        new KeyCounts(feed).behind(seen),
        exact);
  }

  private static String atGate(String partner, List<PartnerStatus> partners) {
    PartnerStatus gate =
        partners.stream().filter(it -> it.name().equals(partner)).findAny().orElse(null);
    return switch (gate == null ? PartnerStatus.State.OK : gate.state()) {
      case PAUSED -> partner + ", which is paused";
      case CIRCUIT_OPEN -> partner + ", whose circuit is open";
      default -> "its turn at " + partner;
    };
  }
}
