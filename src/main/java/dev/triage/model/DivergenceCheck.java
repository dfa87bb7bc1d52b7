package dev.triage.model;

import dev.triage.call.CallRecorder;
import dev.triage.camel.PartMarks;
import dev.triage.camel.Step;
import dev.triage.ledger.CallStore.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices when a run strays from the way that its message went before: after an edit, or because a
 * lookup or a load balancer came out differently. A call that looks new may then be one that was
 * made already, under another key.
 */
public final class DivergenceCheck {
  public static final String OTHER_PARTS =
      "The message has other parts or recipients than when it last ran, so there is no telling by"
          + " its place whether this one's call was made.";
  public static final String EDITED =
      "The message made a call at a step that has since been edited, and this may be the same call."
          + " A step with an `id` can be edited freely.";
  private static final String OTHER_WAY =
      "The message made a call on another way through its route, and this may be the same call.";

  private final Set<String> passed = new HashSet<>(0);
  private @Nullable List<Row> earlier;

  /** The run has made the call at this ledger path, or found it made. */
  public synchronized void passed(String path) {
    passed.add(path);
  }

  public synchronized boolean hasPassed(String path) {
    return passed.contains(path);
  }

  /** Why a call with no row may not be new; null if nothing says so. */
  public synchronized @Nullable String doubt(
      Row mine, Map<String, Step> steps, Supplier<List<Row>> rowsOfMessage) {
    for (Row row : notPassed(rowsOfMessage)) {
      if (CallRecorder.isPlace(row)
          || row.step().equals(mine.step())
          || !row.target().equals(mine.target())) {
        continue;
      }
      if (!idsOf(row.step()).stream()
          .allMatch(id -> id.startsWith(Step.IMPLIED) || steps.containsKey(id))) {
        return EDITED;
      } else if (isSamePart(row, mine)) {
        return OTHER_PARTS;
      } else if (!mayComeLater(row.step(), mine.step(), steps)) {
        return OTHER_WAY;
      }
    }
    return null;
  }

  /** Whether this call's part stood in another place before, and not in this one. */
  public synchronized boolean hasMoved(Row mine, Supplier<List<Row>> rowsOfMessage) {
    List<String> places =
        notPassed(rowsOfMessage).stream()
            .filter(row -> isSamePart(row, mine))
            .map(Row::step)
            .toList();
    return !places.isEmpty() && !places.contains(mine.step());
  }

  private List<Row> notPassed(Supplier<List<Row>> rowsOfMessage) {
    if (earlier == null) {
      earlier = new ArrayList<>(rowsOfMessage.get());
    }
    earlier.removeIf(row -> passed.contains(row.step()));
    return earlier;
  }

  private static boolean isSamePart(Row row, Row mine) {
    return !PartMarks.of(mine).isEmpty()
        && PartMarks.of(mine).equals(PartMarks.of(row))
        && idsOf(row.step()).equals(idsOf(mine.step()));
  }

  /**
   * Parts and branches go on past one that fails, as the rounds of a loop do not. An onException
   * runs only after a failure.
   */
  private static boolean mayComeLater(String path, String mine, Map<String, Step> steps) {
    if (path.contains(Step.HANDLING)) {
      return true;
    }
    String[] theirs = path.split("/");
    String[] ours = mine.split("/");
    int fork = Arrays.mismatch(theirs, ours);
    if (fork >= Math.min(theirs.length, ours.length)) {
      return false;
    }
    Step their = steps.get(Step.idIn(theirs[fork]));
    Step our = steps.get(Step.idIn(ours[fork]));
    if (their == null || our == null) {
      return false;
    }
    boolean otherPart = theirs[fork].split(":", 2)[0].equals(ours[fork].split(":", 2)[0]);
    return otherPart ? our.kind() != Step.Kind.LOOP : their.isBeside(our);
  }

  private static List<String> idsOf(String path) {
    return Arrays.stream(path.split("/")).map(Step::idIn).toList();
  }
}
