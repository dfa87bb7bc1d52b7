package dev.triage.partner;

import dev.triage.config.PartnerConfig;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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

  /** How many connections may be open, and how many of those may be kept for a later call. */
  record Limits(int open, long idle) {
    /**
     * Any number may be open, or slow tenants could take them all. The idle ones may fill a quarter
     * of the heap, allowing 64 KB for the buffers of each.
     */
    static final Limits MANY_GATES =
        new Limits(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / 4 / (64 * 1024));

    static Limits oneGate(PartnerConfig partner) {
      return new Limits(partner.concurrency(), partner.concurrency());
    }

    boolean mayKeepAnother(PoolingHttpClientConnectionManager pool) {
      return idle >= open || pool.getTotalStats().getAvailable() < idle;
    }
  }

  /** Firewalls and load balancers drop idle connections without a word. */
  private static final Timeout IDLE = Timeout.ofSeconds(30);

  /**
   * A call that is limited to public addresses must not reuse the connection of one that is not.
   * Nor may a call reuse one that was made with an earlier certificate, which is closed once idle.
   */
  private record Use(
      boolean safe, @Nullable PublicOnlyResolver publicOnly, @Nullable SSLContext tls) {}

  private final PartnerConfig partner;
  private final Limits limits;
  private final Supplier<@Nullable SSLContext> currentTls;
  private final CallTimeouts deadlines;
  private final PartnerAccess access;
  private final Map<Use, CloseableHttpClient> clients = new ConcurrentHashMap<>();
  private final List<PoolingHttpClientConnectionManager> pools = new CopyOnWriteArrayList<>();

  PartnerHttpClient(
      PartnerConfig partner,
      Limits limits,
      Supplier<@Nullable SSLContext> currentTls,
      CallTimeouts deadlines,
      PartnerAccess access) {
    this.access = access;
    this.partner = partner;
    this.limits = limits;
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
      Use use = new Use(safe, context.publicOnly, currentTls.get());
      response = clients.computeIfAbsent(use, this::build).executeOpen(null, request, context);
      HttpReply reply = HttpReply.read(response, wanted, partner.maxResponseSize());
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

  private CloseableHttpClient build(Use use) {
    // Writing to a connection that the partner has closed looks just like a lost reply, and would
    // make an unknown outcome out of nothing. So a non-idempotent call tests its connection every
    // time.
    TimeValue testAfterIdle = TimeValue.ofMilliseconds(use.safe ? 200 : 0);
    HttpRoutePlanner routes = new SystemDefaultRoutePlanner(new LastProxy());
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
            .setTlsSocketStrategy(tlsStrategy(use.tls))
            .setDefaultConnectionConfig(connections)
            .setMaxConnPerRoute(limits.open)
            .setMaxConnTotal(limits.open)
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
                    && limits.mayKeepAnother(pool)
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
  private static TlsSocketStrategy tlsStrategy(@Nullable SSLContext own) {
    return (socket, host, port, attachment, context) -> {
      TlsSocketStrategy strategy =
          own == null ? DefaultTls.STRATEGY : new DefaultClientTlsStrategy(own);
      return strategy.upgrade(socket, host, port, attachment, context);
    };
  }

  /** A pool by itself looks at a connection's age only when the next call asks for it. */
  void closeIdle() {
    pools.forEach(pool -> pool.closeIdle(IDLE));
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
