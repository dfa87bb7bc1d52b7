package dev.triage.cli.support;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A {@code @Mixin} for commands that go on the audit trail and print a result. */
public final class ActionOptions {
  @Option(names = "--note", paramLabel = "TEXT", description = "Why, for the audit trail.")
  @Nullable String note;

  @Option(names = "--json", description = "Print the result as JSON.")
  boolean json;

  public @Nullable String note() {
    return note;
  }

  public boolean json() {
    return json;
  }
}
