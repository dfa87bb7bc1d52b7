package dev.triage.deadletter.recovery;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.IndexEntry;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.sql.DeadLetterSearch.AtRisk;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.ledger.sql.Ledger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which of the chosen dead letters a replay sends, and counts why the others stay. */
record ReplayFilter(Catalogue catalogue, Ledger ledger) {
  List<Match> sendable(List<Match> chosen, Options options, JobCounts counts) {
    if (options.body() != null) {
      checkEdit(chosen, options.body(), counts);
    }
    counts.selected = chosen.size();
    List<Match> sendable = new ArrayList<>();
    for (Match match : chosen) {
      if (match.source().isEmpty()) {
        counts.sourceless++;
      } else if (match.outcomeUnknown() && !options.confirmUnknown() && options.acted() == null) {
        counts.unconfirmed++;
      } else if (match.standing() == Standing.UNSURE && !match.holds() && !options.force()) {
        counts.unsure++;
      } else {
        sendable.add(match);
      }
    }
    return options.force() ? sendable : unblocked(sendable, counts);
  }

  /**
   * Leaves out each one whose delivery would supersede an earlier dead letter that stays. One that
   * holds its key goes all the same, as the messages behind it will.
   */
  private List<Match> unblocked(List<Match> candidates, JobCounts counts) {
    Set<String> going = candidates.stream().map(Match::id).collect(Collectors.toSet());
    Set<String> holding =
        candidates.stream().filter(Match::holds).map(Match::id).collect(Collectors.toSet());
    for (String source : candidates.stream().map(Match::source).distinct().toList()) {
      Map<String, List<String>> stayingByKey = new HashMap<>();
      for (AtRisk letter : ledger.deadLetterSearch().atRisk(source)) {
        List<String> earlier = stayingByKey.get(letter.keyHash());
        if (!going.contains(letter.id())) {
          stayingByKey.computeIfAbsent(letter.keyHash(), key -> new ArrayList<>()).add(letter.id());
        } else if (earlier != null && !holding.contains(letter.id())) {
          going.remove(letter.id());
          counts.blocked++;
          earlier.forEach(counts::nameBlocker);
          earlier.clear();
        }
      }
    }
    return candidates.stream().filter(match -> going.contains(match.id())).toList();
  }

  private void checkEdit(List<Match> chosen, byte[] body, JobCounts counts) {
    if (chosen.size() != 1) {
      throw new IllegalArgumentException(
          "A new body is for one dead letter, and " + chosen.size() + " are selected.");
    }
    IndexEntry entry = IndexEntry.in(catalogue.find(chosen.get(0).id()));
    BodyEdit.check(entry.original().body(), body);
    Envelope envelope = entry.envelope();
    // The marks outlast the ledger. But a message that was skipped or expired after a restart, and
    // before its route ran again, has its finished calls only in the ledger.
    counts.finishedCalls =
        Math.max(marked(envelope, "DONE"), ledger.calls().countFinished(envelope.id()));
    counts.pinnedCalls = marked(envelope, "PINNED");
  }

  /** {@code triageCalls} is a list of {@code path=generation:FATE}. */
  private static long marked(Envelope envelope, String outcome) {
    return Stream.of(envelope.calls().split(",", -1))
        .filter(mark -> mark.endsWith(":" + outcome))
        .count();
  }
}
