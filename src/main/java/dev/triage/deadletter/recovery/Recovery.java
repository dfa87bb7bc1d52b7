package dev.triage.deadletter.recovery;

import static dev.triage.deadletter.recovery.Job.State.DONE;
import static dev.triage.deadletter.recovery.Job.State.INCOMPLETE;

import dev.triage.config.Secrets;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.deadletter.recovery.Job.Result;
import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.DeadLetterIndex;
import dev.triage.ledger.DeadLetterIndex.Hold;
import dev.triage.ledger.DeadLetterIndex.Outcome;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.CallKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Starts replays, discards and syncs. Each fixes its selection before it returns. */
public final class Recovery {
  /** Hears of each dead letter once its discard is committed. */
  public interface DiscardListener {
    void discarded(Envelope letter, InboundMessage message, Actor actor);
  }

  /**
   * How to replay.
   *
   * @param perSecond 0 for no limit
   * @param force send what is or may be superseded or would supersede an earlier dead letter, and
   *     go on even if the first ones fail
   * @param confirmUnknown an operator has made sure that calls of unknown outcome may be repeated
   * @param acted set if an operator has made sure that those calls took effect
   * @param body a new body, for a single dead letter
   */
  @SuppressWarnings("ArrayRecordComponent") // Up to 4 MB, and only read.
  public record Options(
      double perSecond,
      boolean force,
      boolean confirmUnknown,
      CallKeys.@Nullable Acted acted,
      byte @Nullable [] body) {
    public static final Options PLAIN = new Options(0, false, false, null);

    /** A reply travels as a property of the message. */
    private static final int LONGEST_REPLY = 8_192;

    public Options {
      if (acted != null && confirmUnknown) {
        throw new IllegalArgumentException(
            "The partner either acted or did not. Confirm only one of the two.");
      } else if (acted != null && acted.reply() != null && acted.reply().length() > LONGEST_REPLY) {
        throw new IllegalArgumentException(
            "A reply may have 8,192 characters. Give only what the route reads.");
      }
    }

    public Options(
        double perSecond, boolean force, boolean confirmUnknown, byte @Nullable [] body) {
      this(perSecond, force, confirmUnknown, null, body);
    }

    /** What the replay of this dead letter carries. */
    Map<String, Object> propertiesFor(Envelope letter) {
      return acted == null
          ? letter.replayProperties(force, confirmUnknown)
          : letter.replayProperties(force, acted);
    }
  }

  /**
   * What a replay would do. The other counts are those of {@link JobCounts}.
   *
   * @param asOf give this as the selection's {@code asOf} to replay no more than was planned
   * @param until the same, under its name in release 0.1.0
   * @param trial the first ten that would be sent and not return as superseded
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
      long asOf,
      long until,
      List<String> trial,
      String message) {}

  /**
   * What a discard would do.
   *
   * @param selected how many would be discarded
   * @param holding how many of those hold a key, whose later messages would go ahead
   * @param message what would be spared and why; or empty
   */
  public record DiscardPlan(long selected, long spared, long holding, long asOf, String message) {}

