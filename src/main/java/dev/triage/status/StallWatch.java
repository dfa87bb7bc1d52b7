package dev.triage.status;

import dev.triage.delivery.Activity;
import dev.triage.delivery.Dispatcher;
import dev.triage.delivery.Feed;
import dev.triage.delivery.OutageQueue;
import dev.triage.delivery.RouteRun;
import dev.triage.delivery.Workers;
import dev.triage.messaging.WaitQueues;
import dev.triage.model.MessageLifecycle;
import dev.triage.policy.Durations;
import dev.triage.status.StallDetector.Stalled;
import dev.triage.status.StallDetector.State;
import dev.triage.status.StallDetector.Work;
import dev.triage.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Shows one feed's work to a {@link StallDetector}, and puts what that finds into words. */
final class StallWatch {
  /**
   * Why a feed is stalled.
   *
   * @param messages how many messages make no progress
   */
  record Stall(String why, int messages) {}

  /** The work that is not a message. */
  private enum Part {
    RECEIVER,
    CONNECTION,
    QUEUE,
    WAIT_QUEUE
  }

  /** Connecting has timeouts of its own. */
  private static final Duration TO_CONNECT = Duration.ofSeconds(30);

  final BacklogCheck backlog;
  private final OutageQueue ledgerOutage;
  private final Workers workers;
  private final Feed feed;
  private final StallDetector detector = new StallDetector();
  private long tasksDone;
  private volatile @Nullable Stall stall;

  StallWatch(Feed feed, BacklogCheck backlog, OutageQueue ledgerOutage, Workers workers) {
    this.feed = feed;
    this.backlog = backlog;
    this.ledgerOutage = ledgerOutage;
    this.workers = workers;
  }

  /** As of the last look. */
  @Nullable Stall stall() {
    return stall;
  }

  /** Once a second. It waits for neither the broker nor the ledger. */
  void look() {
    Dispatcher.Counts counts = feed.dispatcher().counts();
    List<Dispatcher.Snapshot> messages = feed.dispatcher().snapshot();
    List<Work> all = new ArrayList<>(messages.size() + 3);
    Duration allowed = feed.receiver().subscription() == null ? TO_CONNECT : Duration.ZERO;
    all.add(new Work(Part.RECEIVER, State.DUE, feed.receiver().pulse(), allowed));
    if (feed.receiver().recurringFailure() != null) {
      all.add(due(Part.CONNECTION, counts.delivered() + counts.deadLettered()));
    }
    // While the ledger is unavailable, any step may be waiting out its timeouts.
    if (ledgerOutage.problem() == null) {
      boolean suspended = feed.dispatcher().isSuspended();
      boolean cannotSettle = feed.deadLetterOutage().problem() != null;
      messages.forEach(seen -> all.add(workOf(seen, suspended, cannotSettle)));
    }
    Long expecting = feed.overflow().expecting();
    if (expecting != null && !feed.dispatcher().isSuspended()) {
      all.add(due(Part.WAIT_QUEUE, expecting));
    }
    Long overdue = backlog.overdue();
    if (overdue != null) {
      all.add(due(Part.QUEUE, overdue));
    }
    long doneBefore = tasksDone;
    tasksDone = feed.workers().tasksDone();
    Duration limit = feed.plan().settings().stallAfter();
    List<Stalled> stalled =
        detector.look(workers.nanos(), all, tasksDone != doneBefore, limit).stream()
            .filter(it -> !hasRecovered(it))
            .toList();
    int count = (int) stalled.stream().filter(it -> !(it.work().subject() instanceof Part)).count();
    stall = stalled.isEmpty() ? null : new Stall(describe(stalled.get(0), messages), count);
  }

  /** A feed that has stayed connected since its failures may simply have nothing to settle. */
  private boolean hasRecovered(Stalled stalled) {
    return stalled.work().subject() == Part.CONNECTION
        && !feed.receiver().hasFailedWithin(stalled.lasted());
  }

  private static Work due(Object subject, long progress) {
    return new Work(subject, State.DUE, progress, Duration.ZERO);
  }

  private Work workOf(Dispatcher.Snapshot seen, boolean suspended, boolean cannotSettle) {
    RouteRun run = seen.run();
    if (run == null) {
      // One that is about to be moved has a reason to stay only while others are being moved.
      boolean behindCopies = seen.message().parked && !seen.message().waiting.isLeaving();
      boolean held = behindCopies || feed.dispatcher().holderOf(seen.message()) != null;
      State state = suspended || held || seen.ahead() != null ? State.WAITING : State.DUE;
      long progress = seen.message().waiting.isLeaving() ? feed.overflow().moves() : 0;
      return new Work(seen.message().arrival, state, progress, Duration.ZERO);
    }
    RouteRun.Wait wait = run.firstWait();
    Activity.Now now = run.activity.now();
    State state;
    if (wait != null) {
      boolean over = wait.until != null && wait.until < workers.millis();
      state = over ? State.QUEUED : State.WAITING;
    } else if (cannotSettle && seen.state() == MessageLifecycle.State.FAILING) {
      state = State.WAITING;
    } else if (now.queued()) {
      state = State.QUEUED;
    } else {
      state = now.task() == null ? State.DUE : State.IN_STEP;
    }
    return new Work(seen.message().arrival, state, now.progress(), now.allowed());
  }

  private String describe(Stalled stalled, List<Dispatcher.Snapshot> messages) {
    String time = Durations.text(Duration.ofSeconds(stalled.lasted().toSeconds()));
    Object subject = stalled.work().subject();
    if (!(subject instanceof Part part)) {
      Dispatcher.Snapshot seen =
          messages.stream()
              .filter(it -> subject.equals(it.message().arrival))
              .findAny()
              .orElseThrow();
      return describe(seen, stalled.work().state(), time);
    }
    return switch (part) {
      case RECEIVER ->
          ("The thread that receives its messages has made no progress for %s. Its `key` expression or"
                  + " the broker may be hanging. If that does not end, restart Triage.")
              .formatted(time);
      case CONNECTION ->
          "It keeps losing its queue, and has settled nothing for %s. The latest failure: %s."
              .formatted(time, feed.receiver().recurringFailure());
      case WAIT_QUEUE ->
          "The broker has sent nothing from %s for %s, though messages there can go. Check its memory and its log."
              .formatted(WaitQueues.patternOf(feed.plan().queue()), time);
      case QUEUE ->
          "It has room, but the broker has not sent it a message that has been on its queue for %s. %s"
              .formatted(time, backlog.probe.advice(messages.size()));
    };
  }

  private static String describe(Dispatcher.Snapshot seen, State state, String time) {
    String key = seen.message().shownKey();
    String message =
        "Message "
            + seen.message().origin.id()
            + (key == null ? "" : " of the key " + Text.shorten(key, 100));
    Activity.Task task = seen.run() == null ? null : seen.run().activity.now().task();
    if (state == State.QUEUED) {
      return "%s has waited %s for a thread. Steps that block have all of its feed's threads."
          .formatted(message, time);
    } else if (state == State.IN_STEP && task != null) {
      return ("%s has been in %s for %s. If that hangs, give it a timeout of its own and restart"
              + " Triage. If it is only slow, raise the feed's `stall-after`.")
          .formatted(message, task.name(), time);
    } else if (seen.run() == null && seen.message().waiting.isLeaving()) {
      return ("%s is to go to a wait queue, and the broker has taken none for %s. Check its memory"
              + " and its log.")
          .formatted(message, time);
    }
    return "%s has neither run nor waited for anything for %s. See the log, and restart Triage."
        .formatted(message, time);
  }
}
