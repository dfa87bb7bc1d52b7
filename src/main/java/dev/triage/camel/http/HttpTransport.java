package dev.triage.camel.http;

import dev.triage.call.Effect;
import dev.triage.call.LargeReply;
import dev.triage.call.MissingReply;
import dev.triage.call.RecordedResponse;
import dev.triage.camel.CamelTransport;
import dev.triage.camel.MessageReader;
import dev.triage.camel.StepPath;
import dev.triage.delivery.CrashMarks;
import dev.triage.gate.Probe;
import dev.triage.partner.HttpReply;
import dev.triage.partner.PartnerHttpClient;
import dev.triage.partner.PublicOnlyResolver;
import dev.triage.partner.ReplyBody;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Failure;
import dev.triage.policy.LoginPage;
import dev.triage.util.Scheduler;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.http.base.HttpHelper;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.jspecify.annotations.Nullable;

/** An attempt over HTTP. Until it is accepted, it leaves the exchange as it found it. */
public final class HttpTransport extends CamelTransport {
  private static final Pattern TEXT =
      Pattern.compile("(?i)text/|[^;]*[/+-](json|ndjson|xml|yaml|csv|javascript|urlencoded)\\s*;");

  private final HttpEndpoint options;
  private final RequestConfig config;
  private final HttpAddress address;
  private final @Nullable PublicOnlyResolver publicOnly;
  private @Nullable Request request;
  private Map<String, String> credential = Map.of();
  private @Nullable String traceparent;
  private @Nullable HttpReply reply;
  private @Nullable Exception thrown;

  HttpTransport(
      Exchange exchange, StepPath path, FeedHttpComponent.Settings settings, HttpAddress address) {
    super(exchange, path, address.uri().toString());
    this.options = settings.options();
    this.config = settings.config();
    this.address = address;
    boolean limited = address.hostFromData() && !context.plan.config().allowsPrivate(destination());
    this.publicOnly = limited ? PublicOnlyResolver.SYSTEM : null;
  }

  @Override
  public String method() {
    return address.method();
  }

  @Override
  public Effect effect() {
    return Effect.overHttp(partner(), method());
  }

  @Override
  public boolean needsKey() {
    return method().equals("POST") || method().equals("PATCH");
  }

  @Override
  public void prepare(String key) throws IOException {
    request = new Request(address, options, exchange, context, partner.config(), key);
  }

  @Override
  public String fingerprint() {
    return Objects.requireNonNull(request).fingerprint();
  }

  @Override
  public String describe(int limit) {
    boolean signed = partner().signingSecret() != null;
    return request == null ? "" : request.describe(credential.keySet(), signed, limit);
  }

  @Override
  public @Nullable Outcome authorise() {
    try (CrashMarks.Scope unused = CrashMarks.waiting()) {
      credential = partner.credentials().headers();
      return null;
    } catch (IOException | RuntimeException e) {
      return failed(e, false);
    }
  }

  @Override
  public Probe probe(Scheduler clock, Executor threads) {
    return new HttpProbe(partner, config, publicOnly, clock, threads);
  }

  @Override
  public void traceAs(@Nullable String traceparent) {
    this.traceparent = traceparent;
  }

  @Override
  public int status() {
    return reply == null ? 0 : reply.status();
  }

  @Override
  public void send(boolean repeatable, Consumer<Outcome> then) {
    beforeSend();
    then.accept(send(repeatable));
  }

  private Outcome send(boolean repeatable) {
    PartnerHttpClient.RequestContext context = new PartnerHttpClient.RequestContext(publicOnly);
    HttpUriRequestBase wire;
    try (CrashMarks.Scope unused = CrashMarks.waiting()) {
      wire = Objects.requireNonNull(request).toWire(partner.credentials(), traceparent);
      credential.forEach(wire::setHeader);
      wire.setConfig(config);
      reply = partner.http().send(wire, context, repeatable, wanted());
    } catch (IOException | RuntimeException e) {
      return failed(e, context.wasConnected());
    }
    if (reply.status() != 401) {
      partner.credentials().accepted();
    }
    if (reply.status() / 100 == 2
        && partner.config().rules().isEmpty()
        && !LoginPage.isHtml(reply.headers().get("Content-Type"))) {
      return new Outcome(null, true);
    }
    // Without a connection, the reply is a proxy's refusal to open a tunnel.
    boolean data = LoginPage.expectsData(header(wire, "Accept"), header(wire, "Content-Type"));
    return new Outcome(
        new Failure(method(), rawPath(), reply.forPolicy(), null, data), context.wasConnected());
  }

