package dev.triage.partner;

import dev.triage.config.PartnerConfig;
import java.io.IOException;
import java.net.ProxySelector;
import java.net.SocketTimeoutException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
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
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.client5.http.routing.HttpRoutePlanner;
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
    private final @Nullable PublicOnlyResolver publicOnly;
    private boolean connected;

    public RequestContext() {
      this(null);
    }

    /** With a resolver, the request and its redirects go only to addresses that pass it. */
    public RequestContext(@Nullable PublicOnlyResolver publicOnly) {
      this.publicOnly = publicOnly;
    }

    public boolean isPublicOnly() {
      return publicOnly != null;
    }

    public void markConnected() {
      connected = true;
    }

    public boolean wasConnected() {
      return connected;
    }
  }

  /** Firewalls and load balancers drop idle connections without a word. */
  private static final Timeout IDLE = Timeout.ofSeconds(30);

  /**
   * A call that is limited to public addresses must not reuse the connection of one that is not.
   */
  private record Use(boolean safe, @Nullable PublicOnlyResolver publicOnly) {}

  private final PartnerConfig partner;
  private final int mostConnections;
  private final Supplier<@Nullable SSLContext> currentTls;
  private final CallTimeouts deadlines;
  private final PartnerAccess access;
  private final Map<Use, CloseableHttpClient> clients = new HashMap<>();
  private final List<PoolingHttpClientConnectionManager> pools = new CopyOnWriteArrayList<>();
  private @Nullable SSLContext tls;

  /** A pool that serves {@code manyGates} has no limit, or slow tenants could take it all. */
  PartnerHttpClient(
      PartnerConfig partner,
      boolean manyGates,
      Supplier<@Nullable SSLContext> currentTls,
      CallTimeouts deadlines,
      PartnerAccess access) {
    this.access = access;
    this.partner = partner;
    this.mostConnections = manyGates ? Integer.MAX_VALUE : partner.concurrency();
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
      response = client(new Use(safe, context.publicOnly)).executeOpen(null, request, context);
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

  private synchronized CloseableHttpClient client(Use use) {
    SSLContext current = currentTls.get();
    if (current != tls) {
      // Calls may be under way on the old connections, which are closed once they are idle.
      clients.clear();
      tls = current;
    }

    return clients.computeIfAbsent(use, this::build);
  }

  private CloseableHttpClient build(Use use) {
    // Writing to a connection that the partner has closed looks just like a lost reply, and would
    // make an unknown outcome out of nothing. So a non-idempotent call tests its connection every
    // time.
    TimeValue testAfterIdle = TimeValue.ofMilliseconds(use.safe ? 200 : 0);
    HttpRoutePlanner routes = new SystemDefaultRoutePlanner(ProxySelector.getDefault());
    Timeout timeout = Timeout.of(partner.timeout());
    ConnectionConfig connections =
        ConnectionConfig.custom()
            .setConnectTimeout(timeout)
            .setSocketTimeout(timeout)
            .setValidateAfterInactivity(testAfterIdle)
            .setIdleTimeout(IDLE)
            .setTimeToLive(TimeValue.ofMinutes(5))
            .build();
    PoolingHttpClientConnectionManager pool =
        HalfClosedSocket.connections()
            .setDnsResolver(use.publicOnly)
            .setTlsSocketStrategy(tlsStrategy())
            .setDefaultConnectionConfig(connections)
            .setMaxConnPerRoute(mostConnections)
            .setMaxConnTotal(mostConnections)
            .build();
    pools.add(pool);
    return HttpClients.custom()
        .setConnectionManager(pool)
        .disableAutomaticRetries()
        .disableCookieManagement()
        .disableAuthCaching()
        .disableContentCompression()
        .setDefaultHeaders(List.of(new BasicHeader("Accept-Encoding", HttpReply.ACCEPT_ENCODING)))
        .setRoutePlanner(use.publicOnly == null ? routes : use.publicOnly.around(routes))
        .disableConnectionState()
        .setUserAgent("Triage")
        .setRedirectStrategy(new SameHostOnly())
        // 421 means that this connection leads to the wrong server.
        .setConnectionReuseStrategy(
            (request, response, context) ->
                response.getCode() != 421
                    && DefaultClientConnectionReuseStrategy.INSTANCE.keepAlive(
                        request, response, context))
        .addExecInterceptorBefore(ChainElement.CONNECT.name(), "access", access::send)
        .addExecInterceptorBefore(
            ChainElement.MAIN_TRANSPORT.name(),
            "connected",
            (request, scope, chain) -> {
              ((RequestContext) scope.clientContext).markConnected();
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

  /**
   * Closes the connections that have been idle for too long, and the longest idle of any beyond so
   * many. A pool by itself looks at a connection's age only when the next call asks for it.
   */
  void closeIdle(long mostKept) {
    for (PoolingHttpClientConnectionManager pool : pools) {
      long seconds = IDLE.toSeconds();
      do {
        pool.closeIdle(TimeValue.ofSeconds(seconds--));
      } while (seconds >= 0 && pool.getTotalStats().getAvailable() > mostKept);
    }
  }

  @Override
  public void close() {
    pools.forEach(pool -> pool.close(CloseMode.IMMEDIATE));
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
