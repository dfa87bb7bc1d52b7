package dev.triage.simulation;

import dev.triage.crash.Fault;
import dev.triage.crash.Outcome;
import dev.triage.crash.Step;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The charges that the partner has made, as a verify route finds them. */
final class FakeCharges {
  /** The messages about which the partner has given no answer, or an unclear one. */
  final Set<Integer> unanswered = new HashSet<>();

  /** The messages whose charges it has shown. */
  final Set<Integer> shown = new HashSet<>();

  /**
   * How many more kills may be aimed at an unanswered charge, or at the end of its verification.
   */
  int killsLeft = 2;

  private final World world;

  /** By message, when its charge is committed and so can be found. */
  private final Map<Integer, Integer> committedAt = new HashMap<>();

  FakeCharges(World world) {
    this.world = world;
  }

  /** Half of the unanswered charges are lost instead, and so are half of the declined ones. */
  Outcome orLost(Outcome outcome) {
    boolean down = world.partners.outages.get(Step.CHARGE) == Fault.PARTNER_DOWN;
    boolean mayBeLost = outcome == Outcome.UNANSWERED || (outcome == Outcome.DECLINED && !down);
    return mayBeLost && world.random.nextBoolean() ? Outcome.LOST : outcome;
  }

  /** One that gets no answer is committed late, but within the default of verify-after. */
  void note(Instance from, int number, Outcome outcome, int answerMillis) {
    if (outcome == Outcome.UNANSWERED && drawKill()) {
      from.killAt(Hazard.KILL_AFTER_CALL, 0);
    }
    if (outcome.actedOn()) {
      int millis =
          outcome == Outcome.ACCEPTED
              ? answerMillis
              : world.random.nextInt(2 * Settings.TIMEOUT_MILLIS);
      committedAt.merge(number, world.loop.elapsed() + millis, Math::min);
    }
  }

  boolean drawKill() {
    return world.random.nextInt(3) == 0 && killsLeft-- > 0;
  }

  boolean show(int number) {
    if (committedAt.getOrDefault(number, Integer.MAX_VALUE) <= world.loop.elapsed()) {
      shown.add(number);
    }
    return shown.contains(number);
  }
}
