package dev.triage.simulation;

import dev.triage.crash.Feed;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.ledger.DeadLetterIndex.State;
import dev.triage.ledger.LedgerException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** An operator who discards the dead letters that hold a key of {@link Feed#PRICES}. */
final class Discards {
  /** When each message was discarded, by its number. Its dead letter stays in the history. */
  final Map<Integer, Integer> times = new HashMap<>();

  /** A dead letter may be passed over once, which leaves time to replay it. */
  private final Set<Integer> seen = new HashSet<>();

  private final World world;

  Discards(World world) {
    this.world = world;
  }

  void discardSome(Instance instance, List<FakeMessage> deadLetters) {
    if (!world.settings.holds() || world.broker.down || world.ledgerOutage != null) {
      return;
    }
    try {
      for (FakeMessage deadLetter : deadLetters) {
        Envelope envelope = Envelope.read(MessageProperties.of(deadLetter));
        Tables.DeadLetterRow row = world.tables.deadLetters.get(envelope.id());
        if (row == null
            || row.state != State.OPEN
            || row.replays != envelope.replays()
            || row.holds == null) {
          continue;
        }
        if (times.containsKey(deadLetter.number())) {
          world.trace.note("fault", "*** an operator skips " + deadLetter.correlationId());
          instance.deadLetterIndex.endHolds(List.of(envelope.id()));
        } else if (!seen.add(deadLetter.number()) || world.random.nextBoolean()) {
          world.trace.note("fault", "*** an operator discards " + deadLetter.correlationId());
          world.count(Hazard.DISCARD);
          times.put(deadLetter.number(), world.loop.elapsed());
          instance.deadLetterIndex.discarded(envelope.revision());
        }
      }
    } catch (LedgerException e) {
      world.trace.note("fault", "*** the index has not heard, so the hold lasts until a skip");
    }
  }
}
