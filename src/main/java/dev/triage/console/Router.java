package dev.triage.console;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.triage.console.access.Caller;
import dev.triage.console.access.Role;
import dev.triage.console.access.TrustedProxy;
import dev.triage.ledger.LedgerException;
import dev.triage.messaging.BrokerException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds a request's handler, and checks the token first. A handler returns a {@link Response}, or
 * any value to be sent as JSON. What it throws becomes {@code {"error": message}}: 400 for an
 * IllegalArgumentException, 404 for a NoSuchElementException, 503 when the ledger or the broker
 * fails, and an ApiException's own status.
 */
public final class Router implements HttpHandler {
  /** Answers one kind of request. */
  public interface Handler {
    Object handle(Request request) throws Exception;
  }

  /** {@code needs} is null for a path that is open to all. */
  record Route(String name, String method, Pattern path, @Nullable Role needs, Handler handler) {}

  /** A class of its own, so that the first request pays for Jackson and start-up does not. */
  private static final class Mapper {
    static final ObjectMapper JSON =
        new ObjectMapper(
                JsonFactory.builder()
                    .streamReadConstraints(
                        StreamReadConstraints.builder().maxStringLength(Request.MAX_BODY).build())
                    .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
                    .build())
            .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
            .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Router.class);

  private final List<Route> routes = new CopyOnWriteArrayList<>();
  private final Function<String, @Nullable Caller> callers;
  private final TrustedProxy proxy;
  private final UnaryOperator<String> mask;
  private ApiException unknownPath = new ApiException(404, "There is no such path.");

  /**
   * Makes a router with no paths.
   *
   * @param callers says whose a bearer token is, or null if it is not valid
   * @param mask hides credentials in an error or a note
   */
  public Router(
      Function<String, @Nullable Caller> callers, TrustedProxy proxy, UnaryOperator<String> mask) {
    this.callers = callers;
    this.proxy = proxy;
    this.mask = mask;
  }

  /** The API's JSON, in which an enum is its {@code toString()}. */
  public static ObjectMapper json() {
    return Mapper.JSON;
  }

  /**
   * A method and a path, such as {@code GET /api/dlq/letters/{id}}, where each {@code {name}}
   * stands for one segment. The first that matches wins. A viewer gets the handler's value
   * {@linkplain Request#shown redacted}; a handler that returns a {@link Response} must see to that
   * itself.
   */
  public void add(String route, Role needs, Handler handler) {
    register(route, needs, handler);
  }

  private void register(String route, @Nullable Role needs, Handler handler) {
    String[] parts = route.split(" ", 2);
    String path = parts[1].replace(".", "\\.").replaceAll("\\{(\\w+)}", "(?<$1>[^/]*)");
    routes.add(new Route(route, parts[0], Pattern.compile(path), needs, handler));
  }

  /** A path that needs no credential. */
  void open(String route, Handler handler) {
    register(route, null, handler);
  }

  List<Route> routes() {
    return List.copyOf(routes);
  }

