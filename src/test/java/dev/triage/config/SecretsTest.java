package dev.triage.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.partner.Partners;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  private final Secrets secrets = new Secrets();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "p@ss w/\"rd",
        "p%40ss+w%2F%22rd",
        "p%40ss%20w%2F%22rd",
        "p@ss%20w/%22rd",
        "p@ss w\\/\\\"rd",
        "p@ss w/&quot;rd",
        "cEBzcyB3LyJyZA"
      })
  void aSecretIsMaskedHoweverThePartnerEchoesIt(String echo) {
    secrets.add("p@ss w/\"rd");
    assertThat(secrets.mask("bad key " + echo + ", sorry")).isEqualTo("bad key ***, sorry");
  }

  @Test
  void overlappingSecretsLeaveNothingOfEachOther() {
    secrets.add("abcdefgh");
    secrets.add("efghijkl");
    assertThat(secrets.mask("<abcdefghijkl>")).isEqualTo("<***>");
  }

  @Test
  void aShortPasswordDoesNotShredOtherWords() {
    secrets.add("er");
    assertThat(secrets.mask("server error: er")).isEqualTo("server error: ***");
  }

  @Test
  void manyFetchedTokensDoNotPushOutAConfiguredSecret() {
    secrets.add("configured");
    for (int i = 0; i < 300; i++) {
      secrets.addToken("client", "token-" + i + "-x");
    }
    assertThat(secrets.mask("configured token-299-x")).isEqualTo("*** ***");
  }

  @Test
  void theSecretsAndLatestTokensOfThousandsOfTenantsAreAllMasked() {
    for (int i = 0; i < 5_000; i++) {
      secrets.add("secret/" + i + "/s");
      secrets.addToken("tenant " + i, "old-" + i + "-t");
      secrets.addToken("tenant " + i, "new-" + i + "-t");
    }
    assertThat(
            secrets.mask("secret/0/s secret%2F4999%2Fs new-0-t old-4999-t old-0-t secret/5000/s"))
        .isEqualTo("*** *** *** *** old-0-t secret/5000/s");
  }

  @ParameterizedTest
  @CsvSource({
    "https://me:p@ss@h.example/a@b,               https://***@h.example/a@b",
    "smtp://h?password=RAW(a&b c)&to=x@y,         smtp://h?password=***&to=x@y",
    "http://h/?page=2&api_key=abc&authPassword=d, http://h/?page=2&api_key=***&authPassword=***",
    "jdbc:sqlserver://h;password=abc,             jdbc:sqlserver://h;password=***",
    "https://hooks.slack.com/services/T0/B0/xyz,  https://hooks.slack.com/services/***",
    "http://h/orders?key=42&tokenCount=3,         http://h/orders?key=42&tokenCount=3"
  })
  void aUriLosesItsSecretsEvenIfNobodyConfiguredThem(String uri, String masked) {
    assertThat(secrets.mask(uri)).isEqualTo(masked);
  }

  @Test
  void whatTheSettingsHoldIsLearned(@TempDir Path routes) throws IOException {
    Files.writeString(
        routes.resolve("triage.yaml"),
        """
        partners:
          p: {url: http://p, auth: {basic: {user: me, password: hunter22}}}
        alerts:
          to:
            - https://chat.example/hooks/a1b2c3d4e5f6
            - smtp://mail?password=mailword&to=ops@example.com
        """);
    Config config = Config.load(routes, Map.of());
    config.alerts().addSecretsTo(secrets);
    new Partners(config, secrets, Clock.system()).close();
    assertThat(
            secrets.mask(
                "hunter22 bWU6aHVudGVyMjI mailword https://chat.example/hooks/a1b2c3d4e5f6"))
        .isEqualTo("*** *** *** https://chat.example/***");
  }

  @ParameterizedTest
  @CsvSource({
    "Authorization, true",
    "Set-Cookie, true",
    "X-API-Key, true",
    "x_auth, true",
    "dbPassword, true",
    "accessToken, true",
    "Idempotency-Key, false",
    "Entity-Key, false",
    "triageKey, false",
    "author, false"
  })
  void aSendersOwnCredentialIsKnownByItsName(String name, boolean sensitive) {
    assertThat(Secrets.isSensitive(name)).isEqualTo(sensitive);
  }
}
