package dev.triage.deadletter.recovery;

import java.util.Locale;
import java.util.StringJoiner;

/** A job's counts in words, with what to do about each. */
final class JobReport {
  private final StringJoiner words = new StringJoiner(" ");

  private JobReport() {}

  static String of(JobCounts t) {
    long untouched =
        t.selected
            - t.replayed
            - t.discarded
            - t.gone
            - t.unreached
            - t.spared
            - t.unconfirmed
            - t.unsure
            - t.sourceless
            - t.blocked;
    return new JobReport()
        .say(t.replayed - t.superseded - t.returned, "Replayed %s.")
        .say(t.delivered, "Delivered: %s.")
        .say(t.failed, "Failed again: %s (see `triage dlq groups`).")
        .say(
            t.superseded,
            "Superseded and not replayed, because they would or might overwrite a newer delivery: %s (they stay dead letters, and --force replays them).")
        .say(
            t.returned,
            "Returned without an attempt, because an earlier dead letter of their key is on the queue: %s ("
                + blockers(t)
                + ").")
        .say(t.waiting, "Back on the source queue and still waiting: %s (see `triage status`).")
        .oldBody(t.replayed > 0 ? t : new JobCounts())
        .say(t.discarded, "Discarded %s.")
        .leftOut(t)
        .say(t.gone, "No longer on the dead-letter queue: %s.")
        .say(
            t.unreached,
            "Not reached, because another consumer of the dead-letter queue may have them: %s (stop"
                + " that consumer, and try again).")
        .say(untouched, "Left on the dead-letter queue: %s.")
        .say(t.indexed, "Added to the index: %s.")
        .say(t.missing - t.gone, "Removed from the index, because they are not on the queue: %s.")
        .say(t.spare, "Duplicates removed: %s.")
        .words
        .toString();
  }

  /** For a replay that ran to its end. The sentences after the first say why it tried fewer. */
  static String ofReplay(JobCounts t) {
    long tried = t.replayed - t.superseded - t.returned;
    return t.selected > 1 && tried < t.selected
        ? String.format(
            Locale.ROOT, "Tried only %,d of the %,d selected. %s", tried, t.selected, of(t))
        : of(t);
  }

  /** For a job whose process ended, so that its counts are those that it last saved. */
  static String ofInterrupted(String action, JobCounts t) {
    String stopped = "Triage stopped before this " + action + " ended. ";
    if (t.selected == 0) {
      return stopped + "Run it again.";
    }
    long done = t.replayed + t.discarded;
    String advice =
        done < t.selected
            ? " Run it again for the rest."
            : t.waiting > 0 ? " Their feed goes on with the others." : "";
    return stopped
        + String.format(
            Locale.ROOT,
            "It had %s at least %,d of %,d%s. No dead letter was lost.%s",
            action.equals("discard") ? "discarded" : "sent back",
            done,
            t.selected,
            t.replayed == 0
                ? ""
                : String.format(Locale.ROOT, ", and seen %,d delivered", t.delivered),
            advice);
  }

  static String ofPlan(JobCounts t, long overtaken) {
    return new JobReport()
        .say(overtaken, "Will return as superseded, unless you add --force: %s.")
        .oldBody(t)
        .leftOut(t)
        .words
        .toString();
  }

  private JobReport leftOut(JobCounts t) {
    return say(
            t.unconfirmed,
            "Left out, because the partner may have acted on them: %s (check with the partner,"
                + " then add --confirm-acted if it did, or --confirm-unknown if it did not).")
        .say(
            t.unsure,
            "Left out, because the ledger has no full record of their keys and they might"
                + " overwrite newer data: %s (--force sends them).")
        .say(
            t.blocked,
            "Left out, because they would supersede an earlier dead letter of their key: %s ("
                + blockers(t)
                + ").")
        .say(t.sourceless, "Left out, because their source queue is not known: %s.")
        .say(
            t.spared,
            "Spared, because each holds its key against later messages: %s (replay or"
                + " skip them, or discard them by id).");
  }

  private static String blockers(JobCounts t) {
    String more = t.blockedBy.size() < JobCounts.MOST_NAMED ? "" : " and any others";
    return "replay or discard " + String.join(" ", t.blockedBy) + more + " first";
  }

  private JobReport oldBody(JobCounts t) {
    return say(
            t.finishedCalls,
            "Calls that had finished, which keep the old body and are not made again: %s (correct"
                + " them with the partner).")
        .say(
            t.pinnedCalls,
            "Calls that the partner has or may have accepted with the old body: %s (they are"
                + " sent with the same Idempotency-Key, so the partner may repeat its old response"
                + " or refuse).");
  }

  private JobReport say(long count, String sentence) {
    if (count > 0) {
      words.add(sentence.replace("%s", String.format(Locale.ROOT, "%,d", count)));
    }
    return this;
  }
}
