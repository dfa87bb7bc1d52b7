package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Terminal;
import dev.triage.cli.support.Times;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "jobs", description = "Running and recent replays, discards and syncs.")
final class DlqJobsCommand implements Callable<Integer> {
  @Option(
      names = "--cancel",
      paramLabel = "JOB",
      description = "Cancel a job, such as a replay whose terminal was closed.")
  @Nullable String cancel;

  @Option(names = "--json", description = "Print an array of jobs.")
  boolean json;

  @Mixin Instance instance = new Instance();

  @Override
  public Integer call() {
    Terminal terminal = instance.terminal();
    Api api = instance.api();
    JsonNode jobs =
        cancel == null
            ? api.get("/api/dlq/jobs")
            : Json.array()
                .add(
                    api.post(
                        "/api/dlq/jobs/" + Api.encode(cancel) + "/cancel", Json.object(), null));
    if (json) {
      terminal.json(jobs);
    } else if (jobs.isEmpty()) {
      terminal.line("No job has run since this instance started.");
    } else {
      Table table = new Table("JOB", "ACTION", "BY", "STARTED", "STATE", "RESULT");
      for (JsonNode job : jobs) {
        boolean running = job.path("state").asText().equals("running");
        table.row(
            job.path("id"),
            job.path("action"),
            job.path("who"),
            Times.relative(job.path("startedAt").asLong()),
            job.path("state"),
            running ? DlqJob.progress(job) : job.path("message"));
      }
      table.print(terminal);
    }
    return 0;
  }
}
