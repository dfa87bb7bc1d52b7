package dev.triage.alert;

import dev.triage.config.AlertsConfig;
import dev.triage.config.AlertsConfig.Format;
import dev.triage.config.AlertsConfig.Target;
import dev.triage.util.Threads;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Sends one alert to every destination at once, and resolves the incidents that it opens. */
public final class TestAlert {
  /** Delivers one alert, and returns what the destination answered. */
  public interface Sender {
    String deliver(Target target, Alert alert) throws IOException, InterruptedException;
  }

  /** {@code passed} is false if the alert did not arrive, or its incident may still be open. */
  public record Result(Target target, boolean passed, String answer) {}

  private static final int RESOLVE_TRIES = 3;

  private final AlertsConfig config;
  private final Sender sender;

  public TestAlert(AlertsConfig config, Sender sender) {
    this.config = config;
    this.sender = sender;
  }

  public List<Result> send() {
    List<CompletableFuture<Result>> sends =
        config.to().stream()
            .map(
                target ->
                    CompletableFuture.supplyAsync(
                        () -> send(target),
                        work -> Threads.daemon("alert-send").newThread(work).start()))
            .toList();
    return sends.stream().map(CompletableFuture::join).toList();
  }

  private Result send(Target target) {
    boolean opensIncident = target.format() == Format.PAGERDUTY;
    try {
      try {
        String answer = sender.deliver(target, alert(Alert.Kind.RAISED));
        return opensIncident ? resolve(target, answer) : new Result(target, true, answer);
      } catch (IOException e) {
        String answer = String.valueOf(e.getMessage());
        // Unless it was turned down, the trigger may have arrived all the same.
        if (opensIncident && !(e instanceof AlertRefused refused && refused.status() < 500)) {
          answer = resolve(target, answer).answer();
        }
        return new Result(target, false, answer);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return new Result(target, false, "the test was interrupted");
    }
  }

  private Result resolve(Target target, String answer) throws InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        sender.deliver(target, alert(Alert.Kind.OVER));
        return new Result(target, true, answer + "; the test's incident is resolved");
      } catch (IOException e) {
        if (tries == RESOLVE_TRIES) {
          String open = "%s; to the resolve, %s. If an incident is open, resolve it by hand";
          return new Result(target, false, open.formatted(answer, e.getMessage()));
        }
        Thread.sleep(Destination.backoff(tries - 1));
      }
    }
  }

  private Alert alert(Alert.Kind kind) {
    return new Alert(
        kind,
        "This is a test of Triage's alerts",
        "Someone ran `triage alert test`. No action is needed.",
        Objects.requireNonNullElse(config.link(), ""),
        "",
        "",
        Alert.TEST,
        0,
        0,
        false);
  }
}
