package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.cli.support.AuditedCommand;
import dev.triage.cli.support.CommandException;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "discard",
    description = "Remove dead letters from their queue permanently.",
    footer = {
      "",
      "For a schedule: `dlq discard --until 30d --yes`. It spares a dead letter that holds its key,",
      "and succeeds if there is nothing to discard."
    })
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
    DlqWords.warnIfPartlySearched(terminal, api(), selection);
    if (dryRun || !yes) {
      JsonNode plan = api().post("/api/dlq/discard-plan", order, null);
      long count = plan.path("selected").asLong();
      String what = DlqWords.letters(count) + "." + remarks(plan);
      if (dryRun) {
        print(plan, "Would discard " + what + " Nothing was changed.");
        return;
      } else if (count == 0) {
        print(plan, "Nothing was discarded." + remarks(plan));
        return;
      }
      order.put("asOf", plan.path("asOf").asText());
      if (!terminal.confirm("About to discard " + what + " This cannot be undone. Continue?")) {
        throw CommandException.failed("Nothing was discarded. --yes skips the question.");
      }
    }
    exitStatus = DlqJob.follow(terminal, api(), api().post("/api/dlq/discard", order, note), json);
  }

  private static String remarks(JsonNode plan) {
    long holding = plan.path("holding").asLong();
    String message = plan.path("message").asText();
    return (holding == 0
            ? ""
            : " Holding a key, whose later messages will go ahead: " + holding + ".")
        + (message.isEmpty() ? "" : " " + message);
  }
}
