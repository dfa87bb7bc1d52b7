package dev.triage.deadletter.recovery;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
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
import dev.triage.ledger.sql.DeadLetterSearch;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.Body;
import dev.triage.messaging.BrokerException;
import dev.triage.model.MessageKeys;
import dev.triage.util.Clock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Reads whole dead letters, from their queues where the index has only the start. */
public final class DeadLetterReader {
  /**
   * All that is known of a dead letter.
   *
   * @param stateSince when it came into its state, in milliseconds since 1970
   * @param warnings what an operator should know before they replay it, or about what is shown
   */
  public record Detail(
      @JsonUnwrapped @JsonIgnoreProperties("key") Envelope envelope,
      State state,
      long stateSince,
      String queue,
      String group,
      Standing standing,
      List<String> warnings,
      @JsonUnwrapped OriginalMessage original,
      List<Edit> edits) {
    @JsonProperty
    public @Nullable String key() {
      return MessageKeys.shown(envelope.key());
    }
  }

  /** An edit of the body. It has no replacement if it was not sent, or release 0.1.0 made it. */
  public record Edit(long at, String who, Body replaced, @Nullable Body replacement) {
    static Edit of(DeadLetterSearch.Edit row) {
      String sent = row.replacement();
      return new Edit(
          row.at(),
          row.who(),
          StoredJson.read(row.body(), Body.class),
          sent == null ? null : StoredJson.read(sent, Body.class));
    }
  }

  /** A dead letter as it is on its queue. */
  public record Exported(
      @JsonUnwrapped Envelope envelope, String queue, @JsonUnwrapped OriginalMessage original) {}

  private static final Duration SHOW_TIMEOUT = Duration.ofSeconds(5);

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
    List<Edit> edits = ledger.deadLetterSearch().edits(stored.id()).stream().map(Edit::of).toList();
    return new Detail(
        envelope,
        stored.state(),
        ledger.deadLetterSearch().changedAt(stored.id()),
        stored.queue(),
        stored.cause(),
        stored.standing(),
        warnings,
        original,
        edits);
  }

  private OriginalMessage fetch(String queue, Revision revision) throws BrokerException {
    AtomicReference<OriginalMessage> fetched = new AtomicReference<>();
    scans.run(
        queue,
        Set.of(revision),
        Job.unlisted(clock),
        SHOW_TIMEOUT,
        scan -> fetched.set(fetch(scan, queue, revision)));
    return Objects.requireNonNull(fetched.get());
  }

  private OriginalMessage fetch(DeadLetterScan scan, String queue, Revision revision)
      throws BrokerException {
    DeadLetter letter = scan.find(revision::equals);
    if (letter == null) {
      throw new BrokerException(
          scan.hasPassedOver()
              ? "It was not found on " + queue + ". " + DeadLetterScans.PASSED_OVER
              : "It is no longer on " + queue + ".");
    }
    OriginalMessage original = OriginalMessage.of(letter.message(), Body.LARGEST, secrets);
    // After a look-up it would stay in the broker's memory. Otherwise it is now at the head, where
    // a second look or a replay finds it first.
    if (scan.isLookUp()) {
      scan.putBack(letter);
    }
    scan.commit();
    return original;
  }

  /** Gives the chosen dead letters in the order in which they stand on their queues. */
  public void export(Selection selection, Sink<Exported> sink) throws BrokerException, IOException {
    for (List<Match> chosen : Recovery.byQueue(catalogue.choose(selection))) {
      String queue = chosen.get(0).queue();
      Set<Revision> wanted = Recovery.revisionsOf(chosen);
      try {
        scans.run(
            queue,
            wanted,
            Job.unlisted(clock),
            Recovery.TIMEOUT,
            scan -> export(scan, queue, wanted, sink));
      } catch (UncheckedIOException e) {
        throw e.getCause();
      }
    }
  }

  private void export(DeadLetterScan scan, String queue, Set<Revision> wanted, Sink<Exported> sink)
      throws BrokerException {
    scan.forEach(
        wanted,
        letter -> {
          Envelope envelope =
              letter.envelope().masked(OriginalMessage.maskFor(letter.message(), secrets));
          OriginalMessage original = OriginalMessage.of(letter.message(), Body.LARGEST, secrets);
          try {
            sink.accept(new Exported(envelope, queue, original));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          scan.putBack(letter);
        });
    if (!wanted.isEmpty() && scan.hasPassedOver()) {
      throw new BrokerException(
          "The export of " + queue + " is incomplete. " + DeadLetterScans.PASSED_OVER);
    }
  }
}
