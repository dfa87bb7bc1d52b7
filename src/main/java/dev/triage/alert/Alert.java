package dev.triage.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Locale;

/**
 * One message to an operator. Its texts are masked and printable, but not escaped for any markup.
 *
 * @param title the cause and the count, on one line
 * @param detail what is wrong and what will fix it
 * @param deadLetters whether it is about dead letters, so that {@code reason} is theirs
 * @param link the console's page for it; empty if the console's address is not known
 */
public record Alert(
    Kind kind,
    String title,
    String detail,
    String link,
    String feed,
    String partner,
    String reason,
    int status,
    long count,
    boolean deadLetters) {

  /** Whether the cause is new, is still there, or has ended. */
  public enum Kind {
    RAISED,
    REMINDER,
    OVER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Alert of(Kind kind, AlertCondition condition, String console) {
    return new Alert(
        kind,
        switch (kind) {
          case RAISED -> title(condition, true);
          case REMINDER -> "Reminder: " + title(condition, true);
          case OVER -> "Resolved: " + title(condition, false);
        },
        kind == Kind.OVER ? "No action is needed." : condition.text(),
        console.isEmpty() ? "" : console.replaceAll("/+$", "") + "/" + page(condition),
        condition.feed(),
        condition.partner(),
        condition.reason(),
        condition.status(),
        kind == Kind.OVER ? 0 : condition.count(),
        condition.aboutDeadLetters());
  }

  /** All of it as plain text. */
  public String text() {
    return (title + "\n" + detail + "\n" + link).strip();
  }

  private static String page(AlertCondition condition) {
    return condition.aboutDeadLetters()
        ? "#/letters?feed=" + URLEncoder.encode(condition.feed(), UTF_8)
        : "";
  }

  private static String title(AlertCondition condition, boolean counted) {
    String status = condition.status() == 0 ? "" : ", status " + condition.status();
    String feed = condition.feed();
    String partner = condition.partner();
    String where = feed.isEmpty() || partner.isEmpty() ? feed + partner : feed + " to " + partner;
    if (condition.aboutDeadLetters()) {
      return "%s on %s (%s%s)"
          .formatted(
              counted ? count(condition, "dead letter") : "dead letters",
              where,
              condition.reason(),
              status);
    }
    String what =
        switch (condition.reason()) {
          case AlertCondition.CREDENTIAL -> where + " refuses the credential" + status;
          case AlertCondition.PAUSED -> where + " is paused";
          case AlertCondition.CIRCUIT_OPEN -> where + " is down, and its circuit is open";
          case AlertCondition.FEED_FULL -> where + " is full";
          case AlertCondition.STALLED -> where + " is stalled";
          case AlertCondition.OUT_OF_ORDER -> where + " gets its messages out of order";
          case AlertCondition.CANNOT_CONSUME -> where + " cannot read its queue";
          case AlertCondition.CANNOT_SETTLE -> where + " cannot settle its messages";
          case AlertCondition.BROKER_AWAY -> "The broker is unavailable";
          case AlertCondition.BROKER_STORE -> "The embedded broker cannot store messages";
          case AlertCondition.LEDGER_AWAY -> "The ledger is unavailable";
          default -> "An edit to the routes was refused";
        };
    return counted && condition.count() > 0
        ? what + " (" + count(condition, "message") + ")"
        : what;
  }

  private static String count(AlertCondition condition, String noun) {
    return String.format(
        Locale.ROOT, "%,d %s%s", condition.count(), noun, condition.count() == 1 ? "" : "s");
  }
}
