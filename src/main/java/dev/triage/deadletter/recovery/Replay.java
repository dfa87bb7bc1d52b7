package dev.triage.deadletter.recovery;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.deadletter.recovery.Job.State;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.deadletter.recovery.ReplayPace.Wait;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * Sends chosen dead letters back to their source queues. That can take hours, so it gives way to
 * another scan between any two of them.
 */
final class Replay {
  private final Job job;
  private final Options options;
  private final ReplayTracker tracker;
  private final ReplayPace pace;
  private final BodyEdit edited;
  private final HoldMarkers markers;

  /** Each scan sends at least one, or two replays could give way to each other for ever. */
  private boolean hasSent;

  Replay(Job job, Options options, ReplayTracker tracker, BodyEdit edited, HoldMarkers markers) {
    this.job = job;
    this.options = options;
    this.tracker = tracker;
    this.pace = new ReplayPace(job, options, tracker);
    this.edited = edited;
    this.markers = markers;
  }

  /** Takes each dead-letter queue's share in its original order, and waits for what comes of it. */
  Job.Result run(DeadLetterScans scans, List<Match> chosen) throws BrokerException {
    try {
      for (List<Match> ofQueue : Recovery.byQueue(chosen)) {
        QueueReplay work = new QueueReplay(ofQueue);
        scans.run(ofQueue.get(0).queue(), work.left, job, Recovery.TIMEOUT, work);
      }
    } catch (CancellationException e) {
      tracker.poll();
      throw e;
    }
    tracker.awaitAll();
    JobCounts t = job.progress().counts();
    if (!pace.stops().isEmpty()) {
      return new Job.Result(State.STOPPED, String.join(" ", pace.stops()) + " " + JobReport.of(t));
    }
    return new Job.Result(
        t.delivered == t.selected ? State.DONE : State.INCOMPLETE, JobReport.ofReplay(t));
  }

  private final class QueueReplay implements DeadLetterScans.Work {
    private final List<Match> chosen;
    private final Set<Revision> left;

    QueueReplay(List<Match> chosen) {
      this.chosen = chosen;
      this.left = Recovery.revisionsOf(chosen);
    }

    @Override
    public void in(DeadLetterScan scan) throws BrokerException {
      hasSent = false;
      new OrderedScan(scan, chosen, left, (letter, source) -> take(scan, letter, source)).run();
    }

    @Override
    public void awaitTurn() {
      chosen.stream()
          .filter(match -> left.contains(match.revision()))
          .findFirst()
          .ifPresent(next -> awaitPace(next.source(), () -> false));
    }
  }

  private boolean take(DeadLetterScan scan, DeadLetter letter, String source)
      throws BrokerException {
    job.checkCancelled();
    if (pace.waitFor(source) != null) {
      scan.commit();
      if (!awaitPace(source, scan::isRequested)) {
        scan.giveWay();
      }
    }
    if (pace.isStopped(source)) {
      return false;
    } else if (hasSent && scan.isRequested()) {
      scan.giveWay();
    }
    send(scan, letter, source);
    return true;
  }

  /** False if it gave up waiting. */
  private boolean awaitPace(String source, BooleanSupplier giveUp) {
    for (Wait wait = pace.waitFor(source); wait != null; wait = pace.waitFor(source)) {
      if (giveUp.getAsBoolean()) {
        return false;
      }
      job.doing(wait.why());
      job.sleep(wait.millis());
    }
    return true;
  }

  private void send(DeadLetterScan scan, DeadLetter letter, String source) throws BrokerException {
    job.doing("Replaying");
    Envelope was = letter.envelope();
    Map<String, Object> envelope = options.propertiesFor(was);
    byte[] body = options.body();
    InboundMessage message = body == null ? letter.message() : edited.of(letter, body);
    markers.beforeReplay(letter, was);
    Revision revision = letter.revision();
    hasSent = true;
    pace.sending(source, revision);
    scan.replay(
        letter,
        source,
        MessageProperties.relabel(message, envelope),
        () -> tracker.expect(revision));
    if (body != null) {
      scan.commit();
      edited.finish(revision.id(), message);
    }
  }
}
