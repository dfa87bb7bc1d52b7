package dev.triage.cli.dlq;

import picocli.CommandLine.Command;

@Command(
    name = "dlq",
    description = "Look at dead letters, and replay or discard them.",
    footer = {
      "",
      "The usual way: `dlq groups`, `dlq show ID`, mend the cause, `dlq replay --group G --limit",
      "10`, then `dlq replay --group G --rate 50/s`."
    },
    subcommands = {
      DlqGroupsCommand.class,
      DlqListCommand.class,
      DlqShowCommand.class,
      DlqExportCommand.class,
      DlqReplayCommand.class,
      DlqDiscardCommand.class,
      DlqSyncCommand.class,
      DlqJobsCommand.class
    })
public final class DlqCommand {}
