package dev.triage.camel.http;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.gate.Probe;
import dev.triage.partner.Partners;
import dev.triage.partner.PublicOnlyResolver;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.util.Clock;
import dev.triage.util.Scheduler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hc.client5.http.config.RequestConfig;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpProbeTest implements Scheduler {
  private final dev.triage.testing.Partner server = dev.triage.testing.Partner.start();
  @TempDir Path folder;
  private volatile Runnable timeout;

  @Override
  public long millis() {
    return nanos() / 1_000_000;
  }

  @Override
  public long nanos() {
    return 0;
  }

  @Override
  public void afterNanos(long delay, Runnable task) {
    timeout = task;
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private Probe.Result probe(String keys) throws Exception {
    return probe(keys, null);
  }

  private Probe.Result probe(String keys, PublicOnlyResolver publicOnly) throws Exception {
    Files.writeString(
        folder.resolve("triage.yaml"),
        "partners: {shop: {url: 'URL/my api/', timeout: 1h, %s}}"
            .formatted(keys)
            .replace("URL", server.url()));
    try (Partners partners =
        new Partners(Config.load(folder, Map.of()), new Secrets(), Clock.system())) {
      CompletableFuture<Probe.Result> result = new CompletableFuture<>();
      new HttpProbe(
              partners.named("shop"),
              RequestConfig.DEFAULT,
              publicOnly,
              this,
              task -> new Thread(task).start())
          .send(result::complete);
      return result.get(60, SECONDS);
    }
  }

  @ParameterizedTest
  @CsvSource({"200, true", "302, true", "405, true", "501, true", "500, false", "503, false"})
  void anyStatusButAServersFaultPassesAndNoRedirectIsFollowed(int status, boolean passed)
      throws Exception {
    server.answer(call -> Answer.status(status).header("Location", "/elsewhere"));
    assertThat(probe("").passed()).isEqualTo(passed);
    assertThat(server.calls()).extracting(Call::toString).containsExactly("HEAD /my%20api/ ");
  }

  @Test
  void aNamedWaitIsReported() throws Exception {
    server.answer(call -> Answer.status(429).header("Retry-After", "7"));
    assertThat(probe("")).isEqualTo(new Probe.Result(true, Duration.ofSeconds(7)));
  }

  @Test
  void noConnectionFails() throws Exception {
    server.stop();
    assertThat(probe("").passed()).isFalse();
  }

  @Test
  void aSilentServerFailsLongBeforeThePartnersTimeout() throws Exception {
    CompletableFuture<Answer> never = new CompletableFuture<>();
    server.answer(
        call -> {
          timeout.run();
          return never.join();
        });
    try {
      assertThat(probe("").passed()).isFalse();
    } finally {
      never.complete(Answer.hangUp());
    }
  }

  @Test
  void aRefusedTokenIsLeftForAMessageToFind() throws Exception {
    server.answer(call -> Answer.status(401));
    String auth = "auth: {oauth2: {token-url: 'URL/token', client-id: i, client-secret: s3cr3t}}";
    assertThat(probe(auth).passed()).isTrue();
    assertThat(server.calls()).extracting(Call::path).containsOnly("/token");
  }

  @Test
  void aPrivateHostThatAMessageChoseIsNotProbedAndItsMessagesDoNotWait() throws Exception {
    assertThat(probe("", PublicOnlyResolver.SYSTEM).passed()).isTrue();
    assertThat(server.calls()).isEmpty();
  }
}
