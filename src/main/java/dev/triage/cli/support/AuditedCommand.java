package dev.triage.cli.support;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that changes something in a running instance, and goes on its audit trail. */
public abstract class AuditedCommand extends ClientCommand {
  @Option(
      names = "--note",
      order = 0,
      paramLabel = "TEXT",
      description = "Why, for the audit trail.")
  protected @Nullable String note;

  /** Posts the request, and prints what came of it. */
  protected JsonNode act(String path, JsonNode request) {
    JsonNode result = api().post(path, request, note);
    print(result, result.path("message").asText());
    return result;
  }
}
