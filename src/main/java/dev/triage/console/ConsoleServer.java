package dev.triage.console;

import com.sun.net.httpserver.HttpServer;
import dev.triage.app.Triage;
import dev.triage.console.access.Access;
import dev.triage.console.access.InstanceToken;
import dev.triage.console.access.NamedTokens;
import dev.triage.console.access.Sessions;
import dev.triage.console.access.TrustedProxy;
import dev.triage.util.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP port: the console, the API, metrics and health. */
public final class ConsoleServer implements AutoCloseable {
  static {
    // The JDK's server reads a request on a worker thread. So every connection may have a thread,
    // and one that does not finish its request is dropped: a fixed pool could be filled by a few.
    System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "60");
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
  }

  private static final Logger LOG = LoggerFactory.getLogger(ConsoleServer.class);

  private final HttpServer server;
  private final String url;
  private final ExecutorService workers = Executors.newCachedThreadPool(Threads.daemon("console"));
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(Threads.daemon("console-tokens"));
  private volatile Router router = starting();
  private TrustedProxy proxy = TrustedProxy.NONE;
  private @Nullable Path addressFile;

  private ConsoleServer(HttpServer server, String host) {
    this.server = server;
    boolean everywhere = server.getAddress().getAddress().isAnyLocalAddress();
    this.url = "http://" + (everywhere ? "127.0.0.1" : host) + ":" + server.getAddress().getPort();
  }

  /**
   * Takes the port, and answers "live, not ready" until it is given something to serve.
   *
   * @param listen HOST:PORT, or a port alone for loopback; port 0 is any free one
   * @throws IllegalArgumentException if it is neither
   */
  public static ConsoleServer bind(String listen) throws IOException {
    URI address = parse(listen.strip());
    InetSocketAddress socket = new InetSocketAddress(address.getHost(), address.getPort());
    HttpServer server;
    try {
      server = HttpServer.create(socket, 256);
    } catch (IOException e) {
      throw new IOException(
          "Cannot listen on %s: %s. Choose another address with --listen."
              .formatted(listen, e.getMessage()),
          e);
    }
    ConsoleServer console = new ConsoleServer(server, address.getHost());
    server.setExecutor(console.workers);
    server.createContext("/", exchange -> console.router.handle(exchange));
    server.start();
    return console;
  }

  private static URI parse(String listen) {
    String full = listen.replaceFirst("^:?(?=[0-9]+$)", "127.0.0.1:");
    try {
      URI address = URI.create("http://" + full);
      if (full.equals(address.getHost() + ":" + address.getPort()) && address.getPort() < 65_536) {
        return address;
      }
    } catch (IllegalArgumentException e) {
      // Reported below, like any other address that cannot work.
    }
    throw new IllegalArgumentException(
        "--listen takes HOST:PORT, such as 127.0.0.1:8080, not '" + listen + "'.");
  }

  private static Router starting() {
    Router router = new Router(token -> null, TrustedProxy.NONE, UnaryOperator.identity());
    router.open("GET /health/live", request -> Response.text(200, "live\n"));
    router.otherwise(new ApiException(503, "Triage is starting. Try again in a moment."));
    return router;
  }

  /** Takes users' names from this proxy. Call it before an instance is served. */
  public ConsoleServer behind(TrustedProxy trusted) {
    proxy = trusted;
    return this;
  }

  /**
   * Serves the instance, leaves its token and address in the data folder for the commands, and logs
   * a link that signs in. The link holds a one-time code, since logs travel further than tokens
   * should.
   */
  public void serve(Triage triage, Path data, boolean openMetrics, @Nullable String givenToken)
      throws IOException {
    String token = InstanceToken.keep(data, givenToken);
    triage.secrets().add(token);
    triage.alerts().link(url);
    Executor later = CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS);
    Sessions sessions =
        new Sessions(triage.sessions(), triage::ledgerIsAvailable, later, triage.clock());
    NamedTokens tokens =
        new NamedTokens(triage.tokens(), triage::ledgerIsAvailable, triage.clock());
    timer.execute(tokens::refresh);
    Threads.every(timer, Duration.ofSeconds(1), tokens::refresh);
    Access access = new Access(token, tokens, sessions, triage.clock());
    Router site = new HttpPaths(triage, access, tokens).router(openMetrics, proxy);
    // Before it says "ready", so that whoever waits for that can use a command at once.
    addressFile = data.resolve("url");
    InstanceToken.writePrivately(addressFile, url);
    serve(site);
    LOG.info(
        "Console: {}/#code={} (works once, for {} minutes; `triage console` prints another)",
        url,
        access.newCode(token),
        Access.CODE_LIFETIME.toMinutes());
  }

  /** Answers with these paths from now on. */
  public void serve(Router paths) {
    this.router = paths;
  }

  Router router() {
    return router;
  }

  /** Where a client on this machine finds it, with no slash at the end. */
  public String url() {
    return url;
  }

  @Override
  public void close() {
    if (addressFile != null) {
      // Or a command would hand the token to whatever takes the port next.
      addressFile.toFile().delete();
    }
    server.stop(0);
    workers.shutdown();
    timer.shutdown();
  }
}
