package dev.triage.cli;

import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.Json;
import picocli.CommandLine.Command;

@Command(
    name = "console",
    description = {
      "Print a link that signs you in to the web console.",
      "It works once, within 15 minutes."
    })
final class ConsoleCommand extends ClientCommand {

  @Override
  protected void run() {
    String link = api().url() + "/#code=" + api().post("/api/codes").path("code").asText();
    print(Json.object().put("link", link), link);
  }
}
