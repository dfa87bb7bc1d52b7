package dev.triage.partner;

import dev.triage.policy.Reply;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.zip.ZipException;
import org.apache.hc.client5.http.entity.compress.ContentCodecRegistry;
import org.apache.hc.client5.http.entity.compress.ContentCoding;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/** What a partner answered. Header names ignore case. */
public record HttpReply(int status, String phrase, Map<String, String> headers, ReplyBody body) {
  /** Which bodies the caller wants whole. Of any other, only the start is kept. */
  public enum Wanted {
    NONE,
    OF_SUCCESS,
    ALL
  }

  /** What {@link #read} can decode. */
  static final String ACCEPT_ENCODING = "gzip, deflate, x-gzip";

  private static final int MOST_CODINGS = 5;

  /** Reads a response that HttpClient has not decoded: it would fail on an unknown encoding. */
  static HttpReply read(ClassicHttpResponse response, Wanted wanted, int limit) throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Header header : response.getHeaders()) {
      headers.merge(header.getName(), header.getValue(), (first, next) -> first + ", " + next);
    }
    int status = response.getCode();
    HttpEntity entity = response.getEntity();
    ReplyBody body = ReplyBody.EMPTY;
    if (entity != null && entity.getContentLength() != 0) {
      List<ContentCoding> codings = takeCodings(headers);
      body =
          status / 100 == 2 || wanted == Wanted.ALL
              ? bodyOf(status, entity, codings, wanted != Wanted.NONE, limit)
              : errorBodyOf(entity, codings);
    }
    return new HttpReply(
        status, Objects.requireNonNullElse(response.getReasonPhrase(), ""), headers, body);
  }

  /** In the order in which to undo them. Some servers name a charset here, which is no coding. */
  private static List<ContentCoding> takeCodings(Map<String, String> headers) {
    String named = headers.remove("Content-Encoding");
    if (named == null) {
      return List.of();
    }
    List<ContentCoding> codings = new ArrayList<>();
    for (String token : named.split(",", MOST_CODINGS)) {
      ContentCoding coding = ContentCoding.fromToken(token.strip());
      if (coding != null) {
        codings.add(0, coding);
        headers.remove("Content-Length");
        headers.remove("Content-MD5");
      }
    }
    return codings;
  }

  private static ReplyBody bodyOf(
      int status, HttpEntity entity, List<ContentCoding> codings, boolean keep, int limit)
      throws IOException {
    try {
      HttpEntity decoded = decoded(entity, codings);
      return ReplyBody.of(decoded.getContent(), decoded.getContentLength(), keep, limit);
    } catch (ZipException e) {
      // Without its cause, which would pass for a message that cannot be parsed and was never sent.
      throw new IOException(
          "The partner answered %d, but the body cannot be decoded: %s"
              .formatted(status, e.getMessage()));
    }
  }

  /** An error's status counts whether or not its body can be decoded. */
  private static ReplyBody errorBodyOf(HttpEntity entity, List<ContentCoding> codings)
      throws IOException {
    ReplyBody raw = ReplyBody.startOf(entity.getContent(), entity.getContentLength());
    if (codings.isEmpty() || raw.extent() != ReplyBody.Extent.WHOLE) {
      return raw;
    }
    try {
      return ReplyBody.startOf(
          decoded(new ByteArrayEntity(raw.start(), null), codings).getContent(), -1);
    } catch (IOException e) {
      return raw;
    }
  }

  private static HttpEntity decoded(HttpEntity entity, List<ContentCoding> codings)
      throws ZipException {
    HttpEntity decoded = entity;
    for (ContentCoding coding : codings) {
      UnaryOperator<HttpEntity> decoder =
          ContentCodecRegistry.decoder(
              coding == ContentCoding.X_GZIP ? ContentCoding.GZIP : coding);
      if (decoder == null) {
        throw new ZipException("it is encoded as " + coding.token() + ", which Triage cannot read");
      }
      decoded = decoder.apply(decoded);
    }
    return decoded;
  }

  public Charset charset() {
    return ContentType.getCharset(
        ContentType.parseLenient(headers.get("Content-Type")), StandardCharsets.UTF_8);
  }

  /** As much of the body as rules and operators get to see. */
  public String text() {
    byte[] start = body.start();
    return new String(start, 0, Math.min(start.length, Reply.BODY_LIMIT), charset());
  }

  public Reply forPolicy() {
    return new Reply(status, headers, text());
  }
}
