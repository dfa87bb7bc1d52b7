package dev.triage.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.triage.alert.TestAlert;
import dev.triage.app.Logging;
import dev.triage.camel.CamelAlertSender;
import dev.triage.cli.support.BrokerOptions;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.RoutesCommand;
import dev.triage.cli.support.Table;
import dev.triage.config.AlertsConfig;
import dev.triage.config.Secrets;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.artemis.ArtemisAdapter;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.connection.DelegatingConnectionFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "alert", description = "Test the alerts.", subcommands = AlertCommand.Test.class)
final class AlertCommand {
  @Command(
      name = "test",
      description = "Send an alert to every destination in alerts.to, and say what each answered.")
  static final class Test extends RoutesCommand {
    @Option(
        names = "--broker",
        paramLabel = "URL",
        description =
            "The broker, if a destination is a queue or a topic. Its login is as for run.")
    @Nullable String broker;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Override
    protected void run() {
      BrokerOptions.check(broker);
      Logging.turnOff();
      Secrets secrets = new Secrets();
      Clock clock = Clock.system();
      try (Routes routes = Routes.load(folder, terminal.env(), secrets, clock, new OnDemand())) {
        AlertsConfig config = routes.config().alerts();
        if (config.to().isEmpty()) {
          throw CommandException.usage(
              "No alert destination is set. Name one under alerts.to in triage.yaml.");
        }
        var sender = new CamelAlertSender(routes.camel(), secrets, clock);
        print(new TestAlert(config, sender::deliver).send());
      }
    }

    private void print(List<TestAlert.Result> results) {
      ArrayNode rows = Json.array();
      for (TestAlert.Result result : results) {
        rows.addObject()
            .put("destination", result.target().toString())
            .put("format", CamelAlertSender.formatOf(result.target()))
            .put("ok", result.passed())
            .put("answer", result.answer());
      }
      if (json) {
        terminal.json(rows);
      } else {
        new Table()
            .column("DESTINATION", "destination")
            .column("FORMAT", "format")
            .column("RESULT", row -> row.path("ok").asBoolean() ? "ok" : "failed")
            .column("ANSWER", "answer")
            .rows(rows)
            .print(terminal);
      }
      exitStatus = results.stream().allMatch(TestAlert.Result::passed) ? 0 : 1;
    }

    /** Connects only for a destination that needs the broker. */
    private final class OnDemand extends DelegatingConnectionFactory {
      @Override
      public Connection createConnection() throws JMSException {
        if (broker == null) {
          throw new JMSException("it is on the broker, so name that with --broker");
        }
        var classic = new ActiveMqBroker(broker, BrokerOptions.access(terminal));
        try {
          return ArtemisAdapter.orClassic(classic).asFactory().createConnection();
        } catch (BrokerException e) {
          throw new JMSException(BrokerException.describe(e));
        }
      }
    }
  }
}
