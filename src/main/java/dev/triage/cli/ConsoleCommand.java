package dev.triage.cli;

import dev.triage.cli.support.Api;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Json;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "console",
    description = {
      "Print a link that signs you in to the web console.",
      "It works once, within 15 minutes."
    })
final class ConsoleCommand implements Runnable {
  @Mixin Instance instance;

  @Override
  public void run() {
    Api api = instance.api();
    String code = api.post("/api/codes", Json.object(), null).path("code").asText();
    instance.terminal().line(api.url() + "/#code=" + code);
  }
}
