package dev.triage.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;

/**
 * An answer other than 200 with JSON. The status is sent with the body's first byte, so a body that
 * fails before then still gives a proper error. One that fails later breaks the connection, so that
 * a part cannot pass for the whole.
 */
public record Response(int status, String contentType, Body body) {
  /** Writes the answer, of any length. */
  public interface Body {
    void writeTo(OutputStream out) throws Exception;
  }

  public static Response stream(String contentType, Body body) {
    return new Response(200, contentType, body);
  }

  public static Response json(int status, Object value) {
    return new Response(
        status, "application/json", out -> out.write(Router.json().writeValueAsBytes(value)));
  }

  static Response text(int status, String text) {
    return text(status, "text/plain; charset=utf-8", text);
  }

  static Response text(int status, String contentType, String text) {
    return new Response(status, contentType, out -> out.write(text.getBytes(UTF_8)));
  }
}
