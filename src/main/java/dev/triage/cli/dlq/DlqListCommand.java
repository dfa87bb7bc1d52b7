package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Times;
import dev.triage.util.Printable;
import dev.triage.util.Text;
import java.io.BufferedReader;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "list",
    description = "Dead letters in their original order: the first 50, or --all.",
    footer = {
      "",
      "With --json it prints every match. With --search, an exact id, key or correlation id is first."
    })
final class DlqListCommand extends ClientCommand {
  private static final int PAGE = 50;
  private static final int LARGEST_PAGE = 1000;

  @Mixin DlqSelection selection;

  @Override
  protected void run() throws IOException {
    DlqWords.warnIfPartlySearched(terminal, api(), selection);
    long total = json ? printJson() : printTable();
    exitStatus = total == 0 ? DlqWords.none(terminal, selection, json) : 0;
  }

  private long printTable() {
    boolean whole = selection.all || selection.limit != null;
    Table table =
        new Table()
            .column("ID", "id")
            .column("FEED", "feed")
            .column("REASON", DlqWords::reason)
            .column("TRIES", "attempts")
            .column("DEAD", it -> Times.relative(it.path("deadAt").asLong()))
            .column("KEY", it -> Text.shorten(DlqWords.key(it), 32))
            .column("CORRELATION ID", it -> Text.shorten(it.path("correlationId").asText(), 48))
            .column("ERROR", it -> Text.shorten(it.path("words").asText(), 80));
    String path =
        Api.query(selection.query("/api/dlq/letters"), "size", whole ? LARGEST_PAGE : PAGE);
    int shown = 0;
    JsonNode page;
    do {
      page = api().get(Api.query(path, "offset", shown));
      table.rows(page.path("letters"));
      shown += page.path("letters").size();
    } while (whole && page.path("letters").size() == LARGEST_PAGE);
    DlqWords.warnIfSyncing(terminal, page);
    long total = page.path("total").asLong();
    if (shown > 0) {
      table.print(terminal);
    }
    if (shown < total) {
      terminal.line("");
      terminal.line(
          "The first %s of %s. --all lists them all, and `triage dlq groups` groups them by cause."
              .formatted(shown, DlqWords.letters(total)));
    }
    return shown;
  }

  // Line by line, since there may be 100,000.
  private long printJson() throws IOException {
    DlqWords.warnIfSyncing(terminal, api().get("/api/dlq/letters?size=0"));
    long count = 0;
    try (BufferedReader lines = api().lines(selection.query("/api/dlq/list"))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        terminal.out().print((count++ == 0 ? "[\n" : ",\n") + Printable.line(line));
      }
    }
    terminal.out().println(count == 0 ? "[]" : "\n]");
    return count;
  }
}
