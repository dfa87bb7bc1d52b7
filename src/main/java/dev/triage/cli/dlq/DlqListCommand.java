package dev.triage.cli.dlq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Terminal;
import dev.triage.cli.support.Times;
import dev.triage.util.Printable;
import dev.triage.util.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "list",
    description = "Dead letters in their original order: the first 50, or --all.")
final class DlqListCommand implements Callable<Integer> {
  private static final int PAGE = 50;
  private static final int LARGEST_PAGE = 1000;

  @Mixin DlqSelection selection = new DlqSelection();

  @Option(names = "--json", description = "Print an array of every match.")
  boolean json;

  @Mixin Instance instance = new Instance();

  @Override
  public Integer call() throws IOException {
    Terminal terminal = instance.terminal();
    Api api = instance.api();
    long total = json ? printJson(terminal, api) : printTable(terminal, api);
    return total == 0 ? DlqWords.none(terminal, selection, json) : 0;
  }

  private long printTable(Terminal terminal, Api api) {
    boolean whole = selection.all || selection.limit != null;
    Table table = new Table("ID", "FEED", "REASON", "TRIES", "DEAD", "CORRELATION ID", "ERROR");
    String path =
        Api.query(selection.query("/api/dlq/letters"), "size", whole ? LARGEST_PAGE : PAGE);
    int shown = 0;
    JsonNode page;
    do {
      page = api.get(Api.query(path, "offset", shown));
      for (JsonNode letter : page.path("letters")) {
        shown++;
        table.row(
            letter.path("id"),
            letter.path("feed"),
            DlqWords.reason(letter),
            letter.path("attempts"),
            Times.relative(letter.path("deadAt").asLong()),
            Text.shorten(letter.path("correlationId").asText(), 48),
            Text.shorten(letter.path("words").asText(), 80));
      }
    } while (whole && page.path("letters").size() == LARGEST_PAGE);
    DlqWords.warnIfSyncing(terminal, page);
    long total = page.path("total").asLong();
    if (shown > 0) {
      table.print(terminal);
    }
    if (shown < total) {
      terminal.line("");
      terminal.line(
          "The first "
              + shown
              + " of "
              + DlqWords.letters(total)
              + ". --all lists them all, and"
              + " `triage dlq groups` groups them by cause.");
    }
    return shown;
  }

  // Line by line, since there may be 100,000.
  private long printJson(Terminal terminal, Api api) throws IOException {
    DlqWords.warnIfSyncing(terminal, api.get("/api/dlq/letters?size=0"));
    long count = 0;
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(api.open(selection.query("/api/dlq/list"), null), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        terminal.out().print((count++ == 0 ? "[\n" : ",\n") + Printable.line(line));
      }
    }
    terminal.out().println(count == 0 ? "[]" : "\n]");
    return count;
  }
}
