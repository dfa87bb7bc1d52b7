package dev.triage.cli.dlq;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A {@code @Mixin} for choosing dead letters. A dead letter must meet every condition given. */
final class DlqSelection {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "ID", arity = "0..*", split = ",", description = "These dead letters.")
  List<String> ids = new ArrayList<>();

  @Option(names = "--all", description = "Every dead letter.")
  boolean all;

  @Option(names = "--feed", paramLabel = "NAME", description = "The dead letters of one feed.")
  @Nullable String feed;

  @Option(
      names = "--bucket",
      paramLabel = "NAME",
      description = "transient, permanent or credential.")
  @Nullable String bucket;

  @Option(
      names = "--reason",
      paramLabel = "NAME",
      description =
          "rejected, exhausted, outcome-unknown, forbidden, expired, unreadable, superseded,"
              + " skipped or crashed.")
  @Nullable String reason;

  @Option(names = "--group", paramLabel = "ID", description = "One group from `dlq groups`.")
  @Nullable String group;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "Dead-lettered since 2h (ago), 2026-03-01 (UTC) or 2026-03-01T03:00+01:00.")
  @Nullable String since;

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description =
          "Dead-lettered at or before a time, such as 30d (ago). A discard then spares those that hold a key.")
  @Nullable String until;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "The dead letters with exactly this order key.")
  @Nullable String key;

  @Option(
      names = "--tenant",
      paramLabel = "NAME",
      description = "Those whose call to this tenant failed.")
  @Nullable String tenant;

  @Option(
      names = "--search",
      paramLabel = "TEXT",
      description =
          "Text to find in the id, correlation id, key, error, reply or first 256 KB of the body.")
  @Nullable String search;

  @Option(names = "--limit", paramLabel = "N", description = "Only the first N, in original order.")
  @Nullable Integer limit;

  /** Whether anything but a limit was asked for, so that no match is a failure. */
  boolean isNarrowed() {
    return !ids.isEmpty() || conditions().keySet().stream().anyMatch(name -> !name.equals("limit"));
  }

  String query(String path) {
    String target = Api.query(path, "id", ids);
    for (Map.Entry<String, String> condition : conditions().entrySet()) {
      target = Api.query(target, condition.getKey(), condition.getValue());
    }
    return target;
  }

  ObjectNode json() {
    ObjectNode json = Json.object().put("all", all);
    ids.forEach(json.putArray("ids")::add);
    conditions().forEach(json::put);
    return json;
  }

  /** The options that were given a value, by their names in the API. */
  private Map<String, String> conditions() {
    Map<String, String> given = new LinkedHashMap<>();
    for (OptionSpec option : spec.options()) {
      Object value = option.getValue();
      if (value != null && !(value instanceof Boolean)) {
        // An unset shell variable must not widen a discard.
        if (value.toString().isBlank()) {
          throw CommandException.usage(option.longestName() + " is empty.");
        }
        given.put(option.longestName().substring(2), value.toString());
      }
    }
    return given;
  }
}
