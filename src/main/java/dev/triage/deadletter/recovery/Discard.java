package dev.triage.deadletter.recovery;

import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.DeadLetterSearch.Match;
import dev.triage.messaging.BrokerException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Removes chosen dead letters. A discard by age runs on a schedule, with nobody looking. So it
 * spares a dead letter that holds its key, and that it finds nothing is no failure.
 */
record Discard(List<Match> chosen, List<Match> spared) {
  private static final String NOTHING = "No dead letter that matches is that old.";

  static Discard of(Selection selection, Catalogue catalogue) {
    if (selection.until() == 0) {
      return new Discard(catalogue.choose(selection), List.of());
    }
    // Those that are spared stay the oldest, so they must not use up the limit.
    List<Match> old = catalogue.matches(selection.withoutLimit());
    return new Discard(
        old.stream().filter(match -> !match.holds()).limit(selection.most()).toList(),
        old.stream().filter(Match::holds).toList());
  }

  Recovery.DiscardPlan plan() {
    JobCounts counts = new JobCounts();
    counts.spared = spared.size();
    return new Recovery.DiscardPlan(
        chosen.size(),
        spared.size(),
        chosen.stream().filter(Match::holds).count(),
        Stream.concat(chosen.stream(), spared.stream()).mapToLong(Match::deadAt).max().orElse(0),
        chosen.isEmpty() && spared.isEmpty() ? NOTHING : JobReport.ofPlan(counts, 0));
  }

  void count(JobCounts counts) {
    counts.selected = (long) chosen.size() + spared.size();
    counts.spared = spared.size();
  }

  Job.Result run(DeadLetterScans scans, Job job, Consumer<DeadLetter> discarded)
      throws BrokerException {
    for (List<Match> ofQueue : Recovery.byQueue(chosen)) {
      Set<Revision> wanted = Recovery.revisionsOf(ofQueue);
      scans.run(
          ofQueue.get(0).queue(),
          wanted,
          job,
          Recovery.TIMEOUT,
          scan -> {
            scan.forEach(
                wanted,
                letter ->
                    scan.discard(
                        letter,
                        () -> {
                          discarded.accept(letter);
                          job.update(counts -> counts.discarded++);
                        }));
            scan.countAbsent(wanted.size());
          });
    }
    JobCounts t = job.progress().counts();
    return new Job.Result(
        t.discarded == chosen.size() ? Job.State.DONE : Job.State.INCOMPLETE,
        t.selected == 0 ? NOTHING : JobReport.of(t));
  }
}
