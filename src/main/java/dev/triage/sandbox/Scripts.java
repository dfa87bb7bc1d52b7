package dev.triage.sandbox;

import dev.triage.config.Config;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.jspecify.annotations.Nullable;

/** Writes down each call of any protocol, and plays its partner's script. */
final class Scripts {
  private static final int DESCRIBED_BYTES = 1024 * 1024;

  private final SandboxOptions options;
  private final ManualClock clock;
  private final History history;
  private final Secrets secrets;
  private final Map<String, ScriptedPartner> partners = new ConcurrentSkipListMap<>();

  /** The engine's description of the call that a thread is sending. */
  @SuppressWarnings("ThreadLocalUsage") // Its threads end with the sandbox.
  private final ThreadLocal<@Nullable IntFunction<String>> description = new ThreadLocal<>();

  private volatile @Nullable Config config;

  Scripts(SandboxOptions options, ManualClock clock, History history, Secrets secrets) {
    this.options = options;
    this.clock = clock;
    this.history = history;
    this.secrets = secrets;
  }

  void loaded(Config settings) {
    config = settings;
  }

  ScriptedPartner of(String name) {
    return partners.computeIfAbsent(name, it -> new ScriptedPartner(it, isReal(it), history));
  }

  boolean isReal(String partner) {
    return options.realPartners().contains(partner);
  }

  void note(String summary) {
    history.note(summary);
  }

  void requireAllUsed() {
    partners.values().forEach(ScriptedPartner::requireScriptUsed);
  }

  void describeNextCall(@Nullable IntFunction<String> masked) {
    description.set(masked);
  }

  PartnerConfig partnerAt(String url) {
    return Objects.requireNonNull(config, "A sandbox makes no call while its routes are loading.")
        .partnerFor(url);
  }

  /** A call that no feed makes has no description from the engine. */
  Request request(String method, String url, Map<String, String> headers, byte[] body) {
    IntFunction<String> described = description.get();
    description.remove();
    String masked =
        described == null
            ? secrets.mask(method + " " + url).strip()
            : described.apply(DESCRIBED_BYTES);
    return new Request(partnerAt(url).name(), method, url, headers, body, clock.elapsed(), masked);
  }

  /** Null if the partner is real, and the caller is to send it the request. */
  @Nullable Reply replyTo(Request request) {
    Reply reply = isReal(request.partner()) ? null : scripted(request);
    if (!request.isProbe()) {
      history.add(new Event.Call(request, reply));
      options.onRequest().accept(request);
    }
    return reply;
  }

  private Reply scripted(Request request) {
    Function<Request, Reply> script =
        Objects.requireNonNullElse(of(request.partner()).script(), options.unscripted());
    try {
      return Objects.requireNonNull(script.apply(request), "It returned no reply.");
    } catch (RuntimeException | AssertionError e) {
      throw mistake(request, "failed: " + e, e);
    }
  }

  /** Reports it to the driver, since the engine would take it for the partner's failure. */
  IllegalStateException mistake(Request request, String what, @Nullable Throwable cause) {
    String text = "The script of " + request.partner() + " " + what;
    clock.fail(new AssertionError(text, cause));
    return new IllegalStateException(text);
  }

  /** Takes the reply's time on the clock, and throws unless it is an answer. */
  void play(Request request, Reply reply) throws Exception {
    Duration limit = partnerAt(request.url()).timeout();
    boolean late = reply.kind == Reply.Kind.TIMEOUT || reply.delay.compareTo(limit) > 0;
    if (!request.isProbe()) {
      clock.sleep(late ? limit : reply.delay);
    }
    Exception thrown =
        switch (reply.kind) {
          case REFUSED -> new ConnectException("Connection refused");
          case DISCONNECTED -> new NoHttpResponseException("The partner closed the connection");
          case EXCEPTION -> (Exception) reply.content;
          case ANSWER, TIMEOUT -> late ? timeout(limit) : null;
        };
    if (thrown != null) {
      throw thrown;
    }
  }

  private static IOException timeout(Duration limit) {
    return new SocketTimeoutException(
        "No whole reply within the timeout of " + limit.toMillis() + " ms");
  }
}
