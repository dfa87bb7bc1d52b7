package dev.triage.crash;

/** What a crash run can use beyond plain feeds. {@link Coverage} shows that it was used. */
enum Feature {
  /** A small heap, so that a few large messages fill a feed. */
  WAIT_QUEUES,
  /** The prices have {@code after-dead-letter: hold}. */
  HOLDS,
  /** Prices and charges are published to topics. */
  TOPICS,
  /** The charges partner has a verify route. */
  VERIFY
}
