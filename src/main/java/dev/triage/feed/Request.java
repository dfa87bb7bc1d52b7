package dev.triage.feed;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.partner.HttpTarget;
import dev.triage.policy.Reason;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.support.GZIPHelper;
import org.apache.camel.support.MessageHelper;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.entity.mime.MultipartEntityBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.jspecify.annotations.Nullable;

/** An HTTP request before its credential is added. Nothing goes out that is not put in here. */
final class Request {
  private static final String CONTENT_TYPE = "Content-Type";
  private static final Set<String> OF_THE_CONNECTION =
      Set.of("host", "content-length", "transfer-encoding", "connection", "upgrade", "expect");
  private static final Pattern HEADER_NAME = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");
  private static final Pattern NOT_ASCII = Pattern.compile("[^\\x20-\\x7E]+");

  private final HttpAddress address;
  private final Cargo cargo;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private byte @Nullable [] body;

  private Request(HttpAddress address, Cargo cargo) {
    this.address = address;
    this.cargo = cargo;
  }

  static Request of(
      HttpAddress address,
      HttpEndpoint options,
      Exchange exchange,
      Cargo cargo,
      PartnerConfig partner,
      String key)
      throws IOException {
    Request request = new Request(address, cargo);
    Message message = exchange.getMessage();
    cargo.standardHeaders().forEach(request::putValue);
    request.headers.put("Idempotency-Key", key);
    request.addHeaders(message, options, partner);
    if (carriesBody(address.method(), options)) {
      request.addBody(message, options, partner);
    } else {
      request.headers.remove(CONTENT_TYPE);
    }
    return request;
  }

  private void addHeaders(Message message, HttpEndpoint options, PartnerConfig partner) {
    for (String name : partner.forwardHeaders()) {
      put(name, cargo.headers.ofSender().get(name));
    }
    if (!options.isSkipRequestHeaders()) {
      message
          .getHeaders()
          .forEach(
              (name, value) -> {
                if (!name.startsWith("JMS") && !Intake.steersCamel(name)) {
                  put(name, cargo.headers.ofRoute(name, value));
                }
              });
    }
    put("User-Agent", options.getUserAgent());
    if (options.getCustomHostHeader() != null) {
      headers.put("Host", options.getCustomHostHeader());
    }
    if (options.isConnectionClose()) {
      headers.put("Connection", "close");
    }
  }

  private void put(String name, @Nullable Object value) {
    if (value == null || OF_THE_CONNECTION.contains(name.toLowerCase(Locale.ROOT))) {
      return;
    }
    if (!HEADER_NAME.matcher(name).matches()) {
      throw new Unfit(Reason.UNREADABLE, "HTTP allows no header named '" + name + "'.");
    }
    String text = value.toString();
    cargo.sending(name, text);
    putValue(name, text);
  }

  /** HttpClient would turn a line break into a space, and other scripts into question marks. */
  private void putValue(String name, String text) {
    boolean plain = true;
    for (int i = 0; plain && i < text.length(); i++) {
      plain = text.charAt(i) >= ' ' && text.charAt(i) <= '~';
    }
    headers.put(
        name,
        plain ? text : NOT_ASCII.matcher(text).replaceAll(run -> HttpTarget.encode(run.group())));
  }

  private static boolean carriesBody(String method, HttpEndpoint options) {
    return switch (method) {
      case "GET" -> options.isGetWithBody();
      case "DELETE" -> options.isDeleteWithBody();
      case "HEAD", "OPTIONS", "TRACE" -> false;
      default -> true;
    };
  }

  private void addBody(Message message, HttpEndpoint options, PartnerConfig partner)
      throws IOException {
    if (!headers.containsKey(CONTENT_TYPE)) {
      Object senders = cargo.headers.ofSender().get(CONTENT_TYPE);
      putValue(CONTENT_TYPE, Objects.requireNonNullElse(senders, partner.contentType()).toString());
    }
    body = bytes(message);
    if (options.isMultipartUpload()) {
      try (HttpEntity form =
          MultipartEntityBuilder.create()
              .addBinaryBody(options.getMultipartUploadName(), body)
              .build()) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        form.writeTo(out);
        body = out.toByteArray();
        headers.put(CONTENT_TYPE, form.getContentType());
      }
    }
    if (GZIPHelper.isGzip(headers.get("Content-Encoding"))) {
      body = GZIPHelper.compressGZIP(body);
    }
  }

  private byte[] bytes(Message message) {
    Object content = message.getBody();
    if (content == null) {
      return new byte[0];
    } else if (content instanceof byte[] bytes) {
      return bytes;
    } else if (content instanceof CutOffReply reply) {
      throw reply.unfit();
    } else if (content instanceof Map
        || content instanceof Collection
        || content instanceof JsonNode) {
      return encode(Json.write(content));
    } else if (content instanceof CharSequence
        || content instanceof Number
        || content instanceof Boolean) {
      return encode(content.toString());
    }
    byte[] converted = message.getBody(byte[].class);
    MessageHelper.resetStreamCache(message);
    if (converted == null) {
      throw new Unfit(
          Reason.UNREADABLE,
          "The route left a " + content.getClass().getName() + " as the body. Marshal it first.");
    }
    return converted;
  }

  private byte[] encode(String text) {
    Charset charset = charset();
    if (!charset.equals(StandardCharsets.UTF_8) && !charset.newEncoder().canEncode(text)) {
      throw new Unfit(
          Reason.UNREADABLE, "The body has text that its Content-Type's " + charset + " lacks.");
    }
    return text.getBytes(charset);
  }

  private Charset charset() {
    String type = headers.getOrDefault(CONTENT_TYPE, "");
    return type.indexOf(';') < 0
        ? StandardCharsets.UTF_8
        : ContentType.getCharset(ContentType.parseLenient(type), StandardCharsets.UTF_8);
  }

  String fingerprint() {
    return address + cargo.telling(headers) + sha256Hex(body == null ? new byte[0] : body);
  }

  HttpUriRequestBase toWire() {
    HttpUriRequestBase wire = new HttpUriRequestBase(address.method(), address.uri());
    headers.forEach(wire::addHeader);
    if (body != null) {
      wire.setEntity(new ByteArrayEntity(body, null));
    }
    return wire;
  }

  String describe(Set<String> credentialHeaders, int limit) {
    Map<String, String> shown = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.forEach(
        (name, value) -> shown.put(name, Secrets.isSensitive(name) ? Secrets.MASK : value));
    credentialHeaders.forEach(name -> shown.put(name, Secrets.MASK));
    StringBuilder text = new StringBuilder(address.method() + " " + address.uri() + "\n");
    shown.forEach((name, value) -> text.append(name).append(": ").append(value).append('\n'));
    return body == null ? text.toString() : text + "\n" + Words.body(body, charset(), limit);
  }
}
