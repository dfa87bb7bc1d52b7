package dev.triage.console.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.net.httpserver.Headers;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrustedProxyTest {
  private static String userOf(String... values) {
    Headers headers = new Headers();
    headers.put("x-forwarded-user", List.of(values));
    return TrustedProxy.of(List.of("127.0.0.1", "::1"), null)
        .userOf(InetAddress.getLoopbackAddress(), headers);
  }

  @Test
  void aNameIsUtf8AndComesOnce() {
    assertThat(userOf("Zo\u00c3\u00ab")).isEqualTo("Zoë");
    assertThatIllegalArgumentException().isThrownBy(() -> userOf("boss", "ana"));
    assertThatIllegalArgumentException().isThrownBy(() -> userOf("Zo\u00eb"));
    assertThatIllegalArgumentException().isThrownBy(() -> userOf("ana\u001b[2K"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost", "10.0.0", "10.0.0.256", "10.0.0.0/33", "1:2", "*", ""})
  void onlyAnAddressOrARangeCanBeTrusted(String address) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TrustedProxy.of(List.of(address), null))
        .withMessageContainingAll("--trusted-proxy", "10.0.0.0/24");
  }

  @Test
  void aHeaderNeedsAnAddressAndMayNotBeACredential() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TrustedProxy.of(List.of(), "X-User"))
        .withMessageContaining("needs --trusted-proxy");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TrustedProxy.of(List.of("::1"), "Authorization"));
  }
}
