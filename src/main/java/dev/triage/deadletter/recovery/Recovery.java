package dev.triage.deadletter.recovery;

import dev.triage.config.Secrets;
import dev.triage.deadletter.recovery.Job.Outcome;
import dev.triage.ledger.Audit;
import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.Ledger;
import dev.triage.ledger.LetterQueues;
import dev.triage.ledger.LetterSearch.Match;
import dev.triage.ledger.Letters;
import dev.triage.ledger.Letters.Life;
import jakarta.jms.JMSException;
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
   * @param force send what is or may be superseded or would supersede an earlier letter, and go on
   *     even if the first ones fail
   * @param confirmUnknown a person has made sure that calls of unknown outcome may be repeated
   * @param body a new body, for a single letter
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

  /** How long to wait for another pass to end. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Catalogue catalogue;
  private final ReplayFilter screening;
  private final QueueScans passes;
  private final Jobs jobs;
  private final Letters letters;
  private final LetterQueues queues;
  private final Audit audit;
  private final Secrets secrets;

  public Recovery(
      Catalogue catalogue,
      QueueScans passes,
      Jobs jobs,
      Ledger ledger,
      Audit audit,
      Secrets secrets) {
    this.catalogue = catalogue;
    this.screening = new ReplayFilter(catalogue, ledger);
    this.passes = passes;
    this.jobs = jobs;
    this.letters = new Letters(ledger);
    this.queues = new LetterQueues(ledger);
    this.audit = audit;
    this.secrets = secrets;
  }

  /** Changes nothing. */
  public Plan plan(Selection selection, Options options) {
    List<Match> chosen = catalogue.choose(selection);
    JobCounts t = new JobCounts();
    List<Match> sendable = screening.sendable(chosen, options, t);
    long overtaken =
        options.force()
            ? 0
            : sendable.stream().filter(one -> one.standing().equals(Letters.OVERTAKEN)).count();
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
    Job job = new Job("replay", actor.who());
    List<Match> sendable = new ArrayList<>();
    job.update(tally -> sendable.addAll(screening.sendable(chosen, options, tally)));
    if (!sendable.isEmpty()) {
      String flags =
          (options.force() ? " --force" : "")
              + (options.confirmUnknown() ? " --confirm-unknown" : "");
      audit.add(actor, "replay", subject(sendable, selection) + flags);
    }
    BodyEdit edited = new BodyEdit(letters, audit, secrets, actor);
    ReplayTracker returns = new ReplayTracker(letters, job, settle);
    Replay replay = new Replay(job, options, returns, edited);
    return jobs.start(
        job,
        () -> {
          for (Map.Entry<String, List<Match>> queue : byQueue(sendable).entrySet()) {
            try (QueueScan pass = passes.open(queue.getKey(), job, PATIENCE)) {
              replay.run(pass, queue.getValue());
            } catch (CancellationException e) {
              returns.look();
              throw e;
            }
          }
          returns.awaitAll();
          JobCounts t = job.progress().counts();
          if (!replay.whyStopped().isEmpty()) {
            return new Outcome("stopped", replay.whyStopped() + " " + JobReport.of(t));
          }
          return new Outcome(t.delivered == t.selected ? "done" : "incomplete", JobReport.of(t));
        });
  }

  public Job discard(Selection selection, Actor actor) {
    List<Match> chosen = catalogue.choose(selection);
    audit.add(actor, "discard", subject(chosen, selection));
    Job job = new Job("discard", actor.who());
    job.update(tally -> tally.selected = chosen.size());
    return jobs.start(
        job,
        () -> {
          for (Map.Entry<String, List<Match>> queue : byQueue(chosen).entrySet()) {
            discard(queue.getKey(), queue.getValue(), job);
          }
          JobCounts t = job.progress().counts();
          return new Outcome(t.discarded == t.selected ? "done" : "incomplete", JobReport.of(t));
        });
  }

  private void discard(String queue, List<Match> chosen, Job job) throws JMSException {
    Set<Life> wanted = chosen.stream().map(Match::life).collect(Collectors.toSet());
    try (QueueScan pass = passes.open(queue, job, PATIENCE)) {
      for (QueueScan.Letter letter = pass.next(); letter != null; letter = pass.next()) {
        if (wanted.remove(letter.life())) {
          pass.discard(letter, () -> job.update(tally -> tally.discarded++));
        } else {
          pass.putBack(letter);
        }
      }
    }
    job.update(tally -> tally.gone += wanted.size());
  }

  /** Makes the index match every dead-letter queue that the ledger knows. */
  public Job sync(Actor actor) {
    Job job = new Job("sync", actor.who());
    return jobs.start(
        job,
        () -> {
          for (String queue : queues.all()) {
            passes.sync(queue, job, PATIENCE);
          }
          JobCounts t = job.progress().counts();
          String report = JobReport.of(t);
          return new Outcome(
              "done",
              String.format(Locale.ROOT, "Read %,d from the dead-letter queues. ", t.read)
                  + (report.isEmpty() ? "The index was right." : report));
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
        count + (matches.size() == 1 ? " letter: " : " letters: ") + selection.describe() + ids);
  }
}
