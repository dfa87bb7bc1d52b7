package dev.triage.cli.dlq;

import picocli.CommandLine.Command;

@Command(
    name = "dlq",
    description = "Look at dead letters, and replay or discard them.",
    footer = {
      "",
      "The usual steps: run `dlq groups` and `dlq show ID`, and fix the cause. Try a few with",
      "`dlq replay --group G --limit 10`, then the rest with `dlq replay --group G --rate 50/s`."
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
