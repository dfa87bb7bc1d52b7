package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Times;
import dev.triage.console.access.Redaction;
import dev.triage.util.Text;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "jobs", description = "Running and recent replays, discards and syncs.")
final class DlqJobsCommand extends ClientCommand {
  @Option(
      names = "--cancel",
      paramLabel = "JOB",
      description = "Cancel a job, such as a replay whose terminal was closed.")
  @Nullable String cancel;

  @Override
  protected void run() {
    JsonNode jobs =
        cancel == null
            ? api().get("/api/dlq/jobs")
            : Json.array().add(api().post("/api/dlq/jobs/" + Api.encode(cancel) + "/cancel"));
    if (json) {
      terminal.json(jobs);
    } else if (jobs.isEmpty()) {
      terminal.line("No job has run yet.");
    } else {
      new Table()
          .column("JOB", "id")
          .column("ACTION", "action")
          .column("OF", job -> Text.shorten(job.path("subject").asText(), 60))
          .column("BY", "who")
          .column("STARTED", job -> Times.relative(job.path("startedAt").asLong()))
          .column("STATE", "state")
          .column("RESULT", job -> DlqJob.isRunning(job) ? DlqJob.progress(job) : result(job))
          .rows(jobs)
          .print(terminal);
    }
  }

  /** A viewer gets the counts, since the sentence can quote an error. */
  private static String result(JsonNode job) {
    String message = job.path("message").asText();
    JsonNode counts = job.path("counts");
    return message.equals(Redaction.HIDDEN)
        ? Stream.of("selected", "replayed", "delivered", "failed", "discarded", "indexed")
            .filter(name -> counts.path(name).asLong() > 0)
            .map(name -> counts.path(name).asLong() + " " + name)
            .collect(Collectors.joining(", "))
        : message;
  }
}
