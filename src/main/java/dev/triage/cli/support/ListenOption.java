package dev.triage.cli.support;

import dev.triage.console.ConsoleServer;
import java.io.IOException;
import picocli.CommandLine.Option;

/** A {@code @Mixin} for commands that start an instance. */
public final class ListenOption {
  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "The console, API, metrics and health paths. Default: 127.0.0.1:8080.")
  String address = "127.0.0.1:8080";

  public ConsoleServer bind() throws IOException {
    try {
      return ConsoleServer.bind(address);
    } catch (IllegalArgumentException e) {
      throw CommandException.usage(String.valueOf(e.getMessage()));
    }
  }
}
