package dev.triage.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllowPrivateTest {
  @TempDir Path routes;

  private Config load(String partners) throws IOException {
    Files.writeString(routes.resolve("triage.yaml"), "partners:\n" + partners.indent(2));
    return Config.load(routes, Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "http://erp:8080/api/orders, true",
    "http://ERP:8080/other, true",
    "http://erp:8081/api, false",
    "https://erp:8080/api, false",
    "http://erp:8080@other/api, false",
    "https://a.branch.example/x, true",
    "https://a.branch.example.other/x, false",
    "https://a.shop.example/x, false",
    "https://*.shop.example/x, false",
    "http://127.0.0.1/, false"
  })
  void aPrivateHostIsAllowedIfItIsNamedOrItsPatternSaysSo(String url, boolean allowed)
      throws IOException {
    Config config =
        load(
            """
            erp: { url: "http://erp:8080/api" }
            branches: { url: "https://*.branch.example/", allow-private: true }
            shops: { url: "https://*.shop.example/" }
            others: { url: "*" }
            """);
    assertThat(config.allowsPrivate(url)).isEqualTo(allowed);
  }

  @Test
  void itIsOnlyForAPattern() {
    assertThatThrownBy(() -> load("erp: { url: 'http://erp', allow-private: true }"))
        .hasMessageContaining("allow-private is for a `url` that is a pattern");
  }
}
