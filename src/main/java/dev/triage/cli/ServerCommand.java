package dev.triage.cli;

import dev.triage.app.Closer;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Port;
import dev.triage.cli.support.RoutesCommand;
import dev.triage.console.ConsoleServer;
import dev.triage.console.access.InstanceToken;
import dev.triage.console.access.TrustedProxy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** A command that starts an instance, and serves it until it is stopped. */
abstract class ServerCommand extends RoutesCommand {
  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "The console, API, metrics and health paths. Default: 127.0.0.1:8080.")
  String listen = "127.0.0.1:8080";

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "For the ledger, the token and the embedded broker. Default: ${DEFAULT-VALUE}.")
  Path data;

  @Option(
      names = "--broker-port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The embedded broker's OpenWire port, on loopback. Default: ${DEFAULT-VALUE}.")
  int brokerPort;

  @Option(
      names = "--stomp-port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "Its STOMP port. 0 is any free one. Default: ${DEFAULT-VALUE}.")
  int stompPort;

  @Option(
      names = "--trusted-proxy",
      paramLabel = "ADDRESS",
      split = ",",
      description = "Take a user's name from a header if it comes from this IP address or range.")
  List<String> trustedProxies = new ArrayList<>();

  @Option(
      names = "--user-header",
      paramLabel = "NAME",
      description = "The header with that name. Default: X-Forwarded-User.")
  @Nullable String userHeader;

  /** Checks the token too, so that no message is touched by an instance that cannot be served. */
  ConsoleServer bind() throws IOException {
    try {
      InstanceToken.choose(data, token());
      TrustedProxy proxy = TrustedProxy.of(trustedProxies, userHeader);
      return ConsoleServer.bind(listen).behind(proxy);
    } catch (IllegalArgumentException e) {
      throw CommandException.usage(String.valueOf(e.getMessage()));
    }
  }

  @Nullable String token() {
    return terminal.env("TRIAGE_TOKEN");
  }

  /** Waits for SIGTERM or Ctrl-C. The JVM then exits once what runs is closed. */
  static void untilStopped(Closer running) throws InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(running), "triage-stop"));
    Thread.sleep(Long.MAX_VALUE);
  }

  private static void stop(Closer running) {
    var log = LoggerFactory.getLogger(ServerCommand.class);
    log.info("Stopping. Calls in flight finish, and all other messages stay on their queues.");
    running.close();
    log.info("Stopped.");
  }
}
