package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.recovery.Job.Result;
import dev.triage.ledger.Audit;
import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.sql.DeadLetterQueues;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.messaging.BrokerException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Starts replays, discards and syncs. Each fixes its selection before it returns. */
public final class Recovery {
  /**
   * How to replay.
   *
   * @param perSecond 0 for no limit
   * @param force send what is or may be superseded or would supersede an earlier dead letter, and
   *     go on even if the first ones fail
   * @param confirmUnknown an operator has made sure that calls of unknown outcome may be repeated
   * @param body a new body, for a single dead letter
   */
  @SuppressWarnings("ArrayRecordComponent") // Up to 4 MB, and only read.
  public record Options(
      double perSecond, boolean force, boolean confirmUnknown, byte @Nullable [] body) {
    public static final Options PLAIN = new Options(0, false, false, null);
  }

  /**
   * What a replay would do. The other counts are those of {@link JobCounts}.
   *
   * @param until give this as the selection's {@code until} to replay no more than was planned
   * @param overtaken how many of those to be sent would return as superseded
   * @param message what would not be delivered and why, and what a new body would not reach; or
   *     empty
   */
  public record Plan(
      long selected,
      long toSend,
      long overtaken,
      long unconfirmed,
      long unsure,
      long sourceless,
      long blocked,
      List<String> blockedBy,
      long finishedCalls,
      long pinnedCalls,
      long until,
      String message) {}

  /** How long to wait for another scan to end. */
  static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final Catalogue catalogue;
  private final ReplayFilter filter;
  private final DeadLetterScans scans;
  private final Jobs jobs;
  private final SqlDeadLetterIndex index;
  private final DeadLetterQueues queues;
  private final Audit audit;
  private final Secrets secrets;

  Recovery(Catalogue catalogue, DeadLetterScans scans, Jobs jobs, Ledger ledger, Secrets secrets) {
    this.catalogue = catalogue;
    this.filter = new ReplayFilter(catalogue, ledger);
    this.scans = scans;
    this.jobs = jobs;
    this.index = new SqlDeadLetterIndex(ledger);
    this.queues = new DeadLetterQueues(ledger);
    this.audit = ledger.audit();
    this.secrets = secrets;
  }

  /** Changes nothing. */
  public Plan plan(Selection selection, Options options) {
    List<Match> chosen = catalogue.choose(selection);
    JobCounts t = new JobCounts();
    List<Match> sendable = filter.sendable(chosen, options, t);
    long overtaken =
        options.force()
            ? 0
            : sendable.stream()
                .filter(one -> one.standing().equals(DeadLetterIndex.OVERTAKEN))
                .count();
    return new Plan(
        chosen.size(),
        sendable.size(),
        overtaken,
        t.unconfirmed,
        t.unsure,
        t.sourceless,
        t.blocked,
        List.copyOf(t.blockedBy),
        t.finishedCalls,
        t.pinnedCalls,
        chosen.stream().mapToLong(Match::deadAt).max().orElseThrow(),
        JobReport.ofPlan(t, overtaken));
  }

  /** Waits up to {@code settle} for the next replayed message to be delivered or to fail again. */
  public Job replay(Selection selection, Options options, Duration settle, Actor actor) {
    List<Match> chosen = catalogue.choose(selection);
    Job job = jobs.create("replay", actor.who());
    List<Match> sendable = new ArrayList<>();
    job.update(counts -> sendable.addAll(filter.sendable(chosen, options, counts)));
    if (!sendable.isEmpty()) {
      String flags =
          (options.force() ? " --force" : "")
              + (options.confirmUnknown() ? " --confirm-unknown" : "");
      audit.add(actor, "replay", subject(sendable, selection) + flags);
    }
    BodyEdit edited = new BodyEdit(index, audit, secrets, actor);
    ReplayTracker tracker = new ReplayTracker(index, job, settle);
    Replay replay = new Replay(job, options, tracker, edited);
    return jobs.start(
        job,
        () -> {
          for (Map.Entry<String, List<Match>> queue : byQueue(sendable).entrySet()) {
            try (DeadLetterScan scan = scans.open(queue.getKey(), job, TIMEOUT)) {
              replay.run(scan, queue.getValue());
            } catch (CancellationException e) {
              tracker.poll();
              throw e;
            }
          }
          tracker.awaitAll();
          JobCounts t = job.progress().counts();
          if (!replay.whyStopped().isEmpty()) {
            return new Result("stopped", replay.whyStopped() + " " + JobReport.of(t));
          }
          return new Result(t.delivered == t.selected ? "done" : "incomplete", JobReport.of(t));
        });
  }

  public Job discard(Selection selection, Actor actor) {
    List<Match> chosen = catalogue.choose(selection);
    audit.add(actor, "discard", subject(chosen, selection));
    Job job = jobs.create("discard", actor.who());
    job.update(counts -> counts.selected = chosen.size());
    return jobs.start(
        job,
        () -> {
          for (Map.Entry<String, List<Match>> queue : byQueue(chosen).entrySet()) {
            discard(queue.getKey(), queue.getValue(), job);
          }
          JobCounts t = job.progress().counts();
          return new Result(t.discarded == t.selected ? "done" : "incomplete", JobReport.of(t));
        });
  }

  private void discard(String queue, List<Match> chosen, Job job) throws BrokerException {
    Set<Revision> wanted = chosen.stream().map(Match::revision).collect(Collectors.toSet());
    try (DeadLetterScan scan = scans.open(queue, job, TIMEOUT)) {
      for (DeadLetter letter = scan.next(); letter != null; letter = scan.next()) {
        if (wanted.remove(letter.revision())) {
          scan.discard(letter, () -> job.update(counts -> counts.discarded++));
        } else {
          scan.putBack(letter);
        }
      }
    }
    job.update(counts -> counts.gone += wanted.size());
  }

  /** Makes the index match every dead-letter queue that the ledger knows. */
  public Job sync(Actor actor) {
    Job job = jobs.create("sync", actor.who());
    return jobs.start(
        job,
        () -> {
          for (String queue : queues.all()) {
            scans.sync(queue, job, TIMEOUT);
          }
          JobCounts t = job.progress().counts();
          String report = JobReport.of(t);
          return new Result(
              "done",
              String.format(Locale.ROOT, "Read %,d from the dead-letter queues. ", t.read)
                  + (report.isEmpty() ? "The index was already correct." : report));
        });
  }

  private static Map<String, List<Match>> byQueue(List<Match> matches) {
    return matches.stream()
        .collect(Collectors.groupingBy(Match::queue, TreeMap::new, Collectors.toList()));
  }

  private String subject(List<Match> matches, Selection selection) {
    String count = String.format(Locale.ROOT, "%,d", matches.size());
    String ids =
        matches.size() > 10 || !selection.ids().isEmpty()
            ? ""
            : matches.stream().map(Match::id).collect(Collectors.joining(" ", " (", ")"));
    return secrets.mask(
        count
            + (matches.size() == 1 ? " dead letter: " : " dead letters: ")
            + selection.describe()
            + ids);
  }
}
