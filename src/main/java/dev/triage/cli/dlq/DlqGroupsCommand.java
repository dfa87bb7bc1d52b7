package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Times;
import dev.triage.util.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "groups",
    description = "Dead letters by cause, the largest group first.",
    footer = {"", "Here --limit counts groups, of which at most 200 are shown."})
final class DlqGroupsCommand extends ClientCommand {
  @Mixin DlqSelection selection;

  @Override
  protected void run() {
    JsonNode answer = api().get(selection.query("/api/dlq/groups"));
    JsonNode groups = answer.path("groups");
    DlqWords.warnIfSyncing(terminal, answer);
    if (json) {
      terminal.json(groups);
    } else if (!groups.isEmpty()) {
      print(groups, answer.path("total").asLong());
    }
    exitStatus = groups.isEmpty() ? DlqWords.none(terminal, selection, json) : 0;
  }

  private void print(JsonNode groups, long total) {
    new Table()
        .column("GROUP", "id")
        .column("COUNT", "count")
        .column("FEED", "feed")
        .column("REASON", DlqWords::reason)
        .column("LAST", group -> Times.relative(group.path("lastAt").asLong()))
        .column("SAMPLE", "sampleId")
        .column("CAUSE", group -> Text.shorten(group.path("pattern").asText(), 100))
        .rows(groups)
        .print(terminal);
    long shown = groups.valueStream().mapToLong(group -> group.path("count").asLong()).sum();
    terminal.line("");
    if (shown < total) {
      terminal.line("Not shown: " + DlqWords.letters(total - shown) + " in smaller groups.");
    }
    JsonNode largest = groups.get(0);
    terminal.line("See one:  triage dlq show " + largest.path("sampleId").asText());
    terminal.line(
        "Try ten:  triage dlq replay --group " + largest.path("id").asText() + " --limit 10");
  }
}
