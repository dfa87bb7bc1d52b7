package dev.triage.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.Locale;

/**
 * One message to a person. Its texts are masked and printable, but not escaped for any markup.
 *
 * @param title the cause and the count, on one line
 * @param detail what is wrong and what will mend it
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

  /** Where in its life a cause is. */
  public enum Kind {
    RAISED,
    REMINDER,
    OVER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Alert of(Kind kind, AlertCondition concern, String console) {
    return new Alert(
        kind,
        switch (kind) {
          case RAISED -> title(concern, true);
          case REMINDER -> "Still: " + title(concern, true);
          case OVER -> "Over: " + title(concern, false);
        },
        kind == Kind.OVER ? "This no longer needs anyone." : concern.text(),
        console.isEmpty() ? "" : console.replaceAll("/+$", "") + "/" + page(concern),
        concern.feed(),
        concern.partner(),
        concern.reason(),
        concern.status(),
        kind == Kind.OVER ? 0 : concern.count(),
        concern.aboutDeadLetters());
  }

  /** All of it as plain text. */
  public String text() {
    return (title + "\n" + detail + "\n" + link).strip();
  }

  private static String page(AlertCondition concern) {
    return concern.aboutDeadLetters()
        ? "#/letters?feed=" + URLEncoder.encode(concern.feed(), UTF_8)
        : "";
  }

  private static String title(AlertCondition concern, boolean counted) {
    String status = concern.status() == 0 ? "" : ", status " + concern.status();
    String feed = concern.feed();
    String partner = concern.partner();
    String where = feed.isEmpty() || partner.isEmpty() ? feed + partner : feed + " to " + partner;
    if (concern.aboutDeadLetters()) {
      return "%s on %s (%s%s)"
          .formatted(
              counted ? count(concern, "dead letter") : "dead letters",
              where,
              concern.reason(),
              status);
    }
    String what =
        switch (concern.reason()) {
          case AlertCondition.CREDENTIAL -> where + " refuses the credential" + status;
          case AlertCondition.PAUSED -> where + " is paused";
          case AlertCondition.CIRCUIT_OPEN -> where + " is down, and its circuit is open";
          case AlertCondition.FEED_FULL -> where + " is full";
          case AlertCondition.STALLED -> where + " is stalled";
          case AlertCondition.OUT_OF_ORDER -> where + " gets its messages out of order";
          case AlertCondition.CANNOT_CONSUME -> where + " cannot read its queue";
          case AlertCondition.CANNOT_SETTLE -> where + " cannot settle its messages";
          case AlertCondition.BROKER_AWAY -> "The broker is away";
          case AlertCondition.BROKER_STORE -> "The embedded broker cannot store messages";
          case AlertCondition.LEDGER_AWAY -> "The ledger is away";
          default -> "An edit to the routes was refused";
        };
    return counted && concern.count() > 0 ? what + " (" + count(concern, "message") + ")" : what;
  }

  private static String count(AlertCondition concern, String noun) {
    return String.format(
        Locale.ROOT, "%,d %s%s", concern.count(), noun, concern.count() == 1 ? "" : "s");
  }
}
