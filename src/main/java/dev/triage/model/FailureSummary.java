package dev.triage.model;

import dev.triage.policy.Failure;
import dev.triage.policy.Reply;
import dev.triage.util.Text;
import java.util.Objects;

/** A failure in one line, with the partner's own words. Mask it before cutting it short. */
public final class FailureSummary {
  private FailureSummary() {}

  public static String of(Failure failure) {
    Reply reply = failure.reply();
    if (reply == null) {
      return Text.oneLine(Objects.requireNonNull(failure.thrown()).message());
    }
    String said = Text.oneLine(Text.shorten(reply.body(), Text.EVIDENCE));
    return "HTTP " + reply.status() + (said.isEmpty() ? "" : ": " + said);
  }
}
