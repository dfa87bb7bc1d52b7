package dev.triage.deadletter.recovery;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.deadletter.recovery.Job.State;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;

/** Sends chosen dead letters back to their source queues, at a pace, after trying a few of them. */
final class Replay {
  /** How many go to each source queue before the replay waits to see what becomes of them. */
  private static final int TRIAL = 10;

  /** After a delay, at most this much of the pace is made up in a burst. */
  private static final long CATCH_UP_NANOS = 50_000_000;

  private final Job job;
  private final Options options;
  private final ReplayTracker tracker;
  private final BodyEdit edited;
  private final HoldMarkers markers;
  private final Map<String, List<Revision>> onTrial = new HashMap<>();
  private final Map<String, Boolean> mayContinue = new HashMap<>();
  private final List<String> stops = new ArrayList<>();
  private long nextAt;

  Replay(Job job, Options options, ReplayTracker tracker, BodyEdit edited, HoldMarkers markers) {
    this.job = job;
    this.options = options;
    this.tracker = tracker;
    this.edited = edited;
    this.markers = markers;
    this.nextAt = job.clock().nanos();
  }

  /** Takes each dead-letter queue's share in its original order, and waits for what comes of it. */
  Job.Result run(DeadLetterScans scans, List<Match> chosen) throws BrokerException {
    for (List<Match> ofQueue : Recovery.byQueue(chosen)) {
      try (DeadLetterScan scan = scans.open(ofQueue.get(0).queue(), job, Recovery.TIMEOUT)) {
        int absent = new OrderedScan(scan, ofQueue, (letter, to) -> send(scan, letter, to)).run();
        job.update(counts -> counts.gone += absent);
      } catch (CancellationException e) {
        tracker.poll();
        throw e;
      }
    }
    tracker.awaitAll();
    JobCounts t = job.progress().counts();
    if (!stops.isEmpty()) {
      return new Job.Result(State.STOPPED, String.join(" ", stops) + " " + JobReport.of(t));
    }
    return new Job.Result(
        t.delivered == t.selected ? State.DONE : State.INCOMPLETE, JobReport.of(t));
  }

  private boolean send(DeadLetterScan scan, DeadLetter letter, String source)
      throws BrokerException {
    if (!options.force() && !mayGoOn(scan, source, letter.revision())) {
      return false;
    }
    keepPace(scan);
    Envelope was = letter.envelope();
    Map<String, Object> envelope = was.replayProperties(options.force(), options.confirmUnknown());
    byte[] body = options.body();
    InboundMessage message = body == null ? letter.message() : edited.of(letter, body);
    markers.beforeReplay(letter, was);
    Revision revision = letter.revision();
    scan.replay(
        letter,
        source,
        MessageProperties.relabel(message, envelope),
        () -> tracker.expect(revision));
    tracker.pollIfDue();
    return true;
  }

  private boolean mayGoOn(DeadLetterScan scan, String source, Revision next)
      throws BrokerException {
    List<Revision> trial = onTrial.computeIfAbsent(source, name -> new ArrayList<>());
    if (!mayContinue.containsKey(source) && trial.size() >= TRIAL) {
      scan.commit();
      job.doing("Waiting for the result of the first " + TRIAL + " messages");
      switch (tracker.awaitTrial(trial)) {
        case DELIVERED -> mayContinue.put(source, true);
        case FAILED -> stop(source, "failed again. Fix the cause, or add --force.");
        case WAITING ->
            stop(source, "have not been delivered yet. Try again once they are, or add --force.");
        // These made no call, so they say nothing about the rest.
        case SUPERSEDED, RETURNED -> trial.clear();
      }
      job.doing("Replaying");
    }
    if (!mayContinue.containsKey(source)) {
      trial.add(next);
    }
    return mayContinue.getOrDefault(source, true);
  }

  private void stop(String source, String why) {
    mayContinue.put(source, false);
    stops.add("Stopped, because the first messages replayed to " + source + " " + why);
  }

  private void keepPace(DeadLetterScan scan) throws BrokerException {
    if (options.perSecond() > 0) {
      if (nextAt - job.clock().nanos() > 0) {
        scan.commit();
        job.sleep((nextAt - job.clock().nanos()) / 1_000_000);
      }
      long earliest = job.clock().nanos() - CATCH_UP_NANOS;
      nextAt = (nextAt - earliest > 0 ? nextAt : earliest) + (long) (1e9 / options.perSecond());
    }
  }
}
