package dev.triage.status;

import dev.triage.alert.AlertCondition;
import dev.triage.alert.AlertCondition.Problem;
import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import dev.triage.delivery.FeedPlan;
import dev.triage.delivery.Receiver;
import dev.triage.gate.PartnerStatus;
import dev.triage.ledger.PauseStore.Pause;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a feed is doing, in words for its status and its alerts. */
record FeedReport(Feed feed, StallWatch.@Nullable Stall stall, @Nullable Pause pause) {
  /** A busy feed is full much of the time. It needs an operator only if nothing leaves it. */
  private static final long STUCK = TimeUnit.SECONDS.toNanos(10);

  private static final long OUT_OF_ORDER_LASTS = TimeUnit.HOURS.toNanos(1);

  FeedStatus status(List<PartnerStatus> partners, Search search) {
    FeedPlan plan = feed.plan();
    String state = "running";
    String why = null;
    String cannotMove = feed.overflow().problem(plan);
    if (stall != null) {
      state = "stalled";
      why = stall.why();
    } else if (feed.receiver().problem() != null) {
      state = "disconnected";
      why = feed.receiver().problem();
    } else if (pause != null) {
      state = "paused";
      why = pause.why();
    } else if (feed.receiver().isStandby()) {
      state = "standby";
      why = feed.receiver().standbyReason();
    } else if (cannotMove != null
        && (feed.dispatcher().isFull() || !feed.overflow().mayReceive())) {
      state = "full";
      why = cannotMove;
    } else if (feed.sideCalls().areTooMany()) {
      state = "full";
      why = "Its side calls wait for their partner, and it receives no more until some are made.";
    } else if (feed.dispatcher().isFull()) {
      state = "full";
      why =
          "It is at its limit of unacknowledged messages, and receives no more until some are settled.";
    }
    Dispatcher.Counts counts = feed.dispatcher().counts();
    WaitingMessages waits = WaitingMessages.among(feed, partners, search);
    HeldKeys held = HeldKeys.of(feed);
    long moved = feed.overflow().summary().messages();
    return new FeedStatus(
        plan.name(),
        plan.queue(),
        plan.settings().order().toString(),
        state,
        why == null ? null : plan.secrets().mask(why),
        counts.messages(),
        counts.bytes(),
        counts.delivered(),
        counts.deadLettered(),
        waits.count() + moved,
        waits.matching(),
        waits.shown(),
        moved,
        WaitingMessages.onWaitQueues(feed, partners, search),
        held.all().size(),
        held.behind(),
        held.matching(search));
  }

  Stream<AlertCondition> conditions(boolean explained, Set<String> inTrouble, long nanos) {
    List<AlertCondition> conditions = new ArrayList<>();
    String name = feed.name();
    Dispatcher.Counts counts = feed.dispatcher().counts();
    long messages = counts.messages() + feed.overflow().summary().messages();
    String writeProblem = feed.deadLetterOutage().problem();
    if (pause != null) {
      Problem reason = pause.credential() == null ? Problem.PAUSED : Problem.CREDENTIAL;
      String text =
          "%s Its messages wait on their queue. To continue, run `triage resume %s`."
              .formatted(pause.why(), name);
      conditions.add(
          new AlertCondition(name, "", reason.toString(), 0, messages, text, pause.beganAt()));
    } else if (feed.dispatcher().isFull() && counts.idleNanos() > STUCK) {
      String text =
          "It is at its limit of unacknowledged messages, and receives no more. `triage status` says what they wait for.";
      conditions.add(condition(Problem.FEED_FULL, messages, text));
    }
    String cannotMove = feed.overflow().problem(feed.plan());
    if (!explained && cannotMove != null) {
      conditions.add(condition(Problem.CANNOT_MOVE, messages, cannotMove));
    }
    HeldKeys held = HeldKeys.of(feed);
    if (held.behind() > 0) {
      conditions.add(condition(Problem.HELD, held.behind(), held.advice()));
    }
    BlockedKeys blocked = BlockedKeys.of(feed, inTrouble);
    if (blocked.behind() > 0) {
      conditions.add(condition(Problem.KEY_BLOCKED, blocked.behind(), blocked.advice()));
    }
    if (!explained && stall != null) {
      conditions.add(condition(Problem.STALLED, stall.messages(), stall.why()));
    }
    Receiver.Overtaken overtaken = feed.receiver().overtaken();
    if (overtaken.count() > 0 && nanos - overtaken.lastNanos() < OUT_OF_ORDER_LASTS) {
      String text =
          "The broker sent messages ahead of earlier ones of their key, because of their priority, and"
              + " they were delivered in that order. Give all messages of a key the same priority, or on"
              + " ActiveMQ Classic remove prioritizedMessages=\"true\" from the policy for %s.";
      conditions.add(
          condition(Problem.OUT_OF_ORDER, overtaken.count(), text.formatted(feed.plan().queue())));
    }
    if (!explained && writeProblem != null) {
      String text =
          "Feed %s cannot write to %s: %s. The messages stay on their queue, and are dead-lettered when it can.";
      conditions.add(
          condition(
              Problem.CANNOT_SETTLE,
              feed.deadLetterOutage().waiting(),
              text.formatted(name, feed.plan().deadLetterQueue(), writeProblem)));
    }
    if (!explained && feed.receiver().hasLastingProblem()) {
      String text =
          "Feed %s cannot receive: %s. Its messages stay on their queue, and it keeps trying.";
      conditions.add(
          condition(Problem.CANNOT_CONSUME, 0, text.formatted(name, feed.receiver().problem())));
    }
    return conditions.stream();
  }

  private AlertCondition condition(Problem reason, long count, String text) {
    return new AlertCondition(feed.name(), "", reason, 0, count, text);
  }
}
