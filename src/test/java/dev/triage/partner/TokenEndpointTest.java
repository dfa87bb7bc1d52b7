package dev.triage.partner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.triage.config.Auth;
import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Failure;
import dev.triage.policy.Verdict;
import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenEndpointTest {
  private static final Answer GRANT = Answer.status(200).body("{\"access_token\": \"a-token\"}");
  private static final Answer RETRY_YOUR_REQUEST =
      Answer.status(400)
          .body("{\"error\":\"unknown_error\",\"error_description\":\"retry your request\"}");

  @TempDir Path routes;
  @AutoClose private final Partner login = Partner.start();
  private final AtomicLong nanos = new AtomicLong();

  private Config config() throws IOException {
    Files.writeString(
        routes.resolve("triage.yaml"),
        """
        partners:
          shop:
            url: http://shop
            auth: { oauth2: { token-url: "%s", client-id: me, client-secret: my-secret } }
        """
            .formatted(login.url()));
    return Config.load(routes, Map.of());
  }

  private Map<String, String> fetchWithHeaders(int count, int length) throws IOException {
    Answer grant = GRANT;
    for (int i = 0; i < count; i++) {
      grant = grant.header("X-" + i, "x".repeat(length));
    }
    Answer whole = grant;
    login.answer(call -> whole);
    return new Credentials(
            config().partners().get(0), new Secrets(), Clock.system(), PartnerAccess.REAL)
        .headers();
  }

  private Tokens tokensAnswering(Answer answer) throws IOException {
    login.answer(call -> answer);
    Auth.OAuth2 auth = (Auth.OAuth2) config().partners().get(0).auth();
    TokenEndpoint endpoint =
        new TokenEndpoint(
            auth, "my-secret", config().partners().get(0), new Secrets(), Clock.system());
    return new Tokens(() -> endpoint.fetch(null), nanos::get);
  }

  private static Verdict failureOf(Tokens tokens) {
    var thrown = Exceptions.describe(catchThrowable(tokens::headers));
    return Classifier.classify(
        List.of(), new Failure("POST", "/", null, thrown), false, Instant.EPOCH);
  }

  private void assertWaits(Tokens tokens, int seconds) {
    assertThat(failureOf(tokens))
        .extracting(Verdict::bucket, Verdict::mayHaveActed, Verdict::namedWait)
        .containsExactly(Bucket.TRANSIENT, false, Duration.ofSeconds(seconds));
  }

  private void pass(int seconds) {
    nanos.addAndGet(Duration.ofSeconds(seconds).toNanos());
  }

  @ParameterizedTest
  @CsvSource({"429, Retry-After", "503, Retry-After", "400, Retry-After", "429, X-RateLimit-Reset"})
  void aNamedWaitHoldsForEveryCall(int status, String header) throws IOException {
    Answer busy = Answer.status(status).body("{\"error\":\"temporarily_unavailable\"}");
    Tokens tokens = tokensAnswering(busy.header(header, "60"));
    assertWaits(tokens, 60);
    login.answer(call -> GRANT);
    pass(45);
    assertWaits(tokens, 15);
    assertThat(login.calls()).hasSize(1);

    pass(15);
    assertThat(tokens.headers()).containsValue("Bearer a-token");
  }

  @Test
  void theEndOfAPauseEndsTheWait() throws IOException {
    Tokens tokens = tokensAnswering(Answer.status(429).header("Retry-After", "60"));
    assertWaits(tokens, 60);
    login.answer(call -> GRANT);
    tokens.forget();
    assertThat(tokens.headers()).containsValue("Bearer a-token");
  }

  @Test
  void anErrorThatMayPassIsRetriedAndPausesIfItLasts() throws IOException {
    Tokens tokens = tokensAnswering(RETRY_YOUR_REQUEST);
    for (int seconds : List.of(1, 2, 4)) {
      for (int calls = 0; calls < 10; calls++) {
        assertWaits(tokens, seconds);
      }
      pass(seconds);
    }
    assertThat(failureOf(tokens).bucket()).isEqualTo(Bucket.CREDENTIAL);
    assertThat(login.calls()).hasSize(4);
  }

  @Test
  void aTokenInBetweenStartsTheCountAgain() throws IOException {
    Tokens tokens = tokensAnswering(RETRY_YOUR_REQUEST);
    assertWaits(tokens, 1);
    pass(1);
    login.answer(call -> GRANT);
    assertThat(tokens.headers()).containsValue("Bearer a-token");

    login.answer(call -> RETRY_YOUR_REQUEST);
    pass(24 * 60 * 60);
    assertWaits(tokens, 1);
  }

  @Test
  void aRefusedClientPausesAtOnce() throws IOException {
    String body = "{\"error\":\"invalid_client\",\"error_description\":\"unknown_error\"}";
    Tokens tokens = tokensAnswering(Answer.status(400).header("Retry-After", "60").body(body));
    assertThat(failureOf(tokens).bucket()).isEqualTo(Bucket.CREDENTIAL);
  }

  @Test
  void itsHeadersHaveTheLimitsOfAnyPartners() throws IOException {
    assertThat(fetchWithHeaders(190, 1)).containsValue("Bearer a-token");
    assertThat(fetchWithHeaders(1, 30_000)).containsValue("Bearer a-token");
    assertThatThrownBy(() -> fetchWithHeaders(210, 1)).hasStackTraceContaining("header count");
    assertThatThrownBy(() -> fetchWithHeaders(1, 40_000)).hasStackTraceContaining("line length");
  }
}
