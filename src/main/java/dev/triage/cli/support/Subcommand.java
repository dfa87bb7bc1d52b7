package dev.triage.cli.support;

import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has: a terminal, and an exit status. */
public abstract class Subcommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @SuppressWarnings("NullAway.Init") // It is known once picocli has put the command in its tree.
  protected Terminal terminal;

  /** For a failure that the output explains. Any other is a {@link CommandException}. */
  protected int exitStatus;

  protected abstract void run() throws Exception;

  @Override
  public final Integer call() throws Exception {
    terminal = (Terminal) spec.root().userObject();
    run();
    return exitStatus;
  }

  /** Whether the option is on the command line, and not just in a variable. */
  protected boolean typed(String option) {
    return spec.commandLine().getParseResult().hasMatchedOption(option);
  }
}
