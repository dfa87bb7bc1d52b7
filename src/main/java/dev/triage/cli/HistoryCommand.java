package dev.triage.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.Table;
import dev.triage.util.Printable;
import dev.triage.util.Text;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "history",
    description = "What happened to messages: their attempts and outcomes, latest first.",
    footer = {
      "",
      "With --key, --correlation-id or SEARCH it shows each attempt. --json prints only the messages"
          + " that have an outcome."
    })
final class HistoryCommand extends ClientCommand {
  private static final int LARGEST_PAGE = 1_000;
  private static final int MOST_GAPS = 5;

  @Parameters(
      arity = "0..1",
      paramLabel = "SEARCH",
      description = "A message's key, id or correlation id, or else a part of one.")
  @Nullable String search;

  @Option(names = "--key", paramLabel = "KEY", description = "The messages with exactly this key.")
  @Nullable String key;

  @Option(
      names = "--correlation-id",
      paramLabel = "ID",
      description = "The messages with exactly this correlation id.")
  @Nullable String correlationId;

  @Option(names = "--feed", paramLabel = "NAME", description = "The messages of one feed.")
  @Nullable String feed;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "Tried or settled since 2h (ago), 2026-03-01 (UTC) or 2026-03-01T03:00+01:00.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "WHEN", description = "Tried or settled until then.")
  @Nullable String until;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "How many messages. Default: 50, and all with --json.")
  @Nullable Integer limit;

  @Override
  protected void run() {
    if (Arrays.asList(search, key, correlationId, feed, since, until).contains("")) {
      throw CommandException.usage("An argument is empty. Give it a value, or leave it out.");
    }
    int most = limit != null ? limit : json ? Integer.MAX_VALUE : 50;
    String path =
        Api.query("/api/history", "search", search, "key", key, "correlationId", correlationId);
    path = Api.query(path, "feed", feed, "since", since, "until", until, "unsettled", !json);
    ArrayNode kept = Json.array();
    int found = 0;
    String next = null;
    JsonNode page;
    do {
      int wanted = Math.max(0, Math.min(most - found, LARGEST_PAGE));
      page = api().get(Api.query(path, "after", next, "limit", wanted));
      for (JsonNode entry : page.path("entries")) {
        if (json) { // As they come, since there may be millions.
          terminal
              .out()
              .print((found == 0 ? "[\n" : ",\n") + Printable.line(Json.write(entry, false)));
        } else {
          kept.add(entry);
        }
        found++;
      }
      next = page.path("next").textValue();
    } while (next != null && found < most);

    if (json) {
      terminal.out().println(found == 0 ? "[]" : "\n]");
    } else if (search != null || key != null || correlationId != null) {
      kept.forEach(this::printWhole);
    } else if (found > 0) {
      printTable(kept);
    }
    if (found == 0) {
      explainNone(page);
    } else if (next != null && !json) {
      terminal.warn("These are the latest " + found + ". --limit shows more.");
    }
    warnOfGaps(page);
  }

  private void printTable(JsonNode entries) {
    new Table()
        .column("WHEN", it -> time(it.path("at")))
        .column("ID", "id")
        .column("FEED", "feed")
        .column("KEY", it -> Text.shorten(it.path("key").asText(""), 40))
        .column("OUTCOME", it -> it.path("outcome").asText("none yet"))
        .column("ATTEMPTS", it -> it.path("attempts").size() + it.path("earlierAttempts").asInt())
        .column("CORRELATION ID", it -> Text.shorten(it.path("correlationId").asText(), 60))
        .rows(entries)
        .print(terminal);
  }

  private void printWhole(JsonNode entry) {
    String id = entry.path("id").asText();
    String outcome = entry.path("outcome").asText("no outcome yet");
    terminal.line("%s of %s: %s".formatted(id, entry.path("feed").asText(), outcome));
    terminal.fact("  ", "Key", entry.path("key").asText(""));
    terminal.fact("  ", "Correlation id", entry.path("correlationId").asText());
    terminal.fact("  ", "Body", entry.at("/body/text").asText());
    if (entry.path("earlierAttempts").asInt() > 0) {
      terminal.line(
          "  " + entry.path("earlierAttempts").asInt() + " earlier attempts are left out.");
    }
    int replay = 0;
    for (JsonNode event : inOrder(entry)) {
      if (event.path("replay").asInt() != replay) {
        replay = event.path("replay").asInt();
        terminal.line("  Replay " + replay);
      }
      String words = event.has("outcome") ? outcomeOf(event) : attemptOf(event);
      terminal.line("  " + time(event.path("at")) + "  " + words);
    }
    if (entry.path("outcome").isNull()) {
      terminal.line("  If it still waits, `triage status " + id + "` says for what.");
    } else if (outcome.equals("dead-lettered")) {
      terminal.line("  `triage dlq show " + id + "` has the dead letter.");
    }
    terminal.line("");
  }

  private static List<JsonNode> inOrder(JsonNode entry) {
    return Stream.concat(entry.path("attempts").valueStream(), entry.path("outcomes").valueStream())
        .sorted(
            Comparator.<JsonNode>comparingInt(it -> it.path("replay").asInt())
                .thenComparingLong(it -> it.path("at").asLong()))
        .toList();
  }

  private static String attemptOf(JsonNode attempt) {
    String partner = joined("/", attempt, "partner", "tenant");
    String bucket = attempt.path("bucket").asText();
    int status = attempt.path("status").asInt();
    String result = status > 0 ? "" + status : bucket.isEmpty() ? "done" : "failed";
    String failure = joined(": ", attempt, "bucket", "error");
    return "%s %s: %s in %d ms%s"
        .formatted(
            attempt.path("method").asText(),
            partner,
            result,
            attempt.path("millis").asLong(),
            failure.isEmpty() ? "" : ", " + failure)
        .strip();
  }

  private static String outcomeOf(JsonNode ending) {
    return joined(": ", ending, "outcome", "reason", "why");
  }

  private static String joined(String separator, JsonNode node, String... fields) {
    return Stream.of(fields)
        .map(field -> node.path(field).asText())
        .filter(text -> !text.isEmpty())
        .collect(Collectors.joining(separator));
  }

  private void explainNone(JsonNode page) {
    JsonNode oldest = page.path("oldestAt");
    terminal.warn(
        (oldest.isNull()
                ? "The history is empty."
                : "No message matches. The history goes back to " + time(oldest) + ".")
            + (json ? " --json leaves out messages that have no outcome yet." : "")
            + " For a message that is still waiting, see `triage status`.");
  }

  private void warnOfGaps(JsonNode page) {
    terminal.out().flush();
    if (!page.path("enabled").asBoolean()) {
      terminal.warn("The history is turned off in triage.yaml.");
    }
    JsonNode gaps = page.path("gaps");
    for (JsonNode gap : gaps.valueStream().limit(MOST_GAPS).toList()) {
      String end = gap.path("until").isNull() ? " on" : " to " + time(gap.path("until"));
      terminal.warn(
          "The history may have a gap from %s%s. %s"
              .formatted(time(gap.path("since")), end, gap.path("why").asText()));
    }
    if (gaps.size() > MOST_GAPS) {
      terminal.warn("It has earlier gaps too. --until shows them.");
    }
    if (page.path("problem").isTextual()) {
      terminal.warn(page.path("problem").asText() + ".");
    }
  }

  private static Instant time(JsonNode millis) {
    return Instant.ofEpochSecond(millis.asLong() / 1000);
  }
}
