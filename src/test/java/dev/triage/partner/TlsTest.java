package dev.triage.partner;

import static dev.triage.partner.Certificates.issue;
import static dev.triage.partner.Certificates.pem;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.triage.config.Config;
import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.partner.Certificates.Identity;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Thrown;
import dev.triage.policy.Thrown.Kind;
import dev.triage.util.Clock;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
  private static final String HERE = "127.0.0.1";

  @TempDir Path routes;
  private Identity authority;
  private Identity client;
  private ServerSocket server;
  private byte[] body = new byte[0];
  private final List<Partners> loaded = new ArrayList<>();

  @BeforeEach
  void prepare() throws Exception {
    authority = Certificates.authority("authority");
    client = issue(authority, "triage", "EC", HERE, 1);
    write("ca.pem", pem(authority.certificate()));
    write("client.pem", pem(client.certificate()));
    write("client.key", pem(new JcaPKCS8Generator(client.keys().getPrivate(), null).generate()));
    server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  @AfterEach
  void stop() throws IOException {
    loaded.forEach(Partners::close);
    server.close();
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(routes.resolve(name), text);
  }

  private Partner partner(String keys) throws IOException {
    write("triage.yaml", "partners: {p: {url: '" + url() + "', " + keys + "}}");
    Partners partners = new Partners(Config.load(routes, Map.of()), new Secrets(), Clock.system());
    loaded.add(partners);
    return partners.at(url());
  }

  /** Answers one request with the name on the client's certificate. */
  private CompletableFuture<Void> serve(Identity as, boolean needClient, String protocol)
      throws Exception {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(as.store(""), new char[0]);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(authority.store(""));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return CompletableFuture.runAsync(
        () -> {
          try (Socket plain = server.accept()) {
            var tls = (SSLSocket) context.getSocketFactory().createSocket(plain, null, 0, false);
            tls.setUseClientMode(false);
            tls.setNeedClientAuth(needClient);
            tls.setEnabledProtocols(new String[] {protocol});
            tls.startHandshake();
            String name = needClient ? tls.getSession().getPeerPrincipal().getName() : "anyone";
            tls.getOutputStream()
                .write(
                    ("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: "
                            + name.length()
                            + "\r\n\r\n"
                            + name)
                        .getBytes(UTF_8));
            tls.getInputStream().transferTo(OutputStream.nullOutputStream());
          } catch (IOException e) {
            throw new IllegalStateException(e);
          }
        },
        task -> new Thread(task).start());
  }

  private String call(Partner partner, Identity as, boolean needClient, String protocol)
      throws Exception {
    CompletableFuture<Void> served = serve(as, needClient, protocol);
    try {
      HttpPost post = new HttpPost(url());
      post.setEntity(new ByteArrayEntity(body, null));
      return partner
          .http()
          .send(post, new PartnerHttpClient.RequestContext(), true, HttpReply.Wanted.NONE)
          .text();
    } finally {
      served.exceptionally(refused -> null).join();
    }
  }

  private String url() {
    return "https://" + HERE + ":" + server.getLocalPort();
  }

  private String callAsClient(String tlsKeys) throws Exception {
    Partner partner = partner("tls: {trust: ca.pem, " + tlsKeys + "}");
    return call(partner, issue(authority, "server", "EC", HERE, 1), true, "TLSv1.3");
  }

  @Test
  void aPrivateAuthorityIsTrustedFromABundleSavedOnWindows() throws Exception {
    String other = pem(Certificates.authority("other").certificate());
    write(
        "ca.pem",
        ("\uFEFF" + other + "\n# ours\n" + pem(authority.certificate())).replace("\n", "\r\n"));
    Identity host = issue(authority, "server", "EC", HERE, 1);
    assertThat(call(partner("tls: {trust: ca.pem}"), host, false, "TLSv1.3")).isEqualTo("anyone");
  }

  @ParameterizedTest
  @CsvSource({
    "untrusted,      '',                   127.0.0.1, 1",
    "expired,        tls: {trust: ca.pem}, 127.0.0.1, -1",
    "another host's, tls: {trust: ca.pem}, 127.0.0.2, 1"
  })
  void aBadServerCertificateNeedsAnOperator(String what, String keys, String address, int days)
      throws Exception {
    Identity host = issue(authority, "server", "EC", address, days);
    Partner partner = partner(keys);
    Throwable failure = catchThrowable(() -> call(partner, host, false, "TLSv1.3"));
    assertThat(Exceptions.describe(failure).kind()).as(what).isEqualTo(Kind.CERTIFICATE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
  void aMissingOrExpiredClientCertificateNeedsAnOperator(String protocol) throws Exception {
    Identity host = issue(authority, "server", "EC", HERE, 1);
    Identity expired = issue(authority, "triage", "EC", HERE, -1);
    write(
        "old.pem",
        pem(expired.certificate())
            + pem(new JcaPKCS8Generator(expired.keys().getPrivate(), null).generate()));
    for (String keys : new String[] {"", "certificate: old.pem"}) {
      Partner partner = partner("tls: {trust: ca.pem, " + keys + "}");
      Thrown thrown =
          Exceptions.describe(catchThrowable(() -> call(partner, host, true, protocol)));
      assertThat(thrown.kind()).as(thrown.message()).isEqualTo(Kind.CERTIFICATE);
    }
  }

  @Test
  void aRefusalThatComesWhileWeStillWriteIsHeard() throws Exception {
    Partner partner = partner("tls: {trust: ca.pem}");
    Identity host = issue(authority, "server", "EC", HERE, 1);
    body = new byte[8 << 20];
    Throwable failure = catchThrowable(() -> call(partner, host, true, "TLSv1.3"));
    assertThat(Exceptions.describe(failure).kind()).isEqualTo(Kind.CERTIFICATE);
  }

  @Test
  void aClientCertificateWorksInEachFileForm() throws Exception {
    assertThat(callAsClient("certificate: client.pem, key: client.key")).isEqualTo("CN=triage");

    Identity rsa = issue(authority, "rsa", "RSA", HERE, 1);
    write("both.pem", pem(rsa.keys().getPrivate()) + pem(rsa.certificate()));
    assertThat(routes.resolve("both.pem")).content().contains("BEGIN RSA PRIVATE KEY");
    assertThat(callAsClient("certificate: both.pem")).isEqualTo("CN=rsa");

    var lock =
        new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
            .setProvider(new BouncyCastleProvider())
            .setPassword("sesame".toCharArray());
    write(
        "locked.key",
        pem(new JcaPKCS8Generator(client.keys().getPrivate(), lock.build()).generate()));
    assertThat(callAsClient("certificate: client.pem, key: locked.key, password: sesame"))
        .isEqualTo("CN=triage");

    try (var out = Files.newOutputStream(routes.resolve("client.p12"))) {
      client.store("sesame").store(out, "sesame".toCharArray());
    }
    assertThat(callAsClient("certificate: client.p12, password: sesame")).isEqualTo("CN=triage");

    for (String keys : new String[] {"client.p12, password: no", "client.pem, key: locked.key"}) {
      assertThatThrownBy(() -> partner("tls: {certificate: " + keys + "}"))
          .hasMessageContaining("password is missing or wrong");
    }
  }

  @Test
  void aRenewedCertificateIsUsedOnlyOnceBothFilesAreWritten() throws Exception {
    Partner partner = partner("tls: {trust: ca.pem, certificate: client.pem, key: client.key}");
    SSLContext before = partner.credentials().tls();
    Identity renewed = issue(authority, "renewed", "EC", HERE, 1);
    String fingerprint = partner.credentials().fingerprint();
    Identity host = issue(authority, "server", "EC", HERE, 1);
    assertThat(call(partner, host, true, "TLSv1.3")).isEqualTo("CN=triage");

    write("client.pem", pem(renewed.certificate()));
    assertThat(partner.credentials().fingerprint()).isEqualTo(fingerprint);
    assertThat(partner.credentials().tls()).isSameAs(before);

    write("client.key", pem(new JcaPKCS8Generator(renewed.keys().getPrivate(), null).generate()));
    partner.credentials().fingerprint();
    assertThat(call(partner, host, true, "TLSv1.3")).isEqualTo("CN=renewed");
  }

  @Test
  void aTokenEndpointWithAnUntrustedCertificateNeedsAnOperator() throws Exception {
    CompletableFuture<Void> served = serve(Certificates.authority("stranger"), false, "TLSv1.3");
    Partner partner =
        partner("auth: {oauth2: {token-url: '" + url() + "', client-id: a, client-secret: b}}");
    assertThat(Exceptions.describe(catchThrowable(partner.credentials()::headers)).kind())
        .isEqualTo(Kind.CERTIFICATE);
    assertThatThrownBy(served::join).hasRootCauseInstanceOf(IOException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "trust: none.pem,          does not exist",
    "trust: triage.yaml,       neither PEM nor PKCS12",
    "trust: client.key,        no BEGIN CERTIFICATE",
    "trust: half.pem,          cut short",
    "certificate: client.pem,  no private key",
    "'certificate: ca.pem, key: client.key', another certificate's"
  })
  void anUnusableFileIsRefusedAtLoad(String keys, String message) throws IOException {
    write("half.pem", pem(authority.certificate()).substring(0, 200));
    assertThatThrownBy(() -> partner("tls: {" + keys + "}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("triage.yaml:1: ", message);
  }
}
