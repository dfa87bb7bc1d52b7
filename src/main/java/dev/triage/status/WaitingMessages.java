package dev.triage.status;

import static dev.triage.delivery.waiting.WaitCause.Kind.TIME;

import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import dev.triage.delivery.PendingMessage;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.waiting.WaitCause;
import dev.triage.gate.PartnerStatus;
import dev.triage.model.RetryState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says who waits for what, and until when: how many wait, and the oldest of them. */
record WaitingMessages(int count, List<FeedStatus.Waiting> shown) {
  /** Counts all that wait, and describes the oldest that match the search, up to the limit. */
  static WaitingMessages among(
      Feed feed, List<PartnerStatus> partners, @Nullable String search, int limit) {
    List<FeedStatus.Waiting> shown = new ArrayList<>();
    int count = 0;
    for (Dispatcher.Snapshot seen : feed.dispatcher().snapshot()) {
      RouteRun.Wait wait = seen.run() == null ? null : seen.run().firstWait();
      if (wait != null || seen.run() == null) {
        count++;
        if (shown.size() < limit && matches(seen.message(), search)) {
          shown.add(describe(seen, feed, wait, partners));
        }
      }
    }
    return new WaitingMessages(count, shown);
  }

  /** The groups on the wait queues. A search must be a whole key to find that key's messages. */
  static List<FeedStatus.Moved> onWaitQueues(
      Feed feed, List<PartnerStatus> partners, @Nullable String search, int limit) {
    long ofKey = search == null ? 0 : feed.overflow().countOf(search);
    if (search != null && ofKey > 0) {
      return List.of(describeKey(search, ofKey, feed, "their turn"));
    }
    return feed.overflow().summary().causes().stream()
        .filter(
            it ->
                search == null || (it.cause().kind() != TIME && it.cause().name().contains(search)))
        .limit(limit)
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
      case KEY -> describeKey(name, count, feed, "an earlier message of their key");
    };
  }

  private static FeedStatus.Moved describeKey(String key, long count, Feed feed, String unheld) {
    String holder = feed.dispatcher().holds.holderOf(key);
    String what = holder == null ? unheld : "the dead letter " + holder;
    return new FeedStatus.Moved(count, what, null, key, null);
  }

  private static boolean matches(PendingMessage message, @Nullable String search) {
    String key = message.keys().entity();
    return search == null
        || (key != null && key.contains(search))
        || message.origin.id().equals(search)
        || message.origin.correlationId().contains(search);
  }

  private static FeedStatus.Waiting describe(
      Dispatcher.Snapshot seen,
      Feed feed,
      RouteRun.@Nullable Wait wait,
      List<PartnerStatus> partners) {
    PendingMessage message = seen.message();
    String holder = feed.dispatcher().holderOf(message);
    String line = message.keys().line();
    long moved = line == null || message.parked ? 0 : feed.overflow().countOf(line);
    RetryState retries = message.calls.latest();
    String partner = retries.partner().isEmpty() ? null : retries.partner();
    String what;
    if (wait == null && holder != null) {
      what = "the dead letter " + holder + ", which holds its key";
    } else if (wait == null && seen.ahead() == null && message.parked) {
      what = "its move to a wait queue, or earlier messages of its key that are there";
    } else if (wait == null) {
      what =
          seen.ahead() == null
              ? "its feed to continue"
              : "an earlier message of its key (" + seen.ahead().origin.id() + ")";
    } else if (wait.gate != null) {
      partner = wait.gate;
      what = atGate(partner, partners);
    } else {
      what = wait.what;
    }
    return new FeedStatus.Waiting(
        message.origin.id(),
        message.origin.correlationId(),
        message.keys().entity(),
        what,
        partner,
        retries.lastError(),
        retries.attempts(),
        retries.allowed(),
        wait == null ? null : wait.until,
        seen.behind() + moved);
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
