package dev.triage.sandbox;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a scripted partner does with one request. Each method returns a changed copy. */
public final class Reply {
  enum Kind {
    ANSWER,
    REFUSED,
    TIMEOUT,
    DISCONNECTED,
    EXCEPTION
  }

  final Kind kind;
  final int status;
  final Map<String, Object> headers;
  final Duration delay;

  /** The body, or the exception. */
  final @Nullable Object content;

  private Reply(
      Kind kind,
      int status,
      Map<String, Object> headers,
      @Nullable Object content,
      Duration delay) {
    this.kind = kind;
    this.status = status;
    this.headers = headers;
    this.content = content;
    this.delay = delay;
  }

  private static Reply of(Kind kind, @Nullable Exception thrown) {
    return new Reply(kind, 0, Map.of(), thrown, Duration.ZERO);
  }

  /** An HTTP status with no body. */
  public static Reply status(int status) {
    if (status < 200 || status > 599) {
      throw new IllegalArgumentException("A status is from 200 to 599, not " + status + ".");
    }
    return new Reply(Kind.ANSWER, status, Map.of(), null, Duration.ZERO);
  }

  /** Status 200, or success at an endpoint that is not HTTP. */
  public static Reply ok() {
    return status(200);
  }

  /** No connection is made, so the partner cannot have acted. */
  public static Reply refused() {
    return of(Kind.REFUSED, null);
  }

  /** The partner gets the request, and is silent until its {@code timeout} has passed. */
  public static Reply timeout() {
    return of(Kind.TIMEOUT, null);
  }

  /** The partner gets the request, and closes the connection. */
  public static Reply disconnected() {
    return of(Kind.DISCONNECTED, null);
  }

  /** The endpoint throws this, such as an SQLException. */
  public static Reply exception(Exception thrown) {
    return of(Kind.EXCEPTION, Objects.requireNonNull(thrown));
  }

  /** Over HTTP a String or a byte array. Another endpoint may return anything, such as rows. */
  public Reply body(Object body) {
    requireAnswer("body");
    return new Reply(kind, status, headers, body, delay);
  }

  public Reply header(String name, Object value) {
    requireAnswer("header");
    Map<String, Object> more = new LinkedHashMap<>(headers);
    more.put(name, value);
    return new Reply(kind, status, more, content, delay);
  }

  /** It takes so long on the clock. Beyond the partner's {@code timeout}, it is a timeout. */
  public Reply after(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("A reply cannot come before its request.");
    }
    return new Reply(kind, status, headers, content, time);
  }

  private void requireAnswer(String part) {
    if (kind != Kind.ANSWER) {
      throw new IllegalArgumentException(
          "Only a reply with a status has a %s, and this is %s.".formatted(part, this));
    }
  }

  boolean isSuccess() {
    return status / 100 == 2;
  }

  @Override
  public String toString() {
    return switch (kind) {
      case ANSWER -> String.valueOf(status);
      case REFUSED -> "a refused connection";
      case TIMEOUT -> "a timeout";
      case DISCONNECTED -> "a closed connection";
      case EXCEPTION -> String.valueOf(content);
    };
  }
}
