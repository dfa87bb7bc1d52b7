package dev.triage.partner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.standardwebhooks.Webhook;
import dev.triage.config.Config;
import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.config.Tenant;
import dev.triage.partner.errors.Exceptions;
import dev.triage.partner.errors.MissingSecretException;
import dev.triage.testing.SuppliedClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The expected signatures come from the Standard Webhooks project's own library. */
class WebhookSignerTest {
  private static final String OLD = secret("old");
  private static final String NEW = secret("new");
  private static final String BODY = "{\"name\":\"Zoë 😀\"}";

  @TempDir Path routes;
  private final Secrets secrets = new Secrets();
  private final AtomicLong millis = new AtomicLong(1_700_000_000_999L);

  private static String secret(String word) {
    return "whsec_" + Base64.getEncoder().encodeToString(word.repeat(11).getBytes(UTF_8));
  }

  private Credentials load(String partnerKeys) throws IOException {
    Files.writeString(routes.resolve("triage.yaml"), "partners: {p: {" + partnerKeys + "}}");
    return new Credentials(
        Config.load(routes, Map.of()).partners().get(0),
        secrets,
        new SuppliedClock(millis::get),
        PartnerAccess.REAL);
  }

  private Credentials inFile(String content) throws IOException {
    Files.writeString(routes.resolve("secret"), content);
    return load("url: http://p, sign: {secret-file: secret}");
  }

  private static String signatureOf(Credentials credentials) {
    return credentials.signature("id", BODY.getBytes(UTF_8)).get("webhook-signature");
  }

  private static String expected(String secret) throws Exception {
    return new Webhook(secret).sign("id", 1_700_000_000L, BODY);
  }

  @Test
  void eachAttemptIsSignedWithItsOwnTimeAndTheSameId() throws Exception {
    Credentials credentials = load("url: http://p, sign: {secret: " + NEW + "}");
    for (long seconds : new long[] {1_700_000_000L, 1_700_000_600L}) {
      assertThat(credentials.signature("id", BODY.getBytes(UTF_8)))
          .isEqualTo(
              Map.of(
                  "webhook-id",
                  "id",
                  "webhook-timestamp",
                  Long.toString(seconds),
                  "webhook-signature",
                  new Webhook(NEW).sign("id", seconds, BODY)));
      millis.addAndGet(600_000);
    }
  }

  @Test
  void aRotationInTheFileSignsWithBothSecretsAndMasksThem() throws Exception {
    Credentials credentials = inFile(OLD + "\n");
    String before = credentials.fingerprint();

    Files.writeString(routes.resolve("secret"), NEW + " " + OLD + "\n");

    assertThat(credentials.fingerprint()).isNotEqualTo(before);
    assertThat(signatureOf(credentials)).isEqualTo(expected(NEW) + " " + expected(OLD));
    assertThat(secrets.mask(NEW + " " + OLD.substring(6))).isEqualTo("whsec_*** ***");
  }

  @Test
  void aFileThatTurnsUnusableLeavesTheLastSecret() throws Exception {
    Credentials credentials = inFile(OLD.substring(6));
    String before = credentials.fingerprint();

    Files.writeString(routes.resolve("secret"), NEW + " whsec_half");

    assertThat(credentials.fingerprint()).isEqualTo(before);
    assertThat(signatureOf(credentials)).isEqualTo(expected(OLD));
  }

  @Test
  void anIdHasNoDotAndDifferentKeysKeepDifferentIds() {
    assertThat(WebhookSigner.idFor("order.1")).isEqualTo("order%2E1");
    assertThat(WebhookSigner.idFor("order%2E1")).isEqualTo("order%252E1");
  }

  @ParameterizedTest
  @CsvSource({
    "hunter2-hunter2!, not in Base64",
    "whsec_aHVudGVyMg==, shorter than 24 bytes",
    "hunter2 hunter2 hunter2, more than two"
  })
  void anUnfitSecretIsRefusedWithoutBeingRepeated(String secret, String problem) {
    assertThatThrownBy(() -> inFile(secret))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("triage.yaml:1", problem, "openssl rand")
        .hasMessageNotContaining(secret);
  }

  @Test
  void onlyAnHttpPartnerCanSign() {
    assertThatThrownBy(() -> load("url: 'sql:', sign: {secret: " + NEW + "}"))
        .hasMessageContaining("sign applies to HTTP partners only");
  }

  @Test
  void aTenantWithItsOwnSigningSecretSharesThePartnersLogin() throws Exception {
    Credentials partner =
        load("url: 'http://*.p', auth: {bearer: shared}, sign: {secret-file: 'of-{tenant}'}");
    Credentials tenant = partner.of(new Tenant("a.p", null));
    assertThatThrownBy(tenant::headers)
        .isInstanceOf(MissingSecretException.class)
        .hasMessageContaining("of-a.p")
        .satisfies(it -> assertThat(Exceptions.describe(it).message()).isEqualTo(it.getMessage()));

    Files.writeString(routes.resolve("of-a.p"), NEW);

    assertThat(tenant.headers()).isSameAs(partner.headers()).containsValue("Bearer shared");
    assertThat(signatureOf(tenant)).isEqualTo(expected(NEW));
  }

  @Test
  void aTenantWithItsOwnLoginSharesThePartnersSigningSecret() throws Exception {
    Files.writeString(routes.resolve("of-a.p"), "own");
    Credentials tenant =
        load("url: 'http://*.p', auth: {bearer-file: 'of-{tenant}'}, sign: {secret: " + NEW + "}")
            .of(new Tenant("a.p", null));

    assertThat(tenant.headers()).containsValue("Bearer own");
    assertThat(signatureOf(tenant)).isEqualTo(expected(NEW));
  }

  @Test
  void aFileForEachTenantNeedsTenants() {
    assertThatThrownBy(() -> load("url: http://p, sign: {secret-file: 'of-{tenant}'}"))
        .hasMessageContaining("the partner has no tenants");
  }
}
