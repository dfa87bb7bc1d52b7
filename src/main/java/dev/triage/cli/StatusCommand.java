package dev.triage.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Terminal;
import dev.triage.cli.support.Times;
import dev.triage.util.Printable;
import dev.triage.util.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = {
      "Show feeds, partners, alerts, and which messages wait for what.",
      "With SEARCH, say why a message is stuck, and exit 1 if none matches."
    },
    footer = {"", "Example: triage status order-42"})
final class StatusCommand implements Runnable {
  @Parameters(
      arity = "0..1",
      paramLabel = "SEARCH",
      description = "A message's key, id or correlation id.")
  @Nullable String search;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Waiting messages to show for each feed. Default: 10.")
  int limit = 10;

  @Option(names = "--json", description = "Print everything as JSON.")
  boolean json;

  @Mixin Instance instance;

  @Override
  public void run() {
    JsonNode status =
        instance.api().get(Api.query("/api/status", "search", search, "limit", limit));
    if (!status.has("feeds")) {
      throw CommandException.failed(
          "The answer from " + instance.api().url() + " is not Triage's.");
    }
    Terminal terminal = instance.terminal();
    if (json) {
      terminal.json(status);
    } else if (search == null) {
      needsAttention(terminal, status);
      feeds(terminal, status);
      partners(terminal, status.path("partners"));
      status.path("feeds").forEach(feed -> waiting(terminal, feed));
    } else {
      explain(terminal, status);
    }
    if (search != null && !matches(status)) {
      StringBuilder words = new StringBuilder("No waiting message or dead letter matches '");
      words.append(search).append("'. It is delivered, in flight, or still on its queue.");
      for (JsonNode feed : status.path("feeds")) {
        if (!feed.path("state").asText().equals("running")) {
          words.append("\nThe feed ").append(Printable.line(feed.path("name").asText()));
          words.append(" is ").append(feed.path("state").asText()).append(": ");
          words.append(Printable.line(feed.path("why").asText("")));
        }
      }
      throw CommandException.failed(words.toString());
    }
  }

  private static boolean matches(JsonNode status) {
    boolean any = !status.path("matchingLetters").isEmpty();
    for (JsonNode feed : status.path("feeds")) {
      any |= !feed.path("waiting").isEmpty();
    }
    return any;
  }

  private static void needsAttention(Terminal terminal, JsonNode status) {
    boolean any = false;
    StringBuilder said = new StringBuilder();
    for (JsonNode alert : status.path("alerts")) {
      terminal.line("! " + alert.path("title").asText());
      terminal.line("  " + alert.path("detail").asText());
      said.append(alert.path("reason").asText());
      any = true;
    }
    for (String part : List.of("broker", "ledger", "routes")) {
      JsonNode problem = status.path(part + "Problem");
      if (problem.isTextual() && said.indexOf(part) < 0) {
        terminal.line("! The " + part + ": " + problem.asText());
        any = true;
      }
    }
    for (JsonNode failure : status.path("alertFailures")) {
      terminal.line("! " + failure.asText());
      any = true;
    }
    if (!any) {
      terminal.line("No open alerts.");
    }
  }

  private static void feeds(Terminal terminal, JsonNode status) {
    Table table =
        new Table(
            "FEED", "QUEUE", "ORDER", "UNACKED", "WAITING", "DELIVERED", "DEAD LETTERS", "STATE");
    for (JsonNode feed : status.path("feeds")) {
      JsonNode letters = status.path("deadLetters");
      table.row(
          feed.path("name"),
          feed.path("queue"),
          feed.path("order"),
          feed.path("held"),
          feed.path("waitingCount"),
          feed.path("delivered"),
          letters.isObject() ? letters.path(feed.path("name").asText()).asLong() : null,
          state(feed));
    }
    terminal.line("");
    table.print(terminal);
  }

  private static void partners(Terminal terminal, JsonNode partners) {
    if (partners.isEmpty()) {
      return;
    }
    Table table = new Table("PARTNER", "IN FLIGHT", "WAITING", "NEXT PROBE", "STATE");
    for (JsonNode partner : partners) {
      table.row(
          partner.path("name"),
          partner.path("inFlight").asText() + "/" + partner.path("allowed").asText(),
          partner.path("waiting"),
          time(partner.path("nextProbeAt")),
          state(partner));
    }
    terminal.line("");
    table.print(terminal);
  }

  private static void waiting(Terminal terminal, JsonNode feed) {
    JsonNode shown = feed.path("waiting");
    if (shown.isEmpty()) {
      return;
    }
    Table table =
        new Table("ID", "KEY", "ATTEMPTS", "NEXT TRY", "BEHIND", "WAITS FOR", "LAST FAILURE");
    for (JsonNode message : shown) {
      table.row(
          message.path("id"),
          Text.shorten(message.path("key").asText(""), 30),
          attempts(message),
          time(message.path("nextTryAt")),
          message.path("behind"),
          Text.shorten(message.path("waitsFor").asText(), 50),
          Text.shorten(message.path("failure").asText(""), 70));
    }
    int all = feed.path("waitingCount").asInt();
    String part = all > shown.size() ? ", the oldest " + shown.size() + " of " + all : "";
    terminal.line("");
    terminal.line("Waiting on " + feed.path("name").asText() + part + ":");
    table.print(terminal);
  }

  private static void explain(Terminal terminal, JsonNode status) {
    for (JsonNode feed : status.path("feeds")) {
      for (JsonNode message : feed.path("waiting")) {
        String id = message.path("id").asText();
        int behind = message.path("behind").asInt();
        terminal.line(id + " is waiting on " + feed.path("name").asText());
        fact(terminal, "Key", message.path("key").asText(""));
        fact(terminal, "Correlation id", message.path("correlationId").asText(""));
        fact(terminal, "Waits for", message.path("waitsFor").asText());
        fact(terminal, "Partner", message.path("partner").asText(""));
        fact(terminal, "Last failure", message.path("failure").asText(""));
        fact(terminal, "Attempts", attempts(message));
        fact(terminal, "Next try", time(message.path("nextTryAt")));
        fact(terminal, "Behind it", behind == 0 ? "" : behind + " of its key");
        fact(terminal, "To give up", "triage skip " + id);
        terminal.line("");
      }
    }
    for (JsonNode letter : status.path("matchingLetters")) {
      String id = letter.path("id").asText();
      terminal.line(id + " is a dead letter of " + letter.path("feed").asText());
      fact(terminal, "Key", letter.path("key").asText(""));
      fact(terminal, "Correlation id", letter.path("correlationId").asText(""));
      fact(terminal, "Reason", letter.path("reason").asText());
      fact(terminal, "Last failure", letter.path("words").asText(""));
      fact(terminal, "To see it", "triage dlq show " + id);
      terminal.line("");
    }
  }

  private static String attempts(JsonNode message) {
    int made = message.path("attempts").asInt();
    return made == 0 ? "none yet" : made + " of " + message.path("maxAttempts").asText();
  }

  private static void fact(Terminal terminal, String name, String value) {
    if (!value.isEmpty()) {
      terminal.line("  " + name + " ".repeat(16 - name.length()) + value);
    }
  }

  private static String state(JsonNode of) {
    String why = of.path("why").asText("");
    return of.path("state").asText() + (why.isEmpty() ? "" : ": " + Text.shorten(why, 120));
  }

  private static String time(JsonNode at) {
    if (!at.isNumber()) {
      return "";
    }
    return at.asLong() <= System.currentTimeMillis() ? "due" : Times.relative(at.asLong());
  }
}
