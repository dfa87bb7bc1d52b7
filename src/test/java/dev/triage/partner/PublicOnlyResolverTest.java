package dev.triage.partner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.partner.PartnerHttpClient.RequestContext;
import dev.triage.partner.errors.PrivateAddressException;
import dev.triage.testing.Partner;
import dev.triage.util.Clock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.InMemoryDnsResolver;
import org.apache.hc.core5.http.HttpHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With a fake name server. Where a client is used, every name leads to loopback or nowhere. */
class PublicOnlyResolverTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final Partner server = Partner.start();
  private final int port = URI.create(server.url()).getPort();
  private final InMemoryDnsResolver dns = new InMemoryDnsResolver();
  private final PublicOnlyResolver publicOnly = new PublicOnlyResolver(dns);
  private Partners partners;

  @BeforeEach
  void load(@TempDir Path routes) {
    partners = new Partners(Config.load(routes, Map.of()), new Secrets(), Clock.system());
    dns.add("inside.invalid", LOOPBACK);
    dns.add("proxy.invalid", LOOPBACK);
    dns.add("127.0.0.1", LOOPBACK);
  }

  @AfterEach
  void stop() {
    partners.close();
    server.close();
  }

  private int send(HttpGet request, PublicOnlyResolver resolver) throws IOException {
    return partners
        .at(server.url())
        .http()
        .send(request, new RequestContext(resolver), true, HttpReply.Wanted.NONE)
        .status();
  }

  @SuppressWarnings("deprecation") // As the proxyHost option sets it.
  private HttpGet throughProxy(String url) {
    HttpGet request = new HttpGet(url);
    request.setConfig(RequestConfig.custom().setProxy(new HttpHost("proxy.invalid", port)).build());
    return request;
  }

  @Test
  void aNameIsJudgedEachTimeAndByAllOfItsAddresses() throws IOException {
    InetAddress outside = InetAddress.getByAddress(new byte[] {11, 0, 0, 1});
    dns.add("shop.invalid", outside);
    assertThat(publicOnly.resolve("shop.invalid")).containsExactly(outside);

    dns.add("shop.invalid", outside, LOOPBACK);
    assertThatThrownBy(() -> publicOnly.resolve("shop.invalid", 443))
        .isInstanceOf(PrivateAddressException.class)
        .hasMessageContainingAll(LOOPBACK.getHostAddress() + " is not a public", "shop.invalid");
  }

  @Test
  void theClientDoesNotCallANameThatResolvesToLoopback() {
    assertThatThrownBy(() -> send(new HttpGet("http://inside.invalid:" + port), publicOnly))
        .isInstanceOf(PrivateAddressException.class);
    assertThat(server.calls()).isEmpty();
  }

  @Test
  void aConnectionThatTheRouteOpenedIsNotReused() throws IOException {
    assertThat(send(new HttpGet(server.url()), null)).isEqualTo(200);
    assertThatThrownBy(() -> send(new HttpGet(server.url()), publicOnly))
        .isInstanceOf(PrivateAddressException.class);
    assertThat(server.calls()).hasSize(1);
  }

  @Test
  void aProxyMayBePrivateButTheTargetBehindItMayNot() throws IOException {
    assertThatThrownBy(() -> send(throughProxy("http://inside.invalid/a"), publicOnly))
        .isInstanceOf(PrivateAddressException.class);
    assertThat(send(throughProxy("http://known-to-proxy.invalid/b"), publicOnly)).isEqualTo(200);
    assertThat(server.calls())
        .extracting(call -> call.header("Host"))
        .containsExactly("known-to-proxy.invalid");
  }
}
