package dev.triage.deadletter.recovery;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.triage.config.Secrets;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.deadletter.KeyOrder;
import dev.triage.deadletter.OriginalMessage;
import dev.triage.deadletter.Text;
import dev.triage.deadletter.recovery.Catalogue.Sink;
import dev.triage.ledger.LetterKeys;
import dev.triage.ledger.LetterSearch;
import dev.triage.ledger.LetterSearch.Match;
import dev.triage.ledger.LetterSearch.Stored;
import dev.triage.ledger.Letters;
import dev.triage.ledger.Letters.Life;
import dev.triage.messaging.Body;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads whole letters, from their queues where the index has only the start. */
public final class DeadLetterReader {
  /**
   * All that is known of a letter.
   *
   * @param warnings what a person should know before they replay it, or about what is shown
   */
  public record Detail(
      @JsonUnwrapped Envelope envelope,
      String state,
      String queue,
      String group,
      String standing,
      List<String> warnings,
      @JsonUnwrapped OriginalMessage original,
      List<Edit> edits) {}

  /** A body that an edited replay replaced. */
  public record Edit(long at, String who, Body replaced) {}

  /** A letter as it is on its queue. */
  public record Exported(
      @JsonUnwrapped Envelope envelope, String queue, @JsonUnwrapped OriginalMessage original) {}

  private static final Duration SHOW_PATIENCE = Duration.ofSeconds(2);

  private final Catalogue catalogue;
  private final LetterSearch search;
  private final LetterKeys keys;
  private final QueueScans passes;
  private final Secrets secrets;

  public DeadLetterReader(
      Catalogue catalogue,
      LetterSearch search,
      LetterKeys keys,
      QueueScans passes,
      Secrets secrets) {
    this.catalogue = catalogue;
    this.search = search;
    this.keys = keys;
    this.passes = passes;
    this.secrets = secrets;
  }

  /** With {@code whole}, a body that the index has cut is fetched, which can take a pass. */
  public Detail show(String id, boolean whole) {
    Stored stored = catalogue.find(id);
    IndexEntry entry = IndexEntry.in(stored);
    OriginalMessage original = entry.original();
    List<String> warnings = new ArrayList<>();
    if (stored.state().equals(Letters.OPEN)) {
      String superseded = KeyOrder.warningFor(stored.standing());
      if (superseded != null && !superseded.equals(entry.envelope().why())) {
        warnings.add(superseded);
      }
      String key = IndexEntry.keyHash(entry.envelope().source(), entry.envelope().key());
      String earlier =
          key == null ? null : keys.firstAtRiskBefore(key, entry.envelope().position());
      if (earlier != null) {
        warnings.add(
            "An earlier message of its key is a dead letter too. Replay or discard "
                + earlier
                + " first, or replay them together.");
      }
      if (entry.envelope().outcomeUnknown()) {
        warnings.add(
            "The partner may have acted on this message. Ask them before you confirm a replay.");
      }
      if (whole && !original.isWhole()) {
        try {
          original = fetch(stored.queue(), entry.envelope().life());
        } catch (JMSException e) {
          warnings.add("Only the start of the message is shown. " + e.getMessage());
        }
      }
    }
    List<Edit> edits =
        search.edits(stored.id()).stream()
            .map(edit -> new Edit(edit.at(), edit.who(), Text.parse(edit.body(), Body.class)))
            .toList();
    return new Detail(
        entry.envelope(),
        stored.state(),
        stored.queue(),
        stored.cause(),
        stored.standing(),
        warnings,
        original,
        edits);
  }

  // Stops at the letter and leaves it at the head, where a second look or a replay finds it first.
  private OriginalMessage fetch(String queue, Life life) throws JMSException {
    try (QueueScan pass = passes.open(queue, new Job("show", ""), SHOW_PATIENCE)) {
      for (QueueScan.Letter letter = pass.next(); letter != null; letter = pass.next()) {
        if (letter.life().equals(life)) {
          pass.commit();
          return OriginalMessage.of(letter.message(), Body.LARGEST, secrets);
        }
        pass.putBack(letter);
      }
    }
    throw new JMSException("It is no longer on " + queue + ".");
  }

  /** Gives the chosen letters in the order in which they stand on their queues. */
  public void export(Selection selection, Sink<Exported> sink) throws JMSException, IOException {
    Map<String, Set<Life>> chosen =
        catalogue.choose(selection).stream()
            .collect(
                Collectors.groupingBy(
                    Match::queue, Collectors.mapping(Match::life, Collectors.toSet())));
    for (Map.Entry<String, Set<Life>> queue : chosen.entrySet()) {
      try (QueueScan pass = passes.open(queue.getKey(), new Job("export", ""), Recovery.PATIENCE)) {
        for (QueueScan.Letter letter = pass.next(); letter != null; letter = pass.next()) {
          if (queue.getValue().contains(letter.life())) {
            sink.accept(
                new Exported(
                    letter.envelope().masked(OriginalMessage.maskFor(letter.message(), secrets)),
                    queue.getKey(),
                    OriginalMessage.of(letter.message(), Body.LARGEST, secrets)));
          }
          pass.putBack(letter);
        }
      }
    }
  }
}
