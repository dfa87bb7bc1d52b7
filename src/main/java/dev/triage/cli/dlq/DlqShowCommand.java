package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Times;
import dev.triage.util.Printable;
import java.time.Instant;
import java.util.Locale;
import java.util.StringJoiner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = "One dead letter: the original, the request as sent, the reply and each attempt.")
final class DlqShowCommand extends ClientCommand {
  @Parameters(paramLabel = "ID", description = "From `dlq list` or `dlq groups`.")
  String id = "";

  @Override
  protected void run() {
    JsonNode letter = api().get("/api/dlq/letters/" + Api.encode(id) + "?whole=true");
    if (json) {
      terminal.json(letter);
      return;
    }
    printFacts(letter);
    printAttempts(letter.path("history"));
    section("Request as sent", letter.path("request").asText());
    section("Reply", letter.path("reply").asText());
    StringJoiner properties = new StringJoiner("\n");
    for (var property : letter.path("properties").properties()) {
      properties.add(Printable.line(property.getKey() + ": " + property.getValue().asText()));
    }
    section("Properties", properties.toString());
    printBody("Body", letter.path("body"));
    for (JsonNode edit : letter.path("edits")) {
      String when = Instant.ofEpochMilli(edit.path("at").asLong()).toString();
      printBody(
          "Body before " + edit.path("who").asText() + " edited it at " + when,
          edit.path("replaced"));
    }
  }

  private void printFacts(JsonNode letter) {
    String state = letter.path("state").asText();
    terminal.fact("", "Dead letter", letter.path("id").asText());
    terminal.fact(
        "", "State", state.equals("open") ? "on " + letter.path("queue").asText() : state);
    terminal.fact(
        "", "Reason", DlqWords.reason(letter) + " (" + letter.path("bucket").asText() + ")");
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
      terminal.fact("", field[0], letter.path(field[1]).asText(""));
    }
    letter.path("warnings").forEach(warning -> terminal.fact("", "Warning", warning.asText()));
  }

  private void printAttempts(JsonNode history) {
    if (history.isEmpty()) {
      return;
    }
    terminal.line("");
    new Table()
        .column("ATTEMPT AT", it -> Instant.ofEpochMilli(it.path("at").asLong()))
        .column("REPLAY", "replay")
        .column("TOOK", it -> took(it.path("millis").asLong()))
        .column("STATUS", it -> it.path("status").asInt() == 0 ? null : it.path("status"))
        .column("BUCKET", "bucket")
        .column("THEN WAITED", it -> waited(it.path("waitMillis").asLong()))
        .column("ERROR", "error")
        .rows(history)
        .print(terminal);
  }

  private static String took(long millis) {
    return millis < 0 ? "unknown" : millis + " ms";
  }

  private static String waited(long millis) {
    return millis == 0 ? "" : millis < 10_000 ? millis + " ms" : Times.span(millis);
  }

  private void printBody(String title, JsonNode body) {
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
    indent(binary ? "Binary. --json gives it in Base64." : body.path("text").asText());
  }

  private void section(String title, String text) {
    if (!text.isEmpty()) {
      terminal.line("");
      terminal.line(title);
      indent(text);
    }
  }

  // So that a line of a message cannot be mistaken for one of the headings.
  private void indent(String text) {
    Printable.block(text).lines().forEach(line -> terminal.out().println("  " + line));
  }
}
