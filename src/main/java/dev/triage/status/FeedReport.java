package dev.triage.status;

import dev.triage.alert.AlertCondition;
import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import dev.triage.delivery.FeedPlan;
import dev.triage.gate.PartnerStatus;
import dev.triage.ledger.PauseStore.Pause;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How a feed is doing, in words for its status and its alerts. */
public record FeedReport(Feed feed, @Nullable Pause pause) {
  /** A busy feed is full much of the time. It needs a person only if nothing leaves it. */
  private static final long STUCK = TimeUnit.SECONDS.toNanos(10);

  private static final long OUT_OF_ORDER_LASTS = TimeUnit.HOURS.toNanos(1);

  public FeedStatus status(List<PartnerStatus> partners, @Nullable String search, int limit) {
    FeedPlan plan = feed.holding.plan();
    String state = "running";
    String why = null;
    StallWatch.Stall stall = feed.stalls.stall();
    if (stall != null) {
      state = "stalled";
      why = stall.why();
    } else if (feed.problem() != null) {
      state = "disconnected";
      why = feed.problem();
    } else if (pause != null) {
      state = "paused";
      why = pause.why();
    } else if (feed.isStandby()) {
      state = "standby";
      why = feed.standbyReason(plan);
    } else if (feed.holding.sideCalls.areTooMany()) {
      state = "full";
      why = "Its side calls wait for their partner, and it receives no more until some are made.";
    } else if (feed.holding.isFull()) {
      state = "full";
      why = "It holds all it may, and receives no more until some are settled.";
    }
    Dispatcher.Counts counts = feed.holding.counts();
    WaitingMessages waits = new WaitingMessages(feed.holding.see(), partners, search, limit);
    return new FeedStatus(
        plan.name(),
        plan.queue(),
        plan.settings().order().toString(),
        state,
        why == null ? null : plan.secrets().mask(why),
        counts.held(),
        counts.bytes(),
        counts.delivered(),
        counts.deadLettered(),
        waits.count(),
        waits.shown());
  }

  /** {@code explained} leaves out what follows from the broker or the ledger being away. */
  public List<AlertCondition> concerns(boolean explained) {
    List<AlertCondition> concerns = new ArrayList<>();
    String name = feed.name();
    Dispatcher.Counts counts = feed.holding.counts();
    String burials = feed.holding.burials.problem();
    if (pause != null) {
      String reason =
          pause.credential() == null ? AlertCondition.PAUSED : AlertCondition.CREDENTIAL;
      String text =
          "%s Its messages wait on their queue. To go on, run `triage resume %s`."
              .formatted(pause.why(), name);
      concerns.add(new AlertCondition(name, "", reason, 0, counts.held(), text, pause.beganAt()));
    } else if (feed.holding.isFull() && counts.idleNanos() > STUCK) {
      String text =
          "Its queue waits behind the messages it holds. `triage status` says what they wait for.";
      concerns.add(concern(AlertCondition.FEED_FULL, counts.held(), text));
    }
    StallWatch.Stall stall = feed.stalls.stall();
    if (!explained && stall != null) {
      concerns.add(concern(AlertCondition.STALLED, stall.messages(), stall.why()));
    }
    Feed.Overtaken overtaken = feed.overtaken();
    if (overtaken.count() > 0 && System.nanoTime() - overtaken.lastNanos() < OUT_OF_ORDER_LASTS) {
      String text =
          "The broker sent messages ahead of earlier ones of their key, because of their priority, and"
              + " they were delivered in that order. Remove prioritizedMessages=\"true\" from the broker's"
              + " policy for %s, or give all messages of a key the same priority.";
      concerns.add(
          concern(
              AlertCondition.OUT_OF_ORDER,
              overtaken.count(),
              text.formatted(feed.holding.plan().queue())));
    }
    if (!explained && burials != null) {
      String text =
          "Feed %s cannot write to %s: %s. The messages stay on their queue, and are dead-lettered when it can.";
      concerns.add(
          concern(
              AlertCondition.CANNOT_SETTLE,
              feed.holding.burials.waiting(),
              text.formatted(name, feed.holding.plan().deadLetterQueue(), burials)));
    }
    if (!explained && feed.hasBeenOffItsQueue()) {
      String text =
          "Feed %s cannot receive: %s. Its messages stay on their queue, and it keeps trying.";
      concerns.add(concern(AlertCondition.CANNOT_CONSUME, 0, text.formatted(name, feed.problem())));
    }
    return concerns;
  }

  private AlertCondition concern(String reason, long count, String text) {
    return new AlertCondition(feed.name(), "", reason, 0, count, text);
  }
}
