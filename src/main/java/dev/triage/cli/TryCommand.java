package dev.triage.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.camel.DryRun;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.RoutesCommand;
import dev.triage.console.SendApi;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.routes.Routes;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NoSuchElementException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "try",
    description = "Print the requests that a message would cause, and send none.")
final class TryCommand extends RoutesCommand {
  @Parameters(index = "0", paramLabel = "FEED", description = "The feed's name.")
  String feed = "";

  @Parameters(
      index = "1",
      paramLabel = "FILE",
      description = "The message, as UTF-8 text of up to 32 MB. - is standard input.")
  String file = "";

  @Option(names = "--binary", description = "Take the file's bytes unchanged, not as text.")
  boolean binary;

  @Option(names = "--header", paramLabel = "NAME=VALUE", description = "A property of the message.")
  Map<String, String> headers = new LinkedHashMap<>();

  @Option(
      names = "--reply",
      paramLabel = "TEXT",
      description = "What each HTTP call is taken to answer, with status 200. Default: {}.")
  String reply = "{}";

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  protected void run() throws IOException, JMSException {
    MessageFiles reader = new MessageFiles(terminal, CommandException::usage);
    byte[] bytes = reader.read(file, SendApi.MAX_BYTES + 1);
    if (bytes.length > SendApi.MAX_BYTES) {
      throw CommandException.usage(MessageFiles.nameOf(file) + " is over the limit of 32 MB.");
    }
    Object body = binary ? bytes : reader.text(file, bytes);
    DryRun result;
    try (Routes routes = load()) {
      // Building the message makes Camel log, so it must follow load(), which turns the log off.
      InboundMessage message = ActiveMqMessage.unsent(body, headers);
      result = DryRun.of(routes.feed(feed).route(), message, reply);
    } catch (NoSuchElementException e) {
      throw CommandException.usage(String.valueOf(e.getMessage()));
    }
    if (json) {
      ObjectNode report = Json.object().put("key", result.key()).put("failure", result.failure());
      result.requests().forEach(report.putArray("requests")::add);
      terminal.json(report);
    } else {
      print(result);
    }
    exitStatus = result.failure() == null ? 0 : 1;
  }

  private void print(DryRun result) {
    if (result.key() != null) {
      terminal.line("Key: " + result.key());
    }
    for (int i = 0; i < result.requests().size(); i++) {
      terminal.line("--- Request " + (i + 1));
      terminal.block(result.requests().get(i).stripTrailing());
    }
    terminal.line(
        result.failure() == null
            ? "--- The route ends here. Nothing was sent."
            : "--- The message would become a dead letter: " + result.failure());
  }
}
