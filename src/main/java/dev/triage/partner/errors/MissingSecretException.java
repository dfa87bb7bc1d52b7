package dev.triage.partner.errors;

import java.io.IOException;

/** A tenant's secret file cannot be read, so the tenant was not called. */
public final class MissingSecretException extends IOException {
  private static final long serialVersionUID = 1L;

  public MissingSecretException(String problemAndFix) {
    super(problemAndFix);
  }
}
