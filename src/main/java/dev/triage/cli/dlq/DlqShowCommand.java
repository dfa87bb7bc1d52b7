package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Terminal;
import dev.triage.cli.support.Times;
import dev.triage.util.Printable;
import java.time.Instant;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = "One dead letter: the original, the request as sent, the reply and each attempt.")
final class DlqShowCommand implements Callable<Integer> {
  @Parameters(paramLabel = "ID", description = "From `dlq list` or `dlq groups`.")
  String id = "";

  @Option(names = "--json", description = "Print it as JSON.")
  boolean json;

  @Mixin Instance instance = new Instance();

  @Override
  public Integer call() {
    Terminal terminal = instance.terminal();
    JsonNode letter = instance.api().get("/api/dlq/letters/" + Api.encode(id) + "?whole=true");
    if (json) {
      terminal.json(letter);
      return 0;
    }
    printFacts(terminal, letter);
    printAttempts(terminal, letter.path("history"));
    section(terminal, "Request as sent", letter.path("request").asText());
    section(terminal, "Reply", letter.path("reply").asText());
    StringBuilder properties = new StringBuilder();
    letter
        .path("properties")
        .properties()
        .forEach(
            property ->
                properties
                    .append(Printable.line(property.getKey() + ": " + property.getValue().asText()))
                    .append('\n'));
    section(terminal, "Properties", properties.toString());
    printBody(terminal, "Body", letter.path("body"));
    for (JsonNode edit : letter.path("edits")) {
      String when = Instant.ofEpochMilli(edit.path("at").asLong()).toString();
      printBody(
          terminal,
          "Body before " + edit.path("who").asText() + " edited it at " + when,
          edit.path("replaced"));
    }
    return 0;
  }

  private static void printFacts(Terminal terminal, JsonNode letter) {
    String state = letter.path("state").asText();
    fact(terminal, "Dead letter", letter.path("id").asText());
    fact(terminal, "State", state.equals("open") ? "on " + letter.path("queue").asText() : state);
    fact(terminal, "Reason", DlqWords.reason(letter) + " (" + letter.path("bucket").asText() + ")");
    String[][] fields = {
      {"Why", "why"},
      {"Error", "error"},
      {"Feed", "feed"},
      {"Source queue", "source"},
      {"Partner", "partner"},
      {"Destination", "destination"},
      {"Step", "step"},
      {"Correlation id", "correlationId"},
      {"Key", "key"},
      {"Reply to", "replyTo"},
      {"First attempt", "firstAttemptAt"},
      {"Dead-lettered", "deadAt"},
      {"Attempts", "attempts"},
      {"Replays", "replays"},
      {"Group", "group"}
    };
    for (String[] field : fields) {
      fact(terminal, field[0], letter.path(field[1]).asText(""));
    }
    letter.path("warnings").forEach(warning -> fact(terminal, "Warning", warning.asText()));
  }

  private static void fact(Terminal terminal, String name, String value) {
    if (!value.isEmpty()) {
      terminal.line(String.format("%-15s %s", name, value));
    }
  }

  private static void printAttempts(Terminal terminal, JsonNode history) {
    if (history.isEmpty()) {
      return;
    }
    Table table =
        new Table("ATTEMPT AT", "REPLAY", "TOOK", "STATUS", "BUCKET", "THEN WAITED", "ERROR");
    for (JsonNode attempt : history) {
      long waited = attempt.path("waitMillis").asLong();
      table.row(
          Instant.ofEpochMilli(attempt.path("at").asLong()),
          attempt.path("replay"),
          attempt.path("millis").asLong() + " ms",
          attempt.path("status").asInt() == 0 ? null : attempt.path("status"),
          attempt.path("bucket"),
          waited == 0 ? null : waited < 10_000 ? waited + " ms" : Times.span(waited),
          attempt.path("error"));
    }
    terminal.line("");
    table.print(terminal);
  }

  private static void printBody(Terminal terminal, String title, JsonNode body) {
    boolean binary = body.path("binary").asBoolean();
    terminal.line("");
    terminal.line(
        String.format(
            Locale.ROOT,
            "%s (%s, %,d bytes%s)",
            title,
            body.path("type").asText(),
            body.path("size").asLong(),
            binary || body.path("whole").asBoolean() ? "" : ", only the start"));
    indent(terminal, binary ? "Binary. --json gives it in Base64." : body.path("text").asText());
  }

  private static void section(Terminal terminal, String title, String text) {
    if (!text.isEmpty()) {
      terminal.line("");
      terminal.line(title);
      indent(terminal, text);
    }
  }

  // So that a line of a message cannot be mistaken for one of the headings.
  private static void indent(Terminal terminal, String text) {
    Printable.block(text).lines().forEach(line -> terminal.out().println("  " + line));
  }
}
