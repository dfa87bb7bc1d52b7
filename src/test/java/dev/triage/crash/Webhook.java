package dev.triage.crash;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.crash.History.Alert;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/** Where a run's alerts go. As with Slack, the path is the credential. */
final class Webhook implements AutoCloseable {
  static final String SECRET = "hook-5a0c8f2e";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Partner server = Partner.start();
  private final List<Alert> alerts = new CopyOnWriteArrayList<>();

  Webhook(Recorder recorder) {
    server.answer(
        call -> {
          JsonNode alert = parse(call);
          if (!alert.path("kind").asText().equals("over")) {
            alerts.add(
                new Alert(
                    recorder.now(),
                    alert.path("feed").asText(),
                    alert.path("partner").asText(),
                    alert.path("reason").asText(),
                    alert.path("status").asInt(),
                    alert.path("count").asLong()));
          }
          return Answer.status(200);
        });
  }

  private static JsonNode parse(Call call) {
    try {
      return JSON.readTree(call.bytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  String url() {
    return server.url() + "/services/" + SECRET;
  }

  List<Alert> alerts() {
    return List.copyOf(alerts);
  }

  String text() {
    return server.calls().stream().map(Call::body).collect(Collectors.joining("\n"));
  }

  @Override
  public void close() {
    server.close();
  }
}
