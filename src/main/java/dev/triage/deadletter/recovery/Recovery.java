package dev.triage.deadletter.recovery;

import static dev.triage.deadletter.recovery.Job.State.DONE;
import static dev.triage.deadletter.recovery.Job.State.INCOMPLETE;

import dev.triage.config.Secrets;
import dev.triage.deadletter.MessageProperties;
import dev.triage.deadletter.recovery.Job.Result;
import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.DeadLetterIndex.Hold;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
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
  private final HoldMarkers markers;
  private final Jobs jobs;
  private final Ledger ledger;
  private final Secrets secrets;

  Recovery(
      Catalogue catalogue,
      DeadLetterScans scans,
      HoldMarkers markers,
      Jobs jobs,
      Ledger ledger,
      Secrets secrets) {
    this.catalogue = catalogue;
    this.filter = new ReplayFilter(catalogue, ledger);
    this.scans = scans;
    this.markers = markers;
    this.jobs = jobs;
    this.ledger = ledger;
    this.secrets = secrets;
  }

  /** Changes nothing. */
  public Plan plan(Selection selection, Options options) {
    List<Match> chosen = catalogue.choose(selection);
    JobCounts t = new JobCounts();
    List<Match> sendable = filter.sendable(chosen, options, t);
    long overtaken =
        sendable.stream()
            .filter(one -> one.standing() == Standing.OVERTAKEN && !options.force())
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
      ledger.audit().add(actor, "replay", subject(sendable, selection) + flags);
    }
    Replay replay =
        new Replay(
            job,
            options,
            new ReplayTracker(ledger.deadLetters(), job, settle),
            new BodyEdit(ledger, secrets, actor),
            markers);
    return jobs.start(job, () -> replay.run(scans, sendable));
  }

  public Job discard(Selection selection, Actor actor) {
    List<Match> chosen = catalogue.choose(selection);
    ledger.audit().add(actor, "discard", subject(chosen, selection));
    Job job = jobs.create("discard", actor.who());
    job.update(counts -> counts.selected = chosen.size());
    return jobs.start(job, () -> discard(chosen, job));
  }

  private Result discard(List<Match> chosen, Job job) throws BrokerException {
    for (List<Match> ofQueue : byQueue(chosen)) {
      Set<Revision> wanted = ofQueue.stream().map(Match::revision).collect(Collectors.toSet());
      try (DeadLetterScan scan = scans.open(ofQueue.get(0).queue(), job, TIMEOUT)) {
        DeadLetter letter;
        while ((letter = scan.find(wanted::remove)) != null) {
          scan.discard(letter, () -> job.update(counts -> counts.discarded++));
        }
      }
      job.update(counts -> counts.gone += wanted.size());
    }
    JobCounts t = job.progress().counts();
    return new Result(t.discarded == t.selected ? DONE : INCOMPLETE, JobReport.of(t));
  }

  /** Lets the messages behind a dead letter go, and keeps it. Null if it holds nothing. */
  public @Nullable Job endHold(String id, Actor actor) {
    Hold hold = ledger.deadLetters().hold(Selection.typed(id));
    if (hold == null) {
      return null;
    }
    String queue = catalogue.find(id).queue();
    ledger.audit().add(actor, "skip", hold.id());
    Job job = jobs.create("skip", actor.who());
    return jobs.start(
        job,
        () -> {
          if (hold.state() == DeadLetterIndex.State.OPEN) {
            takeHoldOff(hold.id(), queue, job);
          }
          ledger.deadLetters().endHolds(List.of(hold.id()));
          return new Result(DONE, "The dead letter " + hold.id() + " no longer holds its key.");
        });
  }

  /** On the queue first, or a new ledger would take the hold for unbroken. */
  private void takeHoldOff(String id, String queue, Job job) throws BrokerException {
    try (DeadLetterScan scan = scans.open(queue, job, TIMEOUT)) {
      DeadLetter letter;
      while ((letter = scan.find(revision -> revision.id().equals(id))) != null) {
        Map<String, Object> properties = letter.envelope().properties();
        properties.remove("triageHolds");
        InboundMessage message = MessageProperties.relabel(letter.message(), properties);
        scan.putBack(new DeadLetter(letter.revision(), message, letter.item()));
      }
    }
  }

  /** Makes the index match every dead-letter queue that the ledger knows. */
  public Job sync(Actor actor) {
    Job job = jobs.create("sync", actor.who());
    return jobs.start(
        job,
        () -> {
          for (String queue : ledger.deadLetterQueues().all()) {
            scans.sync(queue, job, TIMEOUT);
          }
          JobCounts t = job.progress().counts();
          String report = JobReport.of(t);
          return new Result(
              DONE,
              String.format(Locale.ROOT, "Read %,d from the dead-letter queues. ", t.read)
                  + (report.isEmpty() ? "The index was already correct." : report));
        });
  }

  /** One list for each dead-letter queue that has any. */
  static Collection<List<Match>> byQueue(List<Match> matches) {
    return matches.stream()
        .collect(Collectors.groupingBy(Match::queue, TreeMap::new, Collectors.toList()))
        .values();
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
