package dev.triage.cli.support;

/** Ends a command with a sentence for the user and an exit status. */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int exitStatus;

  private CommandException(int exitStatus, String message) {
    super(message);
    this.exitStatus = exitStatus;
  }

  /** Exit status 1. */
  public static CommandException failed(String message) {
    return new CommandException(1, message);
  }

  /** Exit status 2. */
  public static CommandException usage(String message) {
    return new CommandException(2, message);
  }

  public int exitStatus() {
    return exitStatus;
  }
}
