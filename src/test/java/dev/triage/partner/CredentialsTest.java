package dev.triage.partner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.triage.config.Config;
import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Thrown;
import dev.triage.policy.Thrown.Kind;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CredentialsTest {
  @TempDir Path routes;
  private final Secrets secrets = new Secrets();
  private final Partner login = Partner.start();

  @AfterEach
  void stop() {
    login.close();
  }

  private Credentials credentials(String keys) throws IOException {
    Files.writeString(
        routes.resolve("triage.yaml"), "partners: {p: {url: http://p, " + keys + "}}");
    return new Credentials(
        Config.load(routes, Map.of()).partners().get(0),
        secrets,
        Clock.system(),
        PartnerAccess.REAL);
  }

  private Credentials oauth(String partnerKeys, String oauthKeys) throws IOException {
    login.answer(
        call ->
            Answer.status(200).body("{\"access_token\":\"token-" + login.calls().size() + "\"}"));
    return credentials(
        "%s auth: {oauth2: {token-url: '%s/token', client-id: me, client-secret: 's3cr3t+', %s}}"
            .formatted(partnerKeys, login.url(), oauthKeys));
  }

  private static Map<String, String> bearer(String token) {
    return Map.of("Authorization", "Bearer " + token);
  }

  @ParameterizedTest
  @CsvSource({
    "bearer: s3cr3t,                           Authorization, Bearer s3cr3t,      Bearer ***",
    "bearer: Bearer s3cr3t,                    Authorization, Bearer s3cr3t,      ***",
    "'basic: {user: me, password: s3cr3t}',    Authorization, Basic bWU6czNjcjN0, Basic ***",
    "'header: {name: X-Key, value: s3cr3t}',   X-Key,         s3cr3t,             ***"
  })
  void eachKindMakesItsHeaderAndIsMasked(String auth, String name, String value, String masked)
      throws IOException {
    assertThat(credentials("auth: {" + auth + "}").headers()).isEqualTo(Map.of(name, value));
    assertThat(secrets.mask(value)).isEqualTo(masked);
  }

  @Test
  void aRotatedFileIsPickedUpAndBothValuesStayMasked() throws IOException {
    Path file = Files.writeString(routes.resolve("token"), "\uFEFF\r\nold-token \r\n\r\n");
    Credentials credentials = credentials("auth: {bearer-file: token}");
    String before = credentials.fingerprint();
    assertThat(credentials.headers()).isEqualTo(bearer("old-token"));

    Files.writeString(file, "");
    assertThat(credentials.fingerprint()).isEqualTo(before);
    Files.delete(file);
    assertThat(credentials.fingerprint()).isEqualTo(before);
    Files.writeString(file, "old-token");
    assertThat(credentials("auth: {bearer-file: token}").fingerprint()).isEqualTo(before);

    Files.writeString(file, "new-token\n");
    assertThat(credentials.fingerprint()).isNotEqualTo(before).hasSize(4);
    assertThat(credentials.headers()).isEqualTo(bearer("new-token"));
    assertThat(secrets.mask("old-token new-token")).isEqualTo("*** ***");
  }

  @Test
  void aRefusalIsWorthAnotherTryOnlyIfTheFileChangedMeanwhile() throws IOException {
    Path file = Files.writeString(routes.resolve("token"), "old-token");
    Credentials credentials = credentials("auth: {bearer-file: token}");
    assertThat(credentials.renewAfterRefusal(bearer("old-token"))).isFalse();
    Files.writeString(file, "new-token");
    assertThat(credentials.renewAfterRefusal(bearer("old-token"))).isTrue();
    assertThat(credentials.renewAfterRefusal(bearer("new-token"))).isFalse();
    assertThat(credentials("").renewAfterRefusal(Map.of())).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    ",                     does not exist",
    "' ',                  is empty",
    "'s3cr3t\nHost: evil', several lines",
    "“s3cr3t”,             a header cannot carry"
  })
  void anUnusableSecretFileIsRefusedAtLoad(String content, String message) throws IOException {
    if (content != null) {
      Files.writeString(routes.resolve("token"), content);
    }
    assertThatThrownBy(() -> credentials("auth: {bearer-file: token}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("triage.yaml:1: ", message)
        .hasMessageNotContaining("s3cr3t");
  }

  @Test
  void oneTokenIsFetchedForAllCallers() throws Exception {
    Credentials credentials = oauth("", "scope: [read, write]");
    String fingerprint = credentials.fingerprint();
    assertThat(login.calls()).isEmpty();

    ExecutorService callers = Executors.newFixedThreadPool(16);
    Callable<Map<String, String>> headers = credentials::headers;
    for (var result : callers.invokeAll(Collections.nCopies(64, headers))) {
      assertThat(result.get()).isEqualTo(bearer("token-1"));
    }
    callers.shutdown();

    assertThat(login.calls()).hasSize(1);
    Call call = login.calls().get(0);
    assertThat(call.body()).isEqualTo("grant_type=client_credentials&scope=read+write");
    assertThat(call.header("Authorization")).isEqualTo("Basic bWU6czNjcjN0JTJC");
    assertThat(credentials.fingerprint()).isEqualTo(fingerprint);
    assertThat(secrets.mask("token-1 bWU6czNjcjN0JTJC")).isEqualTo("*** ***");
  }

  @Test
  void theClientSecretCanGoInTheBody() throws IOException {
    oauth("", "client-auth: body, audience: api").headers();
    Call call = login.calls().get(0);
    assertThat(call.body()).endsWith("&audience=api&client_id=me&client_secret=s3cr3t%2B");
    assertThat(call.header("Authorization")).isNull();
  }

  @Test
  void aTokenIsRenewedOnceUntilACallIsAccepted() throws IOException {
    Credentials credentials = oauth("", "");
    Map<String, String> first = credentials.headers();
    assertThat(credentials.renewAfterRefusal(first)).isTrue();
    Map<String, String> second = credentials.headers();
    assertThat(credentials.renewAfterRefusal(first)).as("a straggler").isTrue();
    assertThat(credentials.headers()).isEqualTo(second).isEqualTo(bearer("token-2"));

    assertThat(credentials.renewAfterRefusal(second)).isFalse();
    assertThat(credentials.headers()).as("after a resume").isEqualTo(bearer("token-3"));

    credentials.accepted();
    assertThat(credentials.renewAfterRefusal(bearer("token-3"))).isTrue();
  }

  @Test
  void anEndpointThatIssuesTheRefusedTokenAgainCausesNoLoop() throws IOException {
    Credentials credentials = oauth("", "");
    login.answer(call -> Answer.status(200).body("{\"access_token\":\"the-same\"}"));
    assertThat(credentials.renewAfterRefusal(credentials.headers())).isTrue();
    assertThat(credentials.renewAfterRefusal(credentials.headers())).isFalse();
  }

  @Test
  void aTokenIsReplacedShortlyBeforeItExpires() throws IOException {
    AtomicLong now = new AtomicLong();
    AtomicInteger issued = new AtomicInteger();
    Tokens tokens =
        new Tokens(
            () -> new Tokens.Grant("t" + issued.incrementAndGet(), Duration.ofHours(1)), now::get);
    tokens.headers();
    now.set(Duration.ofMinutes(58).toNanos());
    assertThat(tokens.headers()).isEqualTo(bearer("t1"));
    now.set(Duration.ofSeconds(3570).toNanos());
    assertThat(tokens.headers()).isEqualTo(bearer("t2"));
  }

  @ParameterizedTest
  @CsvSource({
    "400, invalid_client s3cr3t+, TOKEN_REFUSED",
    "401, invalid_client,         TOKEN_REFUSED",
    "302, '',                     TOKEN_REFUSED",
    "200, <html>s3cr3t+,          TOKEN_REFUSED",
    "429, '',                     TOKEN_UNAVAILABLE",
    "503, '',                     TOKEN_UNAVAILABLE"
  })
  void aTokenEndpointsFailureIsJudgedAndNotRetriedHere(int status, String body, Kind kind)
      throws IOException {
    Credentials credentials = oauth("", "");
    login.answer(call -> Answer.status(status).header("Location", "/other").body(body));
    Thrown thrown = Exceptions.describe(catchThrowable(credentials::headers));
    assertThat(thrown.kind()).isEqualTo(kind);
    assertThat(thrown.message()).contains("answered " + status).doesNotContain("s3cr3t");
    assertThat(login.calls()).hasSize(1);
  }

  @Test
  void aTokenEndpointThatIsSlowOrDownIsUnavailable() throws IOException {
    Credentials credentials = oauth("timeout: 300ms,", "");
    login.answer(call -> Answer.drip(Duration.ofMillis(100)));
    Thrown slow = Exceptions.describe(catchThrowable(credentials::headers));
    assertThat(slow.kind()).isEqualTo(Kind.TOKEN_UNAVAILABLE);
    assertThat(slow.message()).contains("within 300ms");
    login.stop();
    assertThat(Exceptions.describe(catchThrowable(credentials::headers)).kind())
        .isEqualTo(Kind.TOKEN_UNAVAILABLE);
  }

  @Test
  void anEndlessTokenReplyIsCutOff() throws IOException {
    Credentials credentials = oauth("", "");
    login.answer(call -> Answer.endless());
    assertThatThrownBy(credentials::headers).hasMessageContaining("without a usable access_token");
  }
}
