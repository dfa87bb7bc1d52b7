package dev.triage.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Table;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    description =
        "Who sent, replayed, edited, discarded, skipped, paused or resumed what, newest first.")
final class AuditCommand extends ClientCommand {
  @Option(names = "--limit", paramLabel = "N", description = "How many entries. Default: 50.")
  int limit = 50;

  @Override
  protected void run() {
    JsonNode entries = api().get(Api.query("/api/audit", "limit", limit));
    if (json) {
      terminal.json(entries);
    } else if (entries.isEmpty()) {
      terminal.line("The audit trail is empty.");
    } else {
      new Table()
          .column("WHEN", entry -> Instant.ofEpochSecond(entry.path("at").asLong() / 1000))
          .column("WHO", "who")
          .column("ACTION", "action")
          .column("WHAT", "subject")
          .column("NOTE", "note")
          .rows(entries)
          .print(terminal);
    }
  }
}
