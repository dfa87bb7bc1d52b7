package dev.triage.alert;

import java.util.Set;

/**
 * Something that needs an operator, for as long as it is so. Its cause is the feed, partner, reason
 * and status together. A feed or partner that does not apply is empty, and a status is 0.
 *
 * @param reason a dead letter's reason, or one of the constants here
 * @param count how many messages it concerns
 * @param text what is wrong, what state the messages are in, and what will fix it. An alert puts
 *     the cause and the count in a title above it.
 * @param since when the oldest dead letter was made or the pause began, in milliseconds since 1970;
 *     0 if that is not known. It shows a cause that was cleared and came back between two looks.
 */
public record AlertCondition(
    String feed, String partner, String reason, int status, long count, String text, long since) {
  public static final String CREDENTIAL = "credential";
  public static final String PAUSED = "paused";
  public static final String CIRCUIT_OPEN = "circuit-open";
  public static final String FEED_FULL = "feed-full";
  public static final String STALLED = "stalled";
  public static final String OUT_OF_ORDER = "out-of-order";
  public static final String CANNOT_CONSUME = "cannot-consume";
  public static final String CANNOT_SETTLE = "cannot-settle";
  public static final String BROKER_AWAY = "broker-away";
  public static final String BROKER_STORE = "broker-store";
  public static final String LEDGER_AWAY = "ledger-away";
  public static final String BROKEN_ROUTES = "broken-routes";

  private static final Set<String> LOCAL =
      Set.of(
          CIRCUIT_OPEN,
          FEED_FULL,
          STALLED,
          OUT_OF_ORDER,
          CANNOT_CONSUME,
          CANNOT_SETTLE,
          BROKER_AWAY,
          BROKER_STORE,
          LEDGER_AWAY,
          BROKEN_ROUTES);

  public AlertCondition(
      String feed, String partner, String reason, int status, long count, String text) {
    this(feed, partner, reason, status, count, text, 0);
  }

  String cause() {
    return String.join("\n", feed, partner, reason, Integer.toString(status));
  }

  /** Whether it is one instance's own view, which a restart forgets and which may come and go. */
  boolean local() {
    return LOCAL.contains(reason);
  }

  boolean aboutDeadLetters() {
    return !local() && !reason.equals(CREDENTIAL) && !reason.equals(PAUSED);
  }
}
