package dev.triage.cli;

import dev.triage.app.Closer;
import dev.triage.app.Logging;
import dev.triage.app.RunOptions;
import dev.triage.app.Triage;
import dev.triage.cli.support.BrokerOptions;
import dev.triage.cli.support.CommandException;
import dev.triage.config.Secrets;
import dev.triage.console.ConsoleServer;
import dev.triage.messaging.activemq.ActiveMqBroker;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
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
final class RunCommand extends ServerCommand {
  enum LogFormat {
    TEXT,
    JSON
  }

  @Option(
      names = "--broker",
      paramLabel = "URL",
      description = "tcp://HOST:PORT, ssl://HOST:PORT or failover:(...). Default: an embedded one.")
  @Nullable String broker;

  @Option(
      names = "--ledger",
      paramLabel = "JDBC_URL",
      description =
          "jdbc:postgresql://... for several instances. Default: SQLite in the data folder.")
  @Nullable String ledger;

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

  RunCommand() {
    data = Path.of("data");
    brokerPort = 61616;
    stompPort = 61613;
  }

  @Override
  protected void run() throws IOException, InterruptedException {
    RunOptions options = options();

    Secrets secrets = new Secrets();
    Logging.setUp(logFormat == LogFormat.JSON, secrets);
    try (Closer running = new Closer()) {
      ConsoleServer server = running.add(bind());
      Triage triage = running.add(Triage.start(options, secrets));
      server.serve(triage, data, openMetrics, token());
      untilStopped(running);
    }
  }

  private RunOptions options() {
    ActiveMqBroker.Access access = BrokerOptions.access(terminal);
    BrokerOptions.check(broker);
    if (ledger != null && !ledger.matches("jdbc:(sqlite|postgresql):.+")) {
      throw CommandException.usage(
          "--ledger takes jdbc:postgresql://HOST/DATABASE?user=NAME&password=... or jdbc:sqlite:FILE.");
    }
    return new RunOptions(
        folder, data, broker, access, ledger, brokerPort, stompPort, terminal.env());
  }
}
