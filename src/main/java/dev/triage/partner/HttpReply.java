package dev.triage.partner;

import dev.triage.policy.Reply;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;

/** What a partner answered. Header names ignore case. */
public final class HttpReply {
  /** How much of a reply rules and people get to see. */
  public static final int TEXT_LIMIT = Reply.BODY_LIMIT;

  public static final int SIZE_LIMIT = 8 * 1024 * 1024;

  private final int status;
  private final String phrase;
  private final Map<String, String> headers;
  private final byte[] body;
  private final boolean cutOff;

  private HttpReply(
      int status, String phrase, Map<String, String> headers, byte[] body, boolean cutOff) {
    this.status = status;
    this.phrase = phrase;
    this.headers = headers;
    this.body = body;
    this.cutOff = cutOff;
  }

  /** Reads no more than so many bytes of the body. */
  static HttpReply read(ClassicHttpResponse response, int limit) throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Header header : response.getHeaders()) {
      headers.merge(header.getName(), header.getValue(), (first, next) -> first + ", " + next);
    }
    HttpEntity entity = response.getEntity();
    byte[] body = new byte[0];
    boolean more = false;
    if (entity != null) {
      long stated = entity.getContentLength();
      var content = entity.getContent();
      body = content.readNBytes(stated < 0 ? limit : (int) Math.min(stated, limit));
      more = content.read() != -1;
    }
    String phrase = Objects.requireNonNullElse(response.getReasonPhrase(), "");
    return new HttpReply(response.getCode(), phrase, headers, body, more);
  }

  public int status() {
    return status;
  }

  public String phrase() {
    return phrase;
  }

  public Map<String, String> headers() {
    return headers;
  }

  public byte[] body() {
    return body;
  }

  /** Whether the partner had more to say than was read. */
  public boolean isCutOff() {
    return cutOff;
  }

  public Charset charset() {
    return ContentType.getCharset(
        ContentType.parseLenient(headers.get("Content-Type")), StandardCharsets.UTF_8);
  }

  public String text() {
    return new String(body, 0, Math.min(body.length, TEXT_LIMIT), charset());
  }

  public Reply forPolicy() {
    return new Reply(status, headers, text());
  }
}
