package dev.triage.cli;

import dev.triage.app.Closer;
import dev.triage.app.Logging;
import dev.triage.app.RunOptions;
import dev.triage.app.Triage;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.ListenOption;
import dev.triage.cli.support.Port;
import dev.triage.cli.support.RoutesOption;
import dev.triage.cli.support.Terminal;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.config.SmallFile;
import dev.triage.console.ConsoleServer;
import dev.triage.messaging.activemq.ActiveMqBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = "Deliver messages until stopped.",
    footer = {
      "",
      "Each option is also a variable, such as TRIAGE_BROKER. The broker's login comes from",
      "TRIAGE_BROKER_USER with TRIAGE_BROKER_PASSWORD or TRIAGE_BROKER_PASSWORD_FILE, and trust for",
      "ssl:// from TRIAGE_BROKER_TRUST_STORE with TRIAGE_BROKER_TRUST_STORE_PASSWORD. TRIAGE_TOKEN",
      "sets the API's token, of 16 characters or more. Otherwise one is made and kept in the data folder."
    })
final class RunCommand implements Callable<Integer> {
  enum LogFormat {
    TEXT,
    JSON
  }

  @Mixin RoutesOption routes;

  @Option(
      names = "--broker",
      paramLabel = "URL",
      description = "tcp://HOST:PORT, ssl://HOST:PORT or failover:(...). Default: an embedded one.")
  @Nullable String broker;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where the ledger, the token and the embedded broker live. Default: data.")
  Path data = Path.of("data");

  @Option(
      names = "--ledger",
      paramLabel = "JDBC_URL",
      description =
          "jdbc:postgresql://... for several instances. Default: SQLite in the data folder.")
  @Nullable String ledger;

  @Mixin ListenOption listen;

  @Option(
      names = "--broker-port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The embedded broker's OpenWire port, on loopback. Default: 61616.")
  int brokerPort = 61616;

  @Option(
      names = "--stomp-port",
      paramLabel = "PORT",
      converter = Port.class,
      description = "The embedded broker's STOMP port, on loopback. Default: 61613.")
  int stompPort = 61613;

  @Option(
      names = "--log-format",
      paramLabel = "FORMAT",
      description = "text or json. Default: text.")
  LogFormat logFormat = LogFormat.TEXT;

  // Without the fallback picocli sets a flag to the opposite of its default, which is the variable.
  @Option(
      names = "--open-metrics",
      fallbackValue = "true",
      description = "Serve /metrics without the token.")
  boolean openMetrics;

  @Override
  public Integer call() throws IOException, InterruptedException {
    RunOptions options = options();
    String token = checkedToken(routes.terminal(), data);
    Secrets secrets = new Secrets();
    Logging.setUp(logFormat == LogFormat.JSON, secrets);
    try (Closer running = new Closer()) {
      ConsoleServer server = running.add(listen.bind());
      Triage triage = running.add(Triage.start(options, secrets));
      server.serve(triage, data, openMetrics, token);
      untilStopped(running);
    }
    return 0;
  }

  /** TRIAGE_TOKEN, if it is set. Refuses it, or else the data folder's, if that is not valid. */
  static @Nullable String checkedToken(Terminal terminal, Path data) throws IOException {
    String given = terminal.env("TRIAGE_TOKEN");
    try {
      ConsoleServer.checkToken(data, given);
    } catch (IllegalArgumentException e) {
      throw CommandException.usage(String.valueOf(e.getMessage()));
    }
    return given;
  }

  /** Waits for SIGTERM or Ctrl-C. The JVM then exits once what runs is closed. */
  static void untilStopped(Closer running) throws InterruptedException {
    CountDownLatch stopped = new CountDownLatch(1);
    Runnable stop =
        () -> {
          var log = LoggerFactory.getLogger(RunCommand.class);
          log.info(
              "Stopping. Calls in flight finish, and all other messages stay on their queues.");
          running.close();
          log.info("Stopped.");
          stopped.countDown();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(stop, "triage-stop"));
    stopped.await();
  }

  private RunOptions options() {
    Terminal terminal = routes.terminal();
    ActiveMqBroker.Access access =
        new ActiveMqBroker.Access(
            terminal.env("TRIAGE_BROKER_USER"),
            password(terminal),
            trustStore(terminal),
            terminal.env("TRIAGE_BROKER_TRUST_STORE_PASSWORD"));
    if (broker != null) {
      try {
        ActiveMqBroker.check(broker);
      } catch (IllegalArgumentException e) {
        throw CommandException.usage(String.valueOf(e.getMessage()));
      }
    }
    if (ledger != null && !ledger.matches("jdbc:(sqlite|postgresql):.+")) {
      throw CommandException.usage(
          "--ledger takes jdbc:postgresql://HOST/DATABASE?user=NAME&password=... or jdbc:sqlite:FILE.");
    }
    return new RunOptions(
        routes.folder, data, broker, access, ledger, brokerPort, stompPort, terminal.env());
  }

  private static @Nullable String password(Terminal terminal) {
    String file = terminal.env("TRIAGE_BROKER_PASSWORD_FILE");
    String inline = terminal.env("TRIAGE_BROKER_PASSWORD");
    if (file != null && inline != null) {
      throw CommandException.usage(
          "TRIAGE_BROKER_PASSWORD and TRIAGE_BROKER_PASSWORD_FILE are both set. Keep one.");
    }
    return file == null
        ? inline
        : SmallFile.text(Path.of(file), new Place(Path.of("TRIAGE_BROKER_PASSWORD_FILE"), 0))
            .strip();
  }

  private static @Nullable Path trustStore(Terminal terminal) {
    String file = terminal.env("TRIAGE_BROKER_TRUST_STORE");
    if (file != null && !Files.isReadable(Path.of(file))) {
      throw CommandException.usage(
          "TRIAGE_BROKER_TRUST_STORE names " + file + ", which cannot be read.");
    }
    return file == null ? null : Path.of(file);
  }
}
