package dev.triage.partner;

import dev.triage.config.PartnerConfig;
import java.io.IOException;
import java.net.ProxySelector;
import java.net.SocketTimeoutException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.ChainElement;
import org.apache.hc.client5.http.impl.DefaultClientConnectionReuseStrategy;
import org.apache.hc.client5.http.impl.DefaultRedirectStrategy;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.HttpRequest;
import org.apache.hc.core5.http.message.BasicHeader;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.Closer;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * One partner's HTTP connections. A request goes out exactly once, within the partner's timeout,
 * with no cookies, and its reply is read up to a limit.
 */
public final class PartnerHttpClient implements AutoCloseable {
  /** One request on its way. After a failure, it tells whether the partner can have seen it. */
  public static final class RequestContext extends HttpClientContext {
    private boolean connected;

    public boolean wasConnected() {
      return connected;
    }
  }

  private final PartnerConfig partner;
  private final Supplier<@Nullable SSLContext> currentTls;
  private final CallTimeouts deadlines;
  private final Map<Boolean, CloseableHttpClient> byIdempotence = new HashMap<>();
  private @Nullable SSLContext tls;

  PartnerHttpClient(
      PartnerConfig partner, Supplier<@Nullable SSLContext> currentTls, CallTimeouts deadlines) {
    this.partner = partner;
    this.currentTls = currentTls;
    this.deadlines = deadlines;
  }

  /** Sends the request, and reads the reply. */
  public HttpReply send(
      HttpUriRequestBase request, RequestContext context, boolean safe, HttpReply.Wanted wanted)
      throws IOException {
    deadlines.watch(request, partner.timeout());
    ClassicHttpResponse response = null;
    try {
      response = client(safe).executeOpen(null, request, context);
      HttpReply reply = HttpReply.read(response, wanted);
      if (reply.body().extent() == ReplyBody.Extent.TOO_LONG) {
        request.cancel(); // Closing alone would read the rest, to keep the connection.
      }
      return reply;
    } catch (IOException | RuntimeException e) {
      boolean timedOut = request.isCancelled();
      request.cancel();
      if (!timedOut) {
        throw e;
      }
      String limit = " within the timeout of " + partner.timeout().toMillis() + " ms";
      throw context.connected
          ? new SocketTimeoutException("No whole reply" + limit)
          : new ConnectTimeoutException("No connection" + limit);
    } finally {
      Closer.closeQuietly(response);
      deadlines.forget(request);
    }
  }

  private synchronized CloseableHttpClient client(boolean safe) {
    SSLContext current = currentTls.get();
    if (current != tls) {
      // Calls may be under way on the old connections, which are left to the garbage collector.
      byIdempotence.clear();
      tls = current;
    }

    // Writing to a connection that the partner has closed looks just like a lost reply, and would
    // make an unknown outcome out of nothing. So a non-idempotent call tests its connection every
    // time.
    return byIdempotence.computeIfAbsent(
        safe, unused -> build(TimeValue.ofMilliseconds(safe ? 200 : 0)));
  }

  private CloseableHttpClient build(TimeValue testAfterIdle) {
    Timeout timeout = Timeout.of(partner.timeout());
    ConnectionConfig connections =
        ConnectionConfig.custom()
            .setConnectTimeout(timeout)
            .setSocketTimeout(timeout)
            .setValidateAfterInactivity(testAfterIdle)
            // Firewalls and load balancers drop idle connections without a word.
            .setIdleTimeout(Timeout.ofSeconds(30))
            .setTimeToLive(TimeValue.ofMinutes(5))
            .build();
    return HttpClients.custom()
        .setConnectionManager(
            HalfClosedSocket.connections()
                .setTlsSocketStrategy(tlsStrategy())
                .setDefaultConnectionConfig(connections)
                .setMaxConnPerRoute(partner.concurrency())
                .setMaxConnTotal(partner.concurrency())
                .build())
        .disableAutomaticRetries()
        .disableCookieManagement()
        .disableAuthCaching()
        .disableContentCompression()
        .setDefaultHeaders(List.of(new BasicHeader("Accept-Encoding", HttpReply.ACCEPT_ENCODING)))
        .setProxySelector(ProxySelector.getDefault())
        .disableConnectionState()
        .setUserAgent("Triage")
        .setRedirectStrategy(new SameHostOnly())
        // 421 means that this connection leads to the wrong server.
        .setConnectionReuseStrategy(
            (request, response, context) ->
                response.getCode() != 421
                    && DefaultClientConnectionReuseStrategy.INSTANCE.keepAlive(
                        request, response, context))
        .addExecInterceptorBefore(
            ChainElement.MAIN_TRANSPORT.name(),
            "connected",
            (request, scope, chain) -> {
              ((RequestContext) scope.clientContext).connected = true;
              return chain.proceed(request, scope);
            })
        .build();
  }

  /** Loading the JVM's trust store is slow, so it waits for the first TLS connection. */
  private TlsSocketStrategy tlsStrategy() {
    SSLContext own = tls;
    return (socket, host, port, attachment, context) -> {
      TlsSocketStrategy strategy =
          own == null ? DefaultTls.STRATEGY : new DefaultClientTlsStrategy(own);
      return strategy.upgrade(socket, host, port, attachment, context);
    };
  }

  @Override
  public synchronized void close() {
    byIdempotence.values().forEach(client -> client.close(CloseMode.IMMEDIATE));
  }

  private static final class DefaultTls {
    static final TlsSocketStrategy STRATEGY = DefaultClientTlsStrategy.createSystemDefault();
  }

  /** A redirect would carry the partner's credential with it. */
  private static final class SameHostOnly extends DefaultRedirectStrategy {
    @Override
    public boolean isRedirectAllowed(
        HttpHost from, HttpHost to, HttpRequest redirect, HttpContext context) {
      return from.equals(to);
    }
  }
}
