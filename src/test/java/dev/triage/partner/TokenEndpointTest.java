package dev.triage.partner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TokenEndpointTest {
  @TempDir Path routes;

  private Map<String, String> fetchWithHeaders(int count, int length) throws IOException {
    Answer grant = Answer.status(200).body("{\"access_token\": \"a-token\"}");
    for (int i = 0; i < count; i++) {
      grant = grant.header("X-" + i, "x".repeat(length));
    }
    try (Partner login = Partner.start()) {
      Answer whole = grant;
      login.answer(call -> whole);
      Files.writeString(
          routes.resolve("triage.yaml"),
          """
          partners:
            shop:
              url: http://shop
              auth: { oauth2: { token-url: "%s", client-id: me, client-secret: my-secret } }
          """
              .formatted(login.url()));
      return Credentials.of(Config.load(routes, Map.of()).partners().get(0), new Secrets())
          .headers();
    }
  }

  @Test
  void itsHeadersHaveTheLimitsOfAnyPartners() throws IOException {
    assertThat(fetchWithHeaders(190, 1)).containsValue("Bearer a-token");
    assertThat(fetchWithHeaders(1, 30_000)).containsValue("Bearer a-token");
    assertThatThrownBy(() -> fetchWithHeaders(210, 1)).hasStackTraceContaining("header count");
    assertThatThrownBy(() -> fetchWithHeaders(1, 40_000)).hasStackTraceContaining("line length");
  }
}
