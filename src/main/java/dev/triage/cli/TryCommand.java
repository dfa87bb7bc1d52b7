package dev.triage.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.app.Logging;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.RoutesCommand;
import dev.triage.config.Secrets;
import dev.triage.console.SendApi;
import dev.triage.policy.Durations;
import dev.triage.sandbox.DeadLetter;
import dev.triage.sandbox.Event;
import dev.triage.sandbox.Reply;
import dev.triage.sandbox.Sandbox;
import dev.triage.sandbox.SandboxOptions;
import dev.triage.sandbox.Script;
import dev.triage.util.Clock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.camel.support.SimpleRegistry;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "try",
    description = "Print a message's requests, retries and outcome, and send nothing.")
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
      description = "The body of each successful reply to an HTTP call. Default: {}.")
  String reply = "{}";

  @Option(
      names = "--replies",
      paramLabel = "LIST",
      description =
          "What the HTTP calls get, in order: statuses, timeout, refused or disconnected, as in"
              + " '503,429;Retry-After=30,400 Unknown SKU'. The last one repeats. Default: 200.")
  List<String> replies = new ArrayList<>();

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  protected void run() throws IOException {
    MessageFiles reader = new MessageFiles(terminal, CommandException::usage);
    byte[] bytes = reader.read(file, SendApi.MAX_BYTES + 1);
    if (bytes.length > SendApi.MAX_BYTES) {
      throw CommandException.usage(MessageFiles.nameOf(file) + " is over the limit of 32 MB.");
    }
    Object body = binary ? bytes : reader.text(file, bytes);
    Script http = new Script(ReplyList.parse(replies.isEmpty() ? List.of("200") : replies, reply));
    try (Sandbox sandbox = start(http)) {
      String key = sandbox.send(feed, body, headers);
      sandbox.advanceUntilIdle();
      Outcome outcome = outcomeIn(sandbox);
      if (json) {
        terminal.json(report(key, sandbox.events(Event.class), outcome));
      } else {
        print(key, sandbox.events(Event.class), outcome);
        if (!replies.isEmpty() && !http.unused().isEmpty()) {
          terminal.line("--- No HTTP call asked for these replies: " + http.unused() + ".");
        }
      }
      exitStatus = outcome.failure() == null ? 0 : 1;
    } catch (NoSuchElementException | IllegalArgumentException e) {
      throw CommandException.usage(String.valueOf(e.getMessage()));
    } catch (AssertionError stuck) {
      throw CommandException.failed(String.valueOf(stuck.getMessage()));
    }
  }

  private Sandbox start(Script http) {
    Logging.turnOff();
    var options =
        new SandboxOptions(
            folder,
            terminal.env(),
            Set.of(),
            new SimpleRegistry(),
            Clock.system().now(),
            true,
            request -> request.method().isEmpty() ? Reply.ok() : http.apply(request),
            request -> {},
            camel -> {});
    return Sandbox.start(options, new Secrets());
  }

  private record Outcome(
      String name, @Nullable String reason, @Nullable String failure, String line) {}

  private static Outcome outcomeIn(Sandbox sandbox) {
    if (!sandbox.deadLetters().isEmpty()) {
      DeadLetter letter = sandbox.deadLetters().get(0);
      String why = letter.explanation();
      String line = "The message would become a dead letter: " + letter.reason() + ". " + why;
      return new Outcome("dead-letter", letter.reason(), why, line);
    } else if (!sandbox.waiting().isEmpty()) {
      String why = sandbox.waiting().get(0);
      return new Outcome("waiting", null, why, "The message would stay on its queue. " + why);
    }
    return new Outcome("delivered", null, null, "The route ends here. Nothing was sent.");
  }

  private static ObjectNode report(@Nullable String key, List<Event> events, Outcome outcome) {
    ObjectNode report = Json.object().put("key", key).put("failure", outcome.failure());
    report.put("outcome", outcome.name()).put("reason", outcome.reason());
    ArrayNode requests = report.putArray("requests");
    ArrayNode answers = report.putArray("replies");
    ArrayNode retries = report.putArray("retries");
    for (Event event : events) {
      if (event instanceof Event.Call call) {
        requests.add(call.request().toString());
        answers.add(String.valueOf(call.reply()));
      } else if (event instanceof Event.Retry retry) {
        retries
            .addObject()
            .put("partner", retry.partner())
            .put("attempt", retry.attempt())
            .put("error", retry.error())
            .put("waitMillis", retry.delay().toMillis());
      }
    }
    return report;
  }

  private void print(@Nullable String key, List<Event> events, Outcome outcome) {
    if (key != null) {
      terminal.line("Key: " + key);
    }
    Map<String, Integer> printed = new HashMap<>();
    int number = 0;
    for (Event event : events) {
      if (event instanceof Event.Call call) {
        String request = call.request().toString().stripTrailing();
        String time = call.at().isZero() ? "" : ", after " + Durations.text(call.at());
        Integer earlier = printed.putIfAbsent(request, ++number);
        if (earlier == null || call.at().isZero()) {
          terminal.line("--- Request " + number + time);
          terminal.block(request);
        } else {
          terminal.line("--- Request " + number + time + ", the same as request " + earlier);
        }
        if (!replies.isEmpty() && !call.request().method().isEmpty()) {
          terminal.line("--- Reply: " + call.reply());
        }
      } else if (event instanceof Event.Retry retry) {
        terminal.line("--- " + retry.summary());
      }
    }
    terminal.line("--- " + outcome.line());
  }
}
