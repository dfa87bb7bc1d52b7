package dev.triage.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Terminal;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    description =
        "Who sent, replayed, edited, discarded, skipped, paused or resumed what, newest first.")
final class AuditCommand implements Runnable {
  @Option(names = "--limit", paramLabel = "N", description = "How many entries. Default: 50.")
  int limit = 50;

  @Option(names = "--json", description = "Print an array of entries.")
  boolean json;

  @Mixin Instance instance = new Instance();

  @Override
  public void run() {
    Terminal terminal = instance.terminal();
    JsonNode entries = instance.api().get(Api.query("/api/audit", "limit", limit));
    if (json) {
      terminal.json(entries);
    } else if (entries.isEmpty()) {
      terminal.line("The audit trail is empty.");
    } else {
      Table table = new Table("WHEN", "WHO", "ACTION", "WHAT", "NOTE");
      for (JsonNode entry : entries) {
        table.row(
            Instant.ofEpochSecond(entry.path("at").asLong() / 1000),
            entry.path("who"),
            entry.path("action"),
            entry.path("subject"),
            entry.path("note"));
      }
      table.print(terminal);
    }
  }
}
