package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Times;
import dev.triage.console.access.Redaction;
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
    String ofCall =
        letter.path("partner").asText().isEmpty() ? ", in the last call before the failure" : "";
    section("Request as sent" + ofCall, letter.path("request").asText());
    section("Reply" + ofCall, letter.path("reply").asText());
    StringJoiner properties = new StringJoiner("\n");
    for (var property : letter.path("properties").properties()) {
      properties.add(Printable.line(property.getKey() + ": " + property.getValue().asText()));
    }
    section("Properties", properties.toString());
    printBodies(letter);
  }

  private void printBodies(JsonNode letter) {
    JsonNode edits = letter.path("edits");
    boolean edited = false;
    for (JsonNode edit : edits) {
      edited |= edit.hasNonNull("replacement");
    }
    if (!edited || letter.path("state").asText().equals("open")) {
      printBody("Body", letter.path("body"));
    }
    for (JsonNode edit : edits) {
      String edition =
          edit.path("who").asText()
              + " edited it at "
              + Instant.ofEpochMilli(edit.path("at").asLong());
      printBody("Body before " + edition, edit.path("replaced"));
      if (edit.hasNonNull("replacement")) {
        printBody("Body after " + edition, edit.path("replacement"));
      }
    }
  }

  private void printFacts(JsonNode letter) {
    String state = letter.path("state").asText();
    boolean open = state.equals("open");
    terminal.fact("", open ? "Dead letter" : "Message", letter.path("id").asText());
    terminal.fact(
        "",
        "State",
        open
            ? "on " + letter.path("queue").asText()
            : state + " at " + Instant.ofEpochMilli(letter.path("stateSince").asLong()));
    if (!open && !state.equals("pending")) {
      terminal.line("");
      terminal.line("It is no longer a dead letter. This was its last failure:");
    }
    terminal.fact(
        "", "Reason", DlqWords.reason(letter) + " (" + letter.path("bucket").asText() + ")");
    String[][] fields = {
      {"Why", "why"},
      {"Error", "error"},
      {"Feed", "feed"},
      {"Source queue", "source"},
      {"Partner", "partner"},
      {"Tenant", "tenant"},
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
      boolean isKey = field[1].equals("key");
      terminal.fact("", field[0], isKey ? DlqWords.key(letter) : letter.path(field[1]).asText(""));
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
    if (body.isObject() && body.isEmpty()) {
      section(title, Redaction.HIDDEN);
      return;
    }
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
