package dev.triage.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.cli.support.AuditedCommand;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import dev.triage.console.SendApi;
import dev.triage.util.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "send",
    description = {
      "Put messages on a queue.",
      "They are persistent, and either all are sent or none. One command takes at most 32 MB and"
          + " 100,000 messages."
    },
    footer = {"", "Example: echo '{\"id\": 42}' | triage send orders --header JMSXGroupID=42"})
final class SendCommand extends AuditedCommand {
  @Parameters(
      index = "0",
      paramLabel = "QUEUE",
      description = "The queue's name, or that of a topic's feed.")
  String queue;

  @Parameters(
      index = "1..*",
      paramLabel = "FILE",
      description = "UTF-8 text, one message to a file. With none, or -, standard input.")
  List<String> files = new ArrayList<>();

  @Option(names = "--lines", description = "One message for each line that is not blank.")
  boolean lines;

  @Option(names = "--binary", description = "Send each file's bytes unchanged, not as text.")
  boolean binary;

  @Option(
      names = "--header",
      paramLabel = "K=V",
      description =
          "A property for every message, or JMSXGroupID, JMSCorrelationID, JMSType or JMSReplyTo.")
  List<String> headers = new ArrayList<>();

  @Override
  protected void run() throws IOException {
    if (lines && binary) {
      throw CommandException.usage("--lines is for text, so it cannot go with --binary.");
    }
    ObjectNode request = Json.object().put("queue", queue);
    ObjectNode properties = request.putObject("headers");
    for (String header : headers) {
      String[] parts = header.split("=|: *", 2);
      if (parts.length < 2 || parts[0].isBlank()) {
        throw CommandException.usage("--header takes NAME=VALUE, not '" + header + "'.");
      } else if (properties.has(parts[0].strip())) {
        throw CommandException.usage("--header " + parts[0] + " is given twice.");
      }
      properties.put(parts[0].strip(), parts[1]);
    }
    // A refusal in the middle of a large upload would show only as a broken connection.
    api().get("/api/session");
    readInto(request.putArray("messages"));

    JsonNode result = act("/api/send", request);
    if (result.path("warning").isTextual()) {
      terminal.warn(result.path("warning").asText());
    }
  }

  private void readInto(ArrayNode messages) throws IOException {
    MessageFiles reader = new MessageFiles(terminal, SendCommand::refusal);
    int room = SendApi.MAX_BYTES;
    for (String file : files.isEmpty() ? List.of("-") : files) {
      String name = MessageFiles.nameOf(file);
      byte[] bytes = reader.read(file, room + 1);
      room -= bytes.length;
      if (room < 0) {
        throw refusal(name + " takes this send over its limit of 32 MB.");
      }
      if (binary) {
        messages.addObject().put("base64", bytes).put("binary", true);
        continue;
      }
      String text = reader.text(file, bytes);
      if (text.isBlank()) {
        throw refusal(name + " is empty.");
      }
      // Files joined with cat have a byte-order mark on later lines too.
      List<String> bodies =
          lines
              ? text.lines()
                  .map(Text::withoutByteOrderMark)
                  .filter(line -> !line.isBlank())
                  .limit(SendApi.MAX_MESSAGES + 1)
                  .toList()
              : List.of(text);
      if (messages.size() + bodies.size() > SendApi.MAX_MESSAGES) {
        throw refusal(name + " takes this send over its limit of 100,000 messages.");
      }
      // Base64 grows by a third, where JSON's escapes could double the request.
      bodies.forEach(body -> messages.addObject().put("base64", body.getBytes(UTF_8)));
    }
  }

  private static CommandException refusal(String problem) {
    return CommandException.failed(problem + " Nothing was sent.");
  }
}
