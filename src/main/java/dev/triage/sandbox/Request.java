package dev.triage.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One call, as its partner would get it. Only {@link #toString} masks credentials. */
public final class Request {
  private final String partner;
  private final String method;
  private final String url;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final byte[] body;
  private final Duration at;
  private final String masked;

  Request(
      String partner,
      String method,
      String url,
      Map<String, String> headers,
      byte[] body,
      Duration at,
      String masked) {
    this.partner = partner;
    this.method = method;
    this.url = url;
    this.headers.putAll(headers);
    this.body = body;
    this.at = at;
    this.masked = masked;
  }

  public String partner() {
    return partner;
  }

  /** Empty if the endpoint is not HTTP. */
  public String method() {
    return method;
  }

  /** The whole URL, or the endpoint's URI. */
  public String url() {
    return url;
  }

  /** The URL without its scheme and host, such as {@code /orders/42?dry=true}. */
  public String path() {
    return url.replaceFirst("^https?://[^/?]*", "");
  }

  /** Names ignore case. */
  public Map<String, String> headers() {
    return Collections.unmodifiableMap(headers);
  }

  public @Nullable String header(String name) {
    return headers.get(name);
  }

  /** The body, read as UTF-8. */
  public String body() {
    return new String(body, UTF_8);
  }

  public byte[] bytes() {
    return body.clone();
  }

  /** Whether it only asks a partner that is down if it is back. Any other HEAD has a key. */
  public boolean isProbe() {
    return method.equals("HEAD") && header("Idempotency-Key") == null;
  }

  /** How far the clock had been moved when the call was made. */
  public Duration at() {
    return at;
  }

  @Override
  public String toString() {
    return masked;
  }
}
