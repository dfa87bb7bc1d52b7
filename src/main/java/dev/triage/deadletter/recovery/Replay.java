package dev.triage.deadletter.recovery;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.deadletter.recovery.Job.State;
import dev.triage.deadletter.recovery.OrderedScan.Answer;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.deadletter.recovery.ReplayPace.Wait;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/**
 * Sends chosen dead letters back to their source queues. That can take hours, so between two of
 * them it gives its dead-letter queue to any other scan that asks.
 */
final class Replay {
  /** A replay that has given way does not fail for it. */
  private static final Duration RESUME_TIMEOUT = Duration.ofDays(1);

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
        String queue = ofQueue.get(0).queue();
        List<Match> left = scan(scans, queue, ofQueue, Recovery.TIMEOUT);
        while (!left.isEmpty()) {
          scans.giveWay(queue, job);
          awaitTurn(left.get(0).source(), () -> false);
          left = scan(scans, queue, left, RESUME_TIMEOUT);
        }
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

  /** Returns those that are left because it has given way. */
  private List<Match> scan(
      DeadLetterScans scans, String queue, List<Match> chosen, Duration timeout)
      throws BrokerException {
    hasSent = false;
    try (DeadLetterScan scan = scans.open(queue, job, timeout)) {
      BooleanSupplier requested = scans.watchRequests(queue, job);
      return new OrderedScan(scan, chosen, (letter, to) -> take(scan, letter, to, requested)).run();
    }
  }

  private Answer take(
      DeadLetterScan scan, DeadLetter letter, String source, BooleanSupplier requested)
      throws BrokerException {
    job.checkCancelled();
    if (pace.waitFor(source) != null) {
      scan.commit();
      if (!awaitTurn(source, requested)) {
        return Answer.LATER;
      }
    }
    if (pace.isStopped(source)) {
      return Answer.REFUSED;
    } else if (hasSent && requested.getAsBoolean()) {
      return Answer.LATER;
    }
    send(scan, letter, source);
    return Answer.TAKEN;
  }

  /** False if it gave up waiting. */
  private boolean awaitTurn(String source, BooleanSupplier giveUp) {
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
