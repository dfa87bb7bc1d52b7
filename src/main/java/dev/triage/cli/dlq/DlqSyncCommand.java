package dev.triage.cli.dlq;

import dev.triage.cli.support.Api;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Json;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "sync",
    description = "Make the list match the dead-letter queues, after another tool changed them.")
final class DlqSyncCommand implements Callable<Integer> {
  @Option(names = "--json", description = "Print the result as JSON.")
  boolean json;

  @Option(
      names = {"-y", "--yes"},
      description = "Has no effect: a sync asks no question.")
  boolean yes;

  @Mixin Instance instance = new Instance();

  @Override
  public Integer call() {
    Api api = instance.api();
    return DlqJob.follow(
        instance.terminal(), api, api.post("/api/dlq/sync", Json.object(), null), json);
  }
}