  /** How long to wait for another scan to end. */
  static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final Catalogue catalogue;
  private final ReplayFilter filter;
  private final DeadLetterScans scans;
  private final HoldMarkers markers;
  private final Jobs jobs;
  private final Ledger ledger;
  private final Secrets secrets;
  private volatile DiscardListener discards = (letter, message, actor) -> {};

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
    List<Match> toTry =
        sendable.stream()
            .filter(one -> one.standing() != Standing.OVERTAKEN || options.force())
            .toList();
    int overtaken = sendable.size() - toTry.size();
    long asOf = chosen.stream().mapToLong(Match::deadAt).max().orElseThrow();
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
        asOf,
        asOf,
        toTry.stream().limit(ReplayPace.TRIAL).map(Match::id).toList(),
        JobReport.ofPlan(t, overtaken));
  }

  /** Waits up to {@code settle} for the next replayed message to be delivered or to fail again. */
  public Job replay(Selection selection, Options options, Duration settle, Actor actor) {
    List<Match> chosen = catalogue.choose(selection);
    Job job = jobs.create("replay", subject(chosen, selection), actor.who());
    List<Match> sendable = new ArrayList<>();
    job.update(counts -> sendable.addAll(filter.sendable(chosen, options, counts)));
    String flags =
        (options.force() ? " --force" : "")
            + (options.confirmUnknown() ? " --confirm-unknown" : "")
            + (options.acted() == null ? "" : " --confirm-acted");
    jobs.audit.begin(job, actor, flags, idsOf(chosen));
    if (options.body() != null) {
      jobs.audit.beginEdit(job, actor, idsOf(chosen));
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

  public void onDiscard(DiscardListener listener) {
    discards = listener;
  }

  /** Changes nothing. */
  public DiscardPlan planDiscard(Selection selection) {
    return Discard.of(selection, catalogue).plan();
  }

  public Job discard(Selection selection, Actor actor) {
    Discard discard = Discard.of(selection, catalogue);
    Job job = jobs.create("discard", subject(discard.chosen(), selection), actor.who());
    if (!discard.chosen().isEmpty()) {
      jobs.audit.begin(job, actor, "", idsOf(discard.chosen()));
    }
    job.update(discard::count);
    return jobs.start(
        job,
        () ->
            discard.run(
                scans,
                job,
                letter -> discards.discarded(letter.envelope(), letter.message(), actor)));
  }

  /** Lets the messages behind a dead letter go, and keeps it. Null if it holds nothing. */
  public @Nullable Job endHold(String id, Actor actor) {
    Hold hold = ledger.deadLetters().hold(Selection.typed(id));
    if (hold == null) {
      return null;
    }
    String queue = catalogue.find(id).queue();
    Job job = jobs.create("skip", hold.id(), actor.who());
    jobs.audit.begin(job, actor, "", List.of(hold.id()));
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
    Outcome outcome = Objects.requireNonNull(ledger.deadLetters().outcome(id));
    Set<Revision> wanted = new HashSet<>(Set.of(new Revision(id, outcome.replays())));
    scans.run(
        queue,
        wanted,
        job,
        TIMEOUT,
        scan -> {
          DeadLetter letter;
          // By its id alone, since it may have been replayed and failed again by now.
          while ((!wanted.isEmpty() || scan.isLapWorthFinishing())
              && (letter = scan.find(revision -> revision.id().equals(id))) != null) {
            wanted.clear();
            scan.putBack(withoutHold(letter));
          }
          scan.commit();
          if (!wanted.isEmpty() && scan.hasPassedOver()) {
            throw new BrokerException(
                "The hold stays, since "
                    + queue
                    + " could not be read. "
                    + DeadLetterScans.PASSED_OVER);
          }
        });
  }

  private static DeadLetter withoutHold(DeadLetter letter) {
    Map<String, Object> properties = letter.envelope().properties();
    properties.remove("triageHolds");
    InboundMessage message = MessageProperties.relabel(letter.message(), properties);
    return new DeadLetter(letter.revision(), message, letter.item());
  }

  /** Makes the index match every dead-letter queue that the ledger knows. */
  public Job sync(Actor actor) {
    Job job = jobs.create("sync", "", actor.who());
    return jobs.start(
        job,
        () -> {
          String missed = "";
          for (String queue : ledger.deadLetterQueues().all()) {
            if (!scans.sync(queue, job, TIMEOUT)) {
              missed += " " + queue + " is not synced. " + DeadLetterScans.PASSED_OVER;
            }
          }
          JobCounts t = job.progress().counts();
          String report = (JobReport.of(t) + missed).strip();
          return new Result(
              missed.isEmpty() ? DONE : INCOMPLETE,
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

  /** In a set that the caller may change. */
  static Set<Revision> revisionsOf(List<Match> matches) {
    return matches.stream().map(Match::revision).collect(Collectors.toCollection(HashSet::new));
  }

  private static List<String> idsOf(List<Match> matches) {
    return matches.stream().map(Match::id).toList();
  }

  private String subject(List<Match> matches, Selection selection) {
    String count = String.format(Locale.ROOT, "%,d", matches.size());
    String ids =
        matches.isEmpty() || matches.size() > 10 || !selection.ids().isEmpty()
            ? ""
            : " (" + String.join(" ", idsOf(matches)) + ")";
    return secrets.mask(
        count
            + (matches.size() == 1 ? " dead letter: " : " dead letters: ")
            + selection.describe()
            + ids);
  }
}
