package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Terminal;
import dev.triage.cli.support.Times;
import dev.triage.util.Text;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "groups",
    description = "Dead letters by cause, the largest group first.",
    footer = {"", "Here --limit counts groups, of which at most 200 are shown."})
final class DlqGroupsCommand implements Callable<Integer> {
  @Mixin DlqSelection selection = new DlqSelection();

  @Option(names = "--json", description = "Print an array of groups.")
  boolean json;

  @Mixin Instance instance = new Instance();

  @Override
  public Integer call() {
    Terminal terminal = instance.terminal();
    JsonNode answer = instance.api().get(selection.query("/api/dlq/groups"));
    JsonNode groups = answer.path("groups");
    DlqWords.warnIfSyncing(terminal, answer);
    if (json) {
      terminal.json(groups);
    } else if (!groups.isEmpty()) {
      print(terminal, groups, answer.path("total").asLong());
    }
    return groups.isEmpty() ? DlqWords.none(terminal, selection, json) : 0;
  }

  private static void print(Terminal terminal, JsonNode groups, long total) {
    Table table = new Table("GROUP", "COUNT", "FEED", "REASON", "LAST", "SAMPLE", "CAUSE");
    long shown = 0;
    for (JsonNode group : groups) {
      shown += group.path("count").asLong();
      table.row(
          group.path("id"),
          group.path("count"),
          group.path("feed"),
          DlqWords.reason(group),
          Times.relative(group.path("lastAt").asLong()),
          group.path("sampleId"),
          Text.shorten(group.path("pattern").asText(), 100));
    }
    table.print(terminal);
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
