package dev.triage.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Times;
import dev.triage.console.access.Redaction;
import dev.triage.util.Printable;
import dev.triage.util.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = {
      "Show feeds, partners, alerts, and which messages wait for what.",
      "With SEARCH, say why a message is stuck, and exit 1 if none matches."
    },
    footer = {"", "Example: triage status order-42"})
final class StatusCommand extends ClientCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "SEARCH",
      description = "A message's key, id or correlation id, or part of a tenant's name.")
  @Nullable String search;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description =
          "Waiting messages to show for each feed, and tenants for each partner. Default: 10.")
  int limit = 10;

  @Option(
      names = "--offset",
      paramLabel = "N",
      description = "Pass over the first N waiting messages of each feed.")
  int offset;

  @Override
  protected void run() {
    JsonNode status =
        api().get(Api.query("/api/status", "search", search, "limit", limit, "offset", offset));
    if (!status.has("feeds")) {
      throw CommandException.failed("The answer from " + api().url() + " is not Triage's.");
    }
    if (json) {
      terminal.json(status);
    } else if (search == null) {
      needsAttention(status);
      feeds(status);
      gates("PARTNER", status.path("partners"));
      status.path("tenants").forEach(this::tenants);
      status.path("feeds").forEach(this::holds);
      status.path("feeds").forEach(this::waiting);
      status.path("feeds").forEach(this::moved);
    } else {
      status.path("feeds").forEach(this::holds);
      status.path("feeds").forEach(this::moved);
      explain(status);
      status.path("tenants").forEach(this::tenants);
    }
    if (search != null && !matches(status)) {
      StringBuilder words = new StringBuilder("No waiting message or dead letter matches '");
      words.append(search).append("'.").append(whereElse(status.path("formerLetters")));
      for (JsonNode feed : status.path("feeds")) {
        if (feed.path("onWaitQueues").asLong() > 0) {
          words.append("\nIt may be among the ").append(feed.path("onWaitQueues").asLong());
          words
              .append(" on the wait queues of ")
              .append(Printable.line(feed.path("name").asText()));
          words.append(". Search for its whole order key, or for its partner.");
        }
        if (!feed.path("state").asText().equals("running")) {
          words.append("\nThe feed ").append(Printable.line(feed.path("name").asText()));
          words.append(" is ").append(feed.path("state").asText()).append(": ");
          words.append(Printable.line(feed.path("why").asText("")));
        }
      }
      throw CommandException.failed(words.toString());
    }
  }

  private String whereElse(JsonNode former) {
    if (former.findValuesAsText("id").contains(search)) {
      return "";
    }
    return (former.isEmpty() ? " It" : " Any other such message")
        + " is delivered, in flight, or still on its queue. `triage history` shows what was delivered.";
  }

  private static boolean matches(JsonNode status) {
    return !status.path("matchingLetters").isEmpty()
        || status.path("tenants").valueStream().anyMatch(it -> it.path("matching").asInt() > 0)
        || status
            .path("feeds")
            .valueStream()
            .anyMatch(feed -> feed.path("waitingMatches").asInt() > 0 || hasTables(feed));
  }

  private static boolean hasTables(JsonNode feed) {
    return !feed.path("moved").isEmpty() || !feed.path("holds").isEmpty();
  }

  private void needsAttention(JsonNode status) {
    List<String> lines = new ArrayList<>();
    for (JsonNode alert : status.path("alerts")) {
      lines.add("! " + alert.path("title").asText());
      String detail = alert.path("detail").asText();
      if (!detail.equals(Redaction.HIDDEN)) {
        lines.add("  " + detail);
      }
    }
    List<String> reasons = status.path("alerts").findValuesAsText("reason");
    for (String part : List.of("broker", "ledger", "routes")) {
      JsonNode problem = status.path(part + "Problem");
      if (problem.isTextual() && reasons.stream().noneMatch(reason -> reason.contains(part))) {
        lines.add("! The " + part + ": " + problem.asText());
      }
    }
    status.path("alertFailures").forEach(failure -> lines.add("! " + failure.asText()));
    (lines.isEmpty() ? List.of("No open alerts.") : lines).forEach(terminal::line);
  }

  private void feeds(JsonNode status) {
    JsonNode letters = status.path("deadLetters");
    terminal.line("");
    new Table()
        .column("FEED", "name")
        .column("QUEUE", "queue")
        .column("ORDER", "order")
        .column("BACKLOG", StatusCommand::backlog)
        .column("OLDEST", StatusCommand::oldest)
        .column("UNACKED", "held")
        .column("WAITING", "waitingCount")
        .column("DELIVERED", "delivered")
        .column(
            "DEAD LETTERS",
            it -> letters.isObject() ? letters.path(it.path("name").asText()).asLong() : null)
        .column("STATE", StatusCommand::state)
        .rows(status.path("feeds"))
        .print(terminal);
    status
        .path("feeds")
        .valueStream()
        .filter(feed -> feed.hasNonNull("backlogNote"))
        .collect(
            groupingBy(
                feed -> feed.path("backlogNote").asText(),
                TreeMap::new,
                mapping(feed -> feed.path("name").asText(), joining(", "))))
        .forEach((note, names) -> terminal.line("The backlog of " + names + ": " + note));
  }

  private static String backlog(JsonNode feed) {
    String atLeast = feed.path("backlogAtLeast").asBoolean() ? "at least " : "";
    return atLeast + feed.path("backlog").asText("unknown");
  }

  private static String oldest(JsonNode feed) {
    JsonNode age = feed.path("backlogAgeSeconds");
    return age.isNumber() ? Times.span(age.asLong() * 1000) : "";
  }

  private void tenants(JsonNode ofPartner) {
    JsonNode shown = ofPartner.path("shown");
    gates("TENANT", shown);
    int more = ofPartner.path("matching").asInt() - shown.size();
    if (more > 0) {
      terminal.line(
          "And %d more of %s. Raise --limit to see them."
              .formatted(more, ofPartner.path("partner").asText()));
    }
  }

  private void gates(String kind, JsonNode partners) {
    if (partners.isEmpty()) {
      return;
    }
    terminal.line("");
    new Table()
        .column(kind, "name")
        .column(
            "IN FLIGHT", it -> it.path("inFlight").asText() + "/" + it.path("concurrency").asText())
        .column("WAITING", "waiting")
        .column("NEXT PROBE", it -> time(it.path("nextProbeAt")))
        .column("STATE", it -> state(it) + rampUp(it))
        .rows(partners)
        .print(terminal);
  }

  private void holds(JsonNode feed) {
    JsonNode shown = feed.path("holds");
    if (shown.isEmpty()) {
      return;
    }
    int all = feed.path("holdCount").asInt();
    String part = all > shown.size() ? ", " + shown.size() + " of " + all : "";
    terminal.line("");
    terminal.line("Dead letters that hold a key of " + feed.path("name").asText() + part + ":");
    new Table()
        .column("ID", "id")
        .column("KEY", it -> Text.shorten(it.path("key").asText(""), 30))
        .column("BEHIND", "behind")
        .column("STATE", "state")
        .rows(shown)
        .print(terminal);
  }

  private void waiting(JsonNode feed) {
    JsonNode shown = feed.path("waiting");
    if (shown.isEmpty()) {
      return;
    }

    long moved = feed.path("onWaitQueues").asLong();
    terminal.line("");
    terminal.line("Waiting on " + feed.path("name").asText() + (moved > 0 ? " in memory:" : ":"));
    new Table()
        .column("ID", "id")
        .column("KEY", it -> Text.shorten(it.path("key").asText(""), 30))
        .column("ATTEMPTS", StatusCommand::attempts)
        .column("NEXT TRY", it -> time(it.path("nextTryAt")))
        .column("BEHIND", "behind")
        .column("WAITS FOR", it -> Text.shorten(it.path("waitsFor").asText(), 50))
        .column("LAST FAILURE", it -> Text.shorten(it.path("failure").asText(""), 70))
        .rows(shown)
        .print(terminal);
    page(feed);
  }

  /** Says which of a feed's matching messages were shown, unless all were. */
  private void page(JsonNode feed) {
    int all = feed.path("waitingMatches").asInt();
    int shown = feed.path("waiting").size();
    if (shown < all) {
      int end = offset + shown;
      terminal.line(
          "%s of %s on %s.%s"
              .formatted(
                  shown == 0 ? "None" : (offset + 1) + " to " + end,
                  all,
                  feed.path("name").asText(),
                  end < all ? " For the next, add --offset " + end + "." : ""));
    }
  }

  private void moved(JsonNode feed) {
    JsonNode shown = feed.path("moved");
    if (shown.isEmpty()) {
      return;
    }
    long all = feed.path("onWaitQueues").asLong();
    long listed = shown.valueStream().mapToLong(it -> it.path("messages").asLong()).sum();
    String part = all > listed ? ", " + listed + " of " + all : "";
    terminal.line("");
    terminal.line("On the wait queues of " + feed.path("name").asText() + part + ":");
    new Table()
        .column("MESSAGES", "messages")
        .column("KEY", it -> Text.shorten(it.path("key").asText(""), 30))
        .column("NEXT TRY", it -> time(it.path("nextTryAt")))
        .column("WAIT FOR", it -> Text.shorten(it.path("waitsFor").asText(), 70))
        .rows(shown)
        .print(terminal);
  }

  private void explain(JsonNode status) {
    if (status.path("feeds").valueStream().anyMatch(StatusCommand::hasTables)) {
      terminal.line("");
    }
    explainWaiting(status, true);
    explainLetters(status);
    explainWaiting(status, false);
    status.path("feeds").forEach(this::page);
  }

  private void explainWaiting(JsonNode status, boolean exact) {
    for (JsonNode feed : status.path("feeds")) {
      for (JsonNode message : feed.path("waiting")) {
        if (message.path("exact").asBoolean() != exact) {
          continue;
        }
        String id = message.path("id").asText();
        int behind = message.path("behind").asInt();
        terminal.line(id + " is waiting on " + feed.path("name").asText());
        terminal.fact("  ", "Key", message.path("key").asText(""));
        terminal.fact("  ", "Correlation id", message.path("correlationId").asText(""));
        terminal.fact("  ", "Waits for", message.path("waitsFor").asText());
        terminal.fact("  ", "Partner", message.path("partner").asText(""));
        terminal.fact("  ", "Last failure", message.path("failure").asText(""));
        terminal.fact("  ", "Attempts", attempts(message));
        terminal.fact("  ", "Next try", time(message.path("nextTryAt")));
        terminal.fact(
            "  ",
            "Behind it",
            behind == 0
                ? ""
                : behind
                    + " of its "
                    + (feed.path("order").asText().equals("strict") ? "feed" : "key"));
        terminal.fact("  ", "To give up", "triage skip " + id);
        terminal.line("");
      }
    }
  }

  private void explainLetters(JsonNode status) {
    for (JsonNode letter : status.path("matchingLetters")) {
      String id = letter.path("id").asText();
      terminal.line(id + " is a dead letter of " + letter.path("feed").asText());
      terminal.fact("  ", "Key", letter.path("key").asText(""));
      terminal.fact("  ", "Correlation id", letter.path("correlationId").asText(""));
      terminal.fact("  ", "Reason", letter.path("reason").asText());
      terminal.fact("  ", "Last failure", letter.path("words").asText(""));
      terminal.fact("  ", "To see it", "triage dlq show " + id);
      terminal.line("");
    }
    status.path("formerLetters").forEach(this::former);
  }

  private void former(JsonNode letter) {
    String id = letter.path("id").asText();
    String words =
        switch (letter.path("state").asText()) {
          case "pending" -> "%s is becoming a dead letter of %s";
          case "replayed" -> "%s was a dead letter of %s, and its replay has not ended yet";
          case "delivered" -> "%s was a dead letter of %s, and was replayed and delivered";
          case "discarded" -> "%s was a dead letter of %s, and was discarded";
          default -> "%s was a dead letter of %s, and is no longer on its dead-letter queue";
        };
    terminal.line(words.formatted(id, letter.path("feed").asText()));
    terminal.fact("  ", "Key", letter.path("key").asText(""));
    terminal.fact("  ", "Correlation id", letter.path("correlationId").asText(""));
    terminal.fact("  ", "To see it", "triage dlq show " + id);
    terminal.line("");
  }

  private static String attempts(JsonNode message) {
    int made = message.path("attempts").asInt();
    return made == 0 ? "none yet" : made + " of " + message.path("maxAttempts").asText();
  }

  private static String state(JsonNode of) {
    String why = of.path("why").asText("");
    boolean bare = why.isEmpty() || why.equals(Redaction.HIDDEN);
    return of.path("state").asText() + (bare ? "" : ": " + Text.shorten(why, 120));
  }

  /**
   * After a pause or an outage, a gate lets fewer calls through than its limit. A partner with
   * tenants has a {@code why} that counts them, and no limit of its own.
   */
  private static String rampUp(JsonNode gate) {
    int allowed = gate.path("allowed").asInt();
    return Set.of("ok", "recovering").contains(gate.path("state").asText())
            && gate.path("why").asText("").isEmpty()
            && allowed < gate.path("concurrency").asInt()
        ? ": " + allowed + " at once for now, and more as calls succeed"
        : "";
  }

  private static String time(JsonNode at) {
    if (!at.isNumber()) {
      return "";
    }
    return at.asLong() <= System.currentTimeMillis() ? "due" : Times.relative(at.asLong());
  }
}
