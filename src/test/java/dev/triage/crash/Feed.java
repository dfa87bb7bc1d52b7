package dev.triage.crash;

import java.util.List;
import java.util.Locale;

/** The feeds that a crash run drives. Each is named after its queue. */
@SuppressWarnings("ImmutableEnumChecker")
public enum Feed {
  /** PUTs, ordered by key. */
  PRICES(Step.PRICE),
  /** Idempotent POSTs in any order. */
  ORDERS(Step.ORDER),
  /** A POST that is not safe to repeat, and then a receipt made from its reply. */
  CHARGES(Step.CHARGE, Step.RECEIPT);

  private final Step[] steps;

  Feed(Step... steps) {
    this.steps = steps;
  }

  public List<Step> steps() {
    return List.of(steps);
  }

  public String queue() {
    return name().toLowerCase(Locale.ROOT);
  }
}
