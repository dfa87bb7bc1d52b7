package dev.triage.partner;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.SchemePortResolver;
import org.apache.hc.client5.http.impl.io.DefaultHttpClientConnectionOperator;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.io.HttpClientConnectionOperator;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.config.Http1Config;

/**
 * Reads what a peer sent before it closed the connection while we were still writing.
 *
 * <p>A server that refuses our certificate sends its TLS alert and closes. Our next write then
 * fails as "Broken pipe", which looks like an outage, with the alert still unread. So a failed
 * write is dropped, and the read that follows reports what the peer sent last, or else the broken
 * connection.
 */
final class HalfClosedSocket extends Socket {
  private static final Http1Config HEADER_LIMITS =
      Http1Config.custom().setMaxHeaderCount(200).setMaxLineLength(32 * 1024).build();

  private HalfClosedSocket() {}

  /** A builder whose connections use these sockets, and limit headers. Give it a TLS strategy. */
  static PoolingHttpClientConnectionManagerBuilder connections() {
    var builder =
        new PoolingHttpClientConnectionManagerBuilder() {
          @Override
          protected HttpClientConnectionOperator createConnectionOperator(
              SchemePortResolver ports, DnsResolver dns, TlsSocketStrategy tls) {
            return new DefaultHttpClientConnectionOperator(
                socks -> socks == null ? new HalfClosedSocket() : new Socket(socks),
                ports,
                dns,
                scheme -> "https".equalsIgnoreCase(scheme) ? tls : null);
          }
        };
    return builder.setConnectionFactory(
        ManagedHttpClientConnectionFactory.builder().http1Config(HEADER_LIMITS).build());
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return new FilterOutputStream(super.getOutputStream()) {
      private boolean peerGone;

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
          if (!peerGone) {
            out.write(bytes, offset, length);
          }
        } catch (SocketException e) {
          if (isClosed()) {
            throw e;
          }
          peerGone = true;
        }
      }
    };
  }
}
