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

  /** The reason of the alert that only tests a destination. */
  static final String TEST = "test";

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
        condition.problem().isEmpty());
  }

  /** All of it as plain text. */
  public String text() {
    return (title + "\n" + detail + "\n" + link).strip();
  }

  private static String page(AlertCondition condition) {
    return condition.problem().isEmpty()
        ? "#/letters?feed=" + URLEncoder.encode(condition.feed(), UTF_8)
        : "";
  }

  private static String title(AlertCondition condition, boolean counted) {
    String status = condition.status() == 0 ? "" : ", status " + condition.status();
    String feed = condition.feed();
    String partner = condition.partner();
    String where = feed.isEmpty() || partner.isEmpty() ? feed + partner : feed + " to " + partner;
    if (condition.problem().isEmpty()) {
      String letters = counted ? count(condition, "dead letter") : "dead letters";
      return "%s on %s (%s%s)".formatted(letters, where, condition.reason(), status);
    }
    if (partner.endsWith("/*")) {
      where = "At least one tenant of " + partner.substring(0, partner.length() - 2);
    }
    AlertCondition.Problem problem = condition.problem().orElseThrow();
    // Without a status, there may have been no call to refuse, as when a secret file is missing.
    String what =
        problem == AlertCondition.Problem.CREDENTIAL && status.isEmpty()
            ? where + " is paused, because a credential is missing or not accepted"
            : problem.title.formatted(where, status);
    return counted && condition.count() > 0
        ? what + " (" + count(condition, "message") + ")"
        : what;
  }

  private static String count(AlertCondition condition, String noun) {
    return String.format(
        Locale.ROOT, "%,d %s%s", condition.count(), noun, condition.count() == 1 ? "" : "s");
  }
}
