package dev.triage.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Table;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "audit", description = "Who did what, and what came of it, newest first.")
final class AuditCommand extends ClientCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "SEARCH",
      description =
          "A message's whole id, key or correlation id, or text in a name, subject or note.")
  @Nullable String search;

  @Option(names = "--key", paramLabel = "KEY", description = "Only for this whole order key.")
  @Nullable String key;

  @Option(names = "--who", paramLabel = "NAME", description = "Only by this name.")
  @Nullable String who;

  @Option(names = "--action", paramLabel = "ACTION", description = "Such as replay, skip or pause.")
  @Nullable String action;

  @Option(
      names = "--outcome",
      paramLabel = "OUTCOME",
      description = "started, done, incomplete, not-done or unknown.")
  @Nullable String outcome;

  @Option(names = "--since", paramLabel = "TIME", description = "Such as 2h or 2026-03-01.")
  @Nullable String since;

  @Option(names = "--until", paramLabel = "TIME", description = "The latest, in the same forms.")
  @Nullable String until;

  @Option(names = "--limit", paramLabel = "N", description = "How many entries. Default: 50.")
  int limit = 50;

  @Option(names = "--offset", paramLabel = "N", description = "Leave out the newest N.")
  int offset;

  @Override
  protected void run() {
    String filtered = Api.query("/api/audit", "search", search, "key", key, "who", who);
    filtered = Api.query(filtered, "action", action, "outcome", outcome);
    filtered = Api.query(filtered, "since", since, "until", until);
    JsonNode entries = api().get(Api.query(filtered, "offset", offset, "limit", limit));
    if (json) {
      terminal.json(entries);
    } else if (entries.isEmpty()) {
      boolean all = offset == 0 && !filtered.contains("?");
      terminal.line(all ? "The audit trail is empty." : "No entry matches.");
    } else {
      print(entries);
      long next = (long) offset + limit;
      if (entries.size() == limit
          && !api().get(Api.query(filtered, "offset", next, "limit", 1)).isEmpty()) {
        terminal.line("For older entries, add --offset " + next + ".");
      }
    }
  }

  private void print(JsonNode entries) {
    new Table()
        .column("WHEN", entry -> Instant.ofEpochSecond(entry.path("at").asLong() / 1000))
        .column("WHO", "who")
        .column("VERIFIED", AuditCommand::verified)
        .column("ACTION", "action")
        .column("OUTCOME", "outcome")
        .column("KEY", AuditCommand::keys)
        .column("WHAT", "subject")
        .column("NOTE", "note")
        .column("RESULT", "result")
        .rows(entries)
        .print(terminal);
  }

  private static String verified(JsonNode entry) {
    String by = entry.path("verifiedBy").asText();
    String token = entry.path("token").asText();
    // Whoever holds that token at a trusted address can choose the name.
    String with = by.equals("proxy") && !token.isEmpty() ? ", token " + token : "";
    return by.isEmpty() ? "no" : "by " + by + with;
  }

  private static Object keys(JsonNode entry) {
    long count = entry.path("keyCount").asLong();
    return count > 1 ? "(" + count + " keys)" : entry.path("key");
  }
}
