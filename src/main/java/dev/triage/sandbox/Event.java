package dev.triage.sandbox;

import dev.triage.policy.Durations;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Something that happened in a sandbox. */
public sealed interface Event {
  /** How far the clock had been moved. */
  Duration at();

  /** In one line, with credentials masked. */
  String summary();

  /** A call. Its reply is null if the partner is real. */
  record Call(Request request, @Nullable Reply reply) implements Event {
    @Override
    public Duration at() {
      return request.at();
    }

    @Override
    public String summary() {
      String line = request.toString().lines().findFirst().orElse("");
      if (reply == null) {
        return line + " goes to the real partner.";
      }
      return line
          + (request.method().isEmpty() && reply.isSuccess()
              ? " succeeds."
              : " gets " + reply + ".");
    }
  }

  /** An attempt has failed, and the engine has chosen the wait before the next. */
  record Retry(Duration at, String partner, int attempt, int allowed, String error, Duration delay)
      implements Event {
    @Override
    public String summary() {
      return "Attempt %d of %d failed, and the next is in %s: %s"
          .formatted(attempt, allowed, Durations.text(delay), error);
    }
  }

  /** Anything else. */
  record Note(Duration at, String summary) implements Event {}
}
