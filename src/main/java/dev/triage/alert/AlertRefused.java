package dev.triage.alert;

import dev.triage.config.AlertsConfig.Format;
import dev.triage.config.Secrets;
import dev.triage.policy.NamedWait;
import dev.triage.policy.Reply;
import dev.triage.util.Printable;
import dev.triage.util.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A webhook answered, and did not take the alert. */
public final class AlertRefused extends IOException {
  private static final long serialVersionUID = 1L;

  private static final Pattern TEAMS_ERROR =
      Pattern.compile("Microsoft Teams endpoint returned HTTP error (\\d{3})");

  private final int status;
  private final @Nullable Duration wait;

  AlertRefused(int status, String words, @Nullable Duration wait) {
    super("it answered " + status + (words.isEmpty() ? "" : ": " + words));
    this.status = status;
    this.wait = wait;
  }

  /** Throws unless the reply says that the alert has arrived. */
  public static void check(Format format, Reply reply, Secrets secrets, Instant now)
      throws AlertRefused {
    // A Teams connector reports its failures inside a 200.
    Matcher hidden = TEAMS_ERROR.matcher(reply.body());
    int status =
        format == Format.TEAMS && hidden.find()
            ? Integer.parseInt(hidden.group(1))
            : reply.status();
    if (status / 100 == 2) {
      return;
    }
    // The body of a 429 differs each time, and so would be logged each time.
    String words = status == 429 ? "" : Text.oneLine(secrets.mask(reply.body()));
    // Discord's Retry-After is in milliseconds in older versions of its API. This is in seconds.
    String reset = reply.headers().get("X-RateLimit-Reset-After");
    Reply timed =
        format == Format.DISCORD && status == 429 && reset != null
            ? new Reply(status, Map.of("Retry-After", reset), "")
            : reply;
    throw new AlertRefused(
        status, Printable.line(Text.shorten(words, 200)), NamedWait.of(timed, now));
  }

  public int status() {
    return status;
  }

  /** The wait that the reply asks for. */
  public @Nullable Duration namedWait() {
    return wait;
  }
}
