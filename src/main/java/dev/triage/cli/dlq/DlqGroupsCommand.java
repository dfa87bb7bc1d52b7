package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Times;
import dev.triage.console.access.Redaction;
import dev.triage.util.Text;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "groups",
    description = "Dead letters by cause: the 200 largest groups, or --all.",
    footer = {"", "Here --limit counts groups. With --json it prints every group."})
final class DlqGroupsCommand extends ClientCommand {
  private static final int PAGE = 200;

  @Mixin DlqSelection selection;

  @Override
  protected void run() {
    DlqWords.warnIfPartlySearched(terminal, api(), selection);
    boolean whole = json || selection.all || selection.limit != null;
    String path = Api.query(selection.query("/api/dlq/groups"), "size", PAGE);
    ArrayNode groups = Json.array();
    JsonNode answer;
    do {
      answer = api().get(Api.query(path, "offset", groups.size()));
      answer.path("groups").forEach(groups::add);
    } while (whole && answer.path("groups").size() == PAGE);
    DlqWords.warnIfSyncing(terminal, answer);
    if (json) {
      terminal.json(groups);
    } else if (!groups.isEmpty()) {
      print(groups, answer.path("total").asLong(), answer.path("groupCount").asLong());
    }
    exitStatus = groups.isEmpty() ? DlqWords.none(terminal, selection, json) : 0;
  }

  private void print(JsonNode groups, long total, long groupCount) {
    new Table()
        .column("GROUP", "id")
        .column("COUNT", "count")
        .column("FEED", "feed")
        .column("REASON", DlqWords::reason)
        .column("LAST", group -> Times.relative(group.path("lastAt").asLong()))
        .column("SAMPLE", "sampleId")
        .column("CAUSE", group -> shorten(group.path("pattern").asText()))
        .rows(groups)
        .print(terminal);
    long shown = groups.valueStream().mapToLong(group -> group.path("count").asLong()).sum();
    terminal.line("");
    if (shown < total) {
      terminal.line(
          String.format(
              Locale.ROOT,
              "The largest %,d of %,d groups. The rest have %s. --all lists every group.",
              groups.size(),
              groupCount,
              DlqWords.letters(total - shown)));
    }
    JsonNode largest = groups.get(0);
    terminal.line("See one:  triage dlq show " + largest.path("sampleId").asText());
    String id = largest.path("id").asText();
    if (!id.equals(Redaction.HIDDEN)) {
      terminal.line("Try ten:  triage dlq replay --group " + id + " --limit 10");
    }
  }

  /** Two groups may differ only in an error code at the end. */
  private static String shorten(String cause) {
    return cause.length() <= 100
        ? cause
        : Text.shorten(cause, 70) + cause.substring(cause.offsetByCodePoints(cause.length(), -30));
  }
}
