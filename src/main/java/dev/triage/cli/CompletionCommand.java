package dev.triage.cli;

import dev.triage.cli.support.Subcommand;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    name = "completion",
    description = {
      "Print a completion script for bash and zsh.",
      "Load it with: source <(triage completion)"
    })
final class CompletionCommand extends Subcommand {

  @Override
  protected void run() {
    terminal.out().print(AutoComplete.bash("triage", Main.parser(terminal, "")));
  }
}
