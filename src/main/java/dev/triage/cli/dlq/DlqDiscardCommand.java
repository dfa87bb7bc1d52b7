package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.cli.support.ActionOptions;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.Terminal;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "discard", description = "Remove dead letters from their queue permanently.")
final class DlqDiscardCommand implements Callable<Integer> {
  @Mixin DlqSelection selection = new DlqSelection();

  @Option(
      names = "--dry-run",
      description = "Show how many would be discarded, and change nothing.")
  boolean dryRun;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  boolean yes;

  @Mixin ActionOptions options = new ActionOptions();

  @Mixin Instance instance = new Instance();

  @Override
  public Integer call() throws IOException {
    Terminal terminal = instance.terminal();
    ObjectNode order = selection.json();
    Api api = instance.api();
    if (dryRun || !yes) {
      JsonNode plan = api.post("/api/dlq/plan", order, null);
      long count = plan.path("selected").asLong();
      if (dryRun) {
        if (options.json()) {
          terminal.json(Json.object().put("selected", count));
        } else {
          terminal.line("Would discard " + DlqWords.letters(count) + ". Nothing was changed.");
        }
        return 0;
      }
      order.put("until", plan.path("until").asText());
      if (!terminal.confirm("Discard " + DlqWords.letters(count) + "? This cannot be undone.")) {
        throw CommandException.failed("Nothing was discarded. --yes skips the question.");
      }
    }
    return DlqJob.follow(
        terminal, api, api.post("/api/dlq/discard", order, options.note()), options.json());
  }
}