  /** The answer to every path that has no handler. */
  void otherwise(ApiException answer) {
    unknownPath = answer;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    Headers headers = exchange.getResponseHeaders();
    headers.set(
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'");
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Cross-Origin-Resource-Policy", "same-origin");
    headers.set("Referrer-Policy", "no-referrer");
    headers.set("Cache-Control", "no-store");
    AtomicBoolean seesAll = new AtomicBoolean();
    try {
      Object result = dispatch(exchange, seesAll);
      send(exchange, result instanceof Response reply ? reply : Response.json(200, result));
    } catch (Exception e) {
      if (exchange.getResponseCode() != -1) {
        // Closing the exchange would write the last chunk. Throwing drops the connection.
        throw new IOException("The answer broke off", e);
      }
      sendError(exchange, e, seesAll.get());
    }
    exchange.close();
  }

  private Object dispatch(HttpExchange exchange, AtomicBoolean seesAll) throws Exception {
    String path = String.valueOf(exchange.getRequestURI().getRawPath());
    String method = isHead(exchange) ? "GET" : exchange.getRequestMethod();

    Set<String> allowed = new TreeSet<>();
    for (Route route : routes) {
      Matcher params = route.path().matcher(path);
      if (params.matches() && route.method().equals(method)) {
        Request request = new Request(exchange, params, mask);
        if (route.needs() == null) {
          return route.handler().handle(request);
        }
        request.admit(identify(exchange, request.bearer()));
        seesAll.set(request.has(Role.OPERATOR));
        request.require(route.needs(), "This");
        Object result = route.handler().handle(request);
        return result instanceof Response ? result : request.shown(result);
      } else if (params.matches()) {
        allowed.add(route.method());
      }
    }
    if (!allowed.isEmpty()) {
      exchange.getResponseHeaders().set("Allow", String.join(", ", allowed));
      throw new ApiException(405, "This path takes " + String.join(" or ", allowed) + ".");
    }
    throw unknownPath;
  }

  private Caller identify(HttpExchange exchange, String bearer) {
    Caller caller = callers.apply(bearer);
    if (caller == null) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Bearer");
      throw new ApiException(
          401,
          bearer.isEmpty()
              ? "This needs a token, as 'Authorization: Bearer TOKEN'."
              : "That token or session is not valid here. It may be revoked or have ended.");
    }
    Headers headers = exchange.getRequestHeaders();
    String user = proxy.userOf(exchange.getRemoteAddress().getAddress(), headers);
    // A proxy's login goes with requests that other sites cause, and the proxy may add the token.
    // Such a request cannot have this type without a preflight, which is never granted.
    String type = Objects.toString(headers.getFirst("Content-Type"), "");
    if (!user.isEmpty()
        && exchange.getRequestMethod().equals("POST")
        && !type.matches("(?i)application/json\\s*(;.*)?")) {
      throw new ApiException(415, "Through the proxy, send 'Content-Type: application/json'.");
    }
    return caller.named(user);
  }

  private void sendError(HttpExchange exchange, Exception e, boolean seesAll) throws IOException {
    int status = statusOf(e);
    String words = status == 500 || e.getMessage() == null ? e.toString() : e.getMessage();
    if (status == 500 && !(e instanceof IOException)) {
      LOG.error("A request to {} failed", exchange.getRequestURI().getRawPath(), e);
    }
    // The words of a database or a parser can quote what is stored.
    if (status >= 500 && !seesAll && !(e instanceof ApiException)) {
      words =
          status == 503 ? "The ledger or the broker is unavailable." : "It failed. See the log.";
    }
    try {
      send(exchange, Response.json(status, Map.of("error", mask.apply(words))));
    } catch (Exception unsent) {
      throw new IOException("The caller has gone", unsent);
    }
  }

  private static int statusOf(Exception e) {
    if (e instanceof ApiException known) {
      return known.status();
    } else if (e instanceof IllegalArgumentException) {
      return 400;
    } else if (e instanceof NoSuchElementException) {
      return 404;
    }
    return e instanceof LedgerException || e instanceof BrokerException ? 503 : 500;
  }

  private static boolean isHead(HttpExchange exchange) {
    return exchange.getRequestMethod().equals("HEAD");
  }

  private static void send(HttpExchange exchange, Response reply) throws Exception {
    exchange.getResponseHeaders().set("Content-Type", reply.contentType());
    if (!isHead(exchange)) {
      reply.body().writeTo(answer(exchange, reply.status()));
    }
    if (exchange.getResponseCode() == -1) {
      exchange.sendResponseHeaders(reply.status(), -1);
    }
  }

  /** Sends the status with the first byte, and leaves the ending to the router. */
  private static OutputStream answer(HttpExchange exchange, int status) {
    return new OutputStream() {

      @Override
      public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        if (exchange.getResponseCode() == -1) {
          exchange.sendResponseHeaders(status, 0);
        }
        exchange.getResponseBody().write(bytes, from, length);
      }
    };
  }
}