  private static @Nullable String header(HttpUriRequestBase wire, String name) {
    return wire.containsHeader(name) ? wire.getFirstHeader(name).getValue() : null;
  }

  private Outcome failed(Exception e, boolean arrived) {
    thrown = e;
    return new Outcome(new Failure(method(), rawPath(), null, Exceptions.describe(e)), arrived);
  }

  private String rawPath() {
    return Objects.requireNonNullElse(address.uri().getRawPath(), "");
  }

  @Override
  public boolean renewCredential() {
    return reply != null
        && reply.status() == 401
        && partner.credentials().renewAfterRefusal(credential);
  }

  private HttpReply.Wanted wanted() {
    if (options.isIgnoreResponseBody() || !path.isReplyRead()) {
      return HttpReply.Wanted.NONE;
    }
    boolean wantsErrors =
        !options.isThrowExceptionOnFailure() || !options.getOkStatusCodeRange().equals("200-299");
    return wantsErrors ? HttpReply.Wanted.ALL : HttpReply.Wanted.OF_SUCCESS;
  }

  @Override
  public boolean routeWantsReply() {
    return reply != null && (!options.isThrowExceptionOnFailure() || routeTakesItForSuccess());
  }

  @Override
  public boolean routeTakesItForSuccess() {
    if (reply == null || reply.status() / 100 == 2) {
      return false;
    }
    return HttpHelper.isStatusCodeOk(reply.status(), options.getOkStatusCodeRange())
        || (reply.status() / 100 == 3 && !options.isThrowExceptionOnFailure());
  }

  @Override
  public RecordedResponse accept() {
    Map<String, Object> headers = new LinkedHashMap<>();
    Object body = null;
    if (reply != null) {
      if (!options.isSkipResponseHeaders()) {
        headers.putAll(reply.headers());
        headers.keySet().removeIf(MessageReader::steersCamel);
      }
      headers.put(Exchange.HTTP_RESPONSE_CODE, reply.status());
      headers.put(Exchange.HTTP_RESPONSE_TEXT, reply.phrase());
      body = options.isIgnoreResponseBody() ? null : bodyOf(reply);
    }
    return new RecordedResponse(headers, false, body);
  }

  @Override
  public Map<String, Object> headersOfSuccess() {
    return Map.of(Exchange.HTTP_RESPONSE_CODE, 200, Exchange.HTTP_RESPONSE_TEXT, "OK");
  }

  private static Object bodyOf(HttpReply reply) {
    ReplyBody body = reply.body();
    return switch (body.extent()) {
      case TOO_LONG -> MissingReply.TOO_LONG;
      case START -> MissingReply.NOT_KEPT;
      case WHOLE ->
          body.isInFile()
              ? new LargeReply(body.size(), () -> decoded(body.bytes(), reply), body::close)
              : decoded(body.bytes(), reply);
    };
  }

  /**
   * Camel would note another charset on the exchange, where it corrupts the next request. Decoding
   * here leaves nothing behind. Some servers name a charset for a PDF or an image too.
   */
  private static Object decoded(byte[] bytes, HttpReply reply) {
    return reply.charset().equals(StandardCharsets.UTF_8)
            || !TEXT.matcher(reply.headers().getOrDefault("Content-Type", "")).lookingAt()
        ? bytes
        : new String(bytes, reply.charset());
  }

  @Override
  public Exception exception() {
    if (reply == null) {
      return Objects.requireNonNull(thrown);
    }
    reply.body().close();
    return new HttpOperationFailedException(
        context.mask(destination()),
        reply.status(),
        reply.phrase(),
        reply.headers().get("Location"),
        reply.headers(),
        reply.text());
  }
}
