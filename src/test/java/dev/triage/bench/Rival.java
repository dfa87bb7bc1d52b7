package dev.triage.bench;

import java.util.Locale;

/** A program that takes messages from a queue to the partner. */
enum Rival {
  TRIAGE,
  /** Triage with its history turned off. */
  NO_HISTORY,
  /** Triage on its embedded broker. */
  EMBEDDED,
  STOCK,
  BARE;

  /** Calls at once, for each of them. */
  static final int CONCURRENCY = 32;

  /** What the two baselines print when they are consuming. */
  static final String READY = "consuming";

  boolean isTriage() {
    return this != STOCK && this != BARE;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }
}
