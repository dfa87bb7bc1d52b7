package dev.triage.cli;

import dev.triage.cli.support.Terminal;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    description = {
      "Print a completion script for bash and zsh.",
      "Load it with: source <(triage completion)"
    })
final class CompletionCommand implements Runnable {
  @Spec CommandSpec spec;

  @Override
  public void run() {
    Terminal terminal = Terminal.of(spec);
    terminal.out().print(AutoComplete.bash("triage", Main.parser(terminal, "")));
  }
}
