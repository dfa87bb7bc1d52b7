package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.cli.support.AuditedCommand;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "discard", description = "Remove dead letters from their queue permanently.")
final class DlqDiscardCommand extends AuditedCommand {
  @Mixin DlqSelection selection;

  @Option(
      names = "--dry-run",
      description = "Show how many would be discarded, and change nothing.")
  boolean dryRun;

  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask.")
  boolean yes;

  @Override
  protected void run() throws IOException {
    ObjectNode order = selection.json();
    if (dryRun || !yes) {
      JsonNode plan = api().post("/api/dlq/plan", order, null);
      long count = plan.path("selected").asLong();
      if (dryRun) {
        String sentence = "Would discard " + DlqWords.letters(count) + ". Nothing was changed.";
        print(Json.object().put("selected", count), sentence);
        return;
      }
      order.put("until", plan.path("until").asText());
      if (!terminal.confirm("Discard " + DlqWords.letters(count) + "? This cannot be undone.")) {
        throw CommandException.failed("Nothing was discarded. --yes skips the question.");
      }
    }
    exitStatus = DlqJob.follow(terminal, api(), api().post("/api/dlq/discard", order, note), json);
  }
}
