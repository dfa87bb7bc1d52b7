package dev.triage.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.cli.support.Api;
import dev.triage.cli.support.AuditedCommand;
import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.Table;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "token",
    description = "Create, list and revoke named tokens.",
    subcommands = {
      TokenCommand.Create.class,
      TokenCommand.ListAll.class,
      TokenCommand.Revoke.class
    })
final class TokenCommand {
  @Command(
      name = "create",
      description = {"Create a token, and print it.", "It is shown only this once."})
  static final class Create extends AuditedCommand {
    @Parameters(paramLabel = "NAME", description = "Who or what has it. The audit trail shows it.")
    String name;

    @Option(
        names = "--role",
        paramLabel = "ROLE",
        description =
            "viewer, which changes nothing and sees no bodies, or operator. Default: viewer.")
    String role = "viewer";

    @Override
    protected void run() {
      JsonNode made =
          api().post("/api/tokens", Json.object().put("name", name).put("role", role), note);
      print(made, made.path("token").asText());
    }
  }

  @Command(name = "list", description = "List the named tokens.")
  static final class ListAll extends ClientCommand {
    @Override
    protected void run() {
      JsonNode tokens = api().get("/api/tokens");
      if (json) {
        terminal.json(tokens);
      } else if (tokens.isEmpty()) {
        terminal.line("There are no named tokens. `triage token create NAME` makes one.");
      } else {
        new Table()
            .column("NAME", "name")
            .column("ROLE", "role")
            .column("CREATED", it -> Instant.ofEpochSecond(it.path("createdAt").asLong() / 1000))
            .rows(tokens)
            .print(terminal);
      }
    }
  }

  @Command(name = "revoke", description = "Revoke a token at every instance, with its sessions.")
  static final class Revoke extends AuditedCommand {
    @Parameters(paramLabel = "NAME", description = "As `token list` shows it.")
    String name;

    @Override
    protected void run() {
      act("/api/tokens/" + Api.encode(name) + "/revoke", Json.object());
    }
  }
}
