package dev.triage.deadletter.recovery;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.triage.config.Secrets;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.deadletter.KeyOrder;
import dev.triage.deadletter.OriginalMessage;
import dev.triage.deadletter.StoredJson;
import dev.triage.deadletter.recovery.Catalogue.Sink;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.DeadLetterIndex.Stored;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.Body;
import dev.triage.messaging.BrokerException;
import dev.triage.util.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads whole dead letters, from their queues where the index has only the start. */
public final class DeadLetterReader {
  /**
   * All that is known of a dead letter.
   *
   * @param warnings what an operator should know before they replay it, or about what is shown
   */
  public record Detail(
      @JsonUnwrapped Envelope envelope,
      State state,
      String queue,
      String group,
      Standing standing,
      List<String> warnings,
      @JsonUnwrapped OriginalMessage original,
      List<Edit> edits) {}

  /** A body that an edited replay replaced. */
  public record Edit(long at, String who, Body replaced) {}

  /** A dead letter as it is on its queue. */
  public record Exported(
      @JsonUnwrapped Envelope envelope, String queue, @JsonUnwrapped OriginalMessage original) {}

  private static final Duration SHOW_TIMEOUT = Duration.ofSeconds(2);

  private final Catalogue catalogue;
  private final Ledger ledger;
  private final DeadLetterScans scans;
  private final Secrets secrets;
  private final Clock clock;

  DeadLetterReader(
      Catalogue catalogue, Ledger ledger, DeadLetterScans scans, Secrets secrets, Clock clock) {
    this.catalogue = catalogue;
    this.ledger = ledger;
    this.scans = scans;
    this.secrets = secrets;
    this.clock = clock;
  }

  /** With {@code whole}, a body that the index has cut is fetched, which can take a scan. */
  public Detail show(String id, boolean whole) {
    Stored stored = catalogue.find(id);
    IndexEntry entry = IndexEntry.in(stored);
    Envelope envelope = entry.envelope();
    OriginalMessage original = entry.original();
    List<String> warnings = new ArrayList<>();
    boolean holds = ledger.deadLetters().hold(stored.id()) != null;
    if (holds) {
      warnings.add(
          "It holds its key: later messages wait until it is delivered, discarded or skipped.");
    }
    if (stored.state() == State.OPEN) {
      String superseded = KeyOrder.warningFor(stored.standing());
      if (!holds && superseded != null && !superseded.equals(envelope.why())) {
        warnings.add(superseded);
      }
      String key = IndexEntry.keyHash(envelope.source(), envelope.key());
      String earlier =
          key == null || holds
              ? null
              : ledger.deadLetters().firstAtRiskBefore(key, envelope.first().position());
      if (earlier != null) {
        warnings.add(
            "An earlier message of its key is a dead letter too. Replay or discard "
                + earlier
                + " first, or replay them together.");
      }
      if (envelope.outcomeUnknown()) {
        warnings.add(
            "The partner may have acted on this message. Ask them before you confirm a replay.");
      }
      if (whole && !original.isWhole()) {
        try {
          original = fetch(stored.queue(), envelope.revision());
        } catch (BrokerException e) {
          warnings.add("Only the start of the message is shown. " + e.getMessage());
        }
      }
    }
    List<Edit> edits =
        ledger.deadLetterSearch().edits(stored.id()).stream()
            .map(edit -> new Edit(edit.at(), edit.who(), StoredJson.read(edit.body(), Body.class)))
            .toList();
    return new Detail(
        envelope,
        stored.state(),
        stored.queue(),
        stored.cause(),
        stored.standing(),
        warnings,
        original,
        edits);
  }

  // Stops at the dead letter and leaves it at the head, where a second look or a replay finds it
  // first.
  private OriginalMessage fetch(String queue, Revision revision) throws BrokerException {
    try (DeadLetterScan scan = scans.open(queue, new Job("show", "", clock), SHOW_TIMEOUT)) {
      DeadLetter letter = scan.find(revision::equals);
      if (letter == null) {
        throw new BrokerException("It is no longer on " + queue + ".");
      }
      scan.commit();
      return OriginalMessage.of(letter.message(), Body.LARGEST, secrets);
    }
  }

  /** Gives the chosen dead letters in the order in which they stand on their queues. */
  public void export(Selection selection, Sink<Exported> sink) throws BrokerException, IOException {
    for (List<Match> chosen : Recovery.byQueue(catalogue.choose(selection))) {
      String queue = chosen.get(0).queue();
      Set<Revision> wanted = chosen.stream().map(Match::revision).collect(Collectors.toSet());
      try (DeadLetterScan scan =
          scans.open(queue, new Job("export", "", clock), Recovery.TIMEOUT)) {
        DeadLetter letter;
        while ((letter = scan.find(wanted::contains)) != null) {
          Envelope envelope =
              letter.envelope().masked(OriginalMessage.maskFor(letter.message(), secrets));
          OriginalMessage original = OriginalMessage.of(letter.message(), Body.LARGEST, secrets);
          sink.accept(new Exported(envelope, queue, original));
          scan.putBack(letter);
        }
      }
    }
  }
}
