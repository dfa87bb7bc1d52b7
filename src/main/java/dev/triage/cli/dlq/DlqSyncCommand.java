package dev.triage.cli.dlq;

import dev.triage.cli.support.ClientCommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sync",
    description = "Make the list match the dead-letter queues, after another tool changed them.")
final class DlqSyncCommand extends ClientCommand {

  @Option(
      names = {"-y", "--yes"},
      description = "Has no effect: a sync asks no question.")
  boolean yes;

  @Override
  protected void run() {
    exitStatus = DlqJob.follow(terminal, api(), api().post("/api/dlq/sync"), json);
  }
}
