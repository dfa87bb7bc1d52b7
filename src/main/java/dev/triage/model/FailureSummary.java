package dev.triage.model;

import dev.triage.policy.Failure;
import dev.triage.policy.Reply;
import dev.triage.util.FailureText;
import java.util.Objects;

/** A failure in one line, with the partner's own words. Mask it before cutting it short. */
public final class FailureSummary {
  private FailureSummary() {}

  public static String of(Failure failure) {
    Reply reply = failure.reply();
    if (reply == null) {
      return FailureText.oneLine(Objects.requireNonNull(failure.thrown()).message());
    }
    String said = FailureText.oneLine(FailureText.cut(reply.body(), FailureText.EVIDENCE));
    return "HTTP " + reply.status() + (said.isEmpty() ? "" : ": " + said);
  }
}
