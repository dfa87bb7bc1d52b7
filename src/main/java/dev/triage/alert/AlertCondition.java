package dev.triage.alert;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Something that needs an operator, for as long as it is so. Its cause is the feed, partner, reason
 * and status together. A feed or partner that does not apply is empty, and a status is 0.
 *
 * @param reason a dead letter's reason, or a {@link Problem}
 * @param count how many messages it concerns
 * @param text what is wrong, what state the messages are in, and what will fix it. An alert puts
 *     the cause and the count in a title above it.
 * @param since when the oldest dead letter was made or the pause began, in milliseconds since 1970;
 *     0 if that is not known. It shows a cause that was cleared and came back between two looks.
 */
public record AlertCondition(
    String feed, String partner, String reason, int status, long count, String text, long since) {
  /** A reason that is not a dead letter's. */
  public enum Problem {
    CREDENTIAL("%s refuses the credential%s"),
    PAUSED("%s is paused"),
    CIRCUIT_OPEN("%s is down, and its circuit is open"),
    FEED_FULL("%s is full"),
    CANNOT_MOVE("%s cannot use its wait queues"),
    NO_FEED("No feed reads %s, which has messages on its wait queues"),
    ABANDONED_SUBSCRIPTION("No feed reads the subscription for %s"),
    HELD("%s has messages that wait behind a dead letter"),
    KEY_BLOCKED("%s has a backlog behind a failing message"),
    STALLED("%s is stalled"),
    OUT_OF_ORDER("%s gets its messages out of order"),
    CANNOT_CONSUME("%s cannot read its queue"),
    CANNOT_SUBSCRIBE("%s cannot read its topic"),
    CANNOT_SETTLE("%s cannot settle its messages"),
    BROKER_AWAY("The broker is unavailable"),
    BROKER_STORE("The embedded broker cannot store messages"),
    LEDGER_AWAY("The ledger is unavailable"),
    CANNOT_WRITE_HISTORY("The history cannot be written"),
    BROKEN_ROUTES("An edit to the routes was refused");

    /** A format, which is given the feed or partner and then the status. */
    final String title;

    Problem(String title) {
      this.title = title;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public AlertCondition(
      String feed, String partner, Problem problem, int status, long count, String text) {
    this(feed, partner, problem.toString(), status, count, text, 0);
  }

  /** Empty if it is about dead letters. */
  Optional<Problem> problem() {
    return Stream.of(Problem.values()).filter(one -> one.toString().equals(reason)).findAny();
  }

  String cause() {
    return String.join("\n", feed, partner, reason, Integer.toString(status));
  }

  /** Whether it is one instance's own view, which a restart forgets and which may come and go. */
  boolean local() {
    return problem().filter(one -> one != Problem.CREDENTIAL && one != Problem.PAUSED).isPresent();
  }
}
