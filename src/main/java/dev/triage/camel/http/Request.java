package dev.triage.camel.http;

import static dev.triage.model.UnprocessableMessageException.unreadable;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.camel.MessageContext;
import dev.triage.camel.MessageReader;
import dev.triage.camel.uri.DeclaredCharset;
import dev.triage.camel.uri.ValueText;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.partner.Credentials;
import dev.triage.partner.WebhookSigner;
import dev.triage.util.Text;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.utils.DateUtils;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.jspecify.annotations.Nullable;

/** An HTTP request before its credential is added. Nothing goes out that is not put in here. */
final class Request {
  private static final String CONTENT_TYPE = "Content-Type";
  private static final String KEY = "Idempotency-Key";
  private static final String TRACEPARENT = "traceparent";
  private static final byte[] NO_BODY = {};
  private static final Set<String> OF_THE_CONNECTION =
      Set.of("host", "content-length", "transfer-encoding", "connection", "upgrade", "expect");
  private static final Set<String> OF_DATES =
      Set.of(
          "date",
          "expires",
          "last-modified",
          "if-modified-since",
          "if-unmodified-since",
          "if-range");
  private static final Pattern HEADER_NAME = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");
  private static final Pattern NOT_ASCII = Pattern.compile("[^\\x20-\\x7E]+");

  private final HttpAddress address;
  private final MessageContext message;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private byte @Nullable [] body;

  Request(
      HttpAddress address,
      HttpEndpoint options,
      Exchange exchange,
      MessageContext message,
      PartnerConfig partner,
      String key)
      throws IOException {
    this.address = address;
    this.message = message;
    message.standardHeaders().forEach(this::putValue);
    headers.put(KEY, key);
    addHeaders(exchange, options, partner);
    if (carriesBody(address.method(), options)) {
      addBody(exchange, options, partner);
    } else {
      headers.remove(CONTENT_TYPE);
    }
  }

  private void addHeaders(Exchange exchange, HttpEndpoint options, PartnerConfig partner) {
    for (String name : partner.forwardHeaders()) {
      put(name, message.headers.ofSender().get(name), exchange);
    }
    if (!options.isSkipRequestHeaders()) {
      for (var header : exchange.getMessage().getHeaders().entrySet()) {
        String name = header.getKey();
        if (!name.startsWith("JMS") && !MessageReader.steersCamel(name)) {
          put(name, message.headers.ofRoute(name, header.getValue()), exchange);
        }
      }
    }
    // The sender's tracestate belongs to the sender's trace.
    String state = message.standardHeaders().get(MessageContext.TRACESTATE);
    if (state != null && hasTraceOfRoute()) {
      headers.remove(MessageContext.TRACESTATE, state);
    }
    put("User-Agent", options.getUserAgent(), exchange);
    if (options.getCustomHostHeader() != null) {
      headers.put("Host", options.getCustomHostHeader());
    }
    if (options.isConnectionClose()) {
      headers.put("Connection", "close");
    }
  }

  private boolean hasTraceOfRoute() {
    return !Objects.equals(headers.get(TRACEPARENT), message.standardHeaders().get(TRACEPARENT));
  }

  private void put(String name, @Nullable Object value, Exchange exchange) {
    if (value == null || OF_THE_CONNECTION.contains(name.toLowerCase(Locale.ROOT))) {
      return;
    }
    if (!HEADER_NAME.matcher(name).matches()) {
      throw unreadable("HTTP allows no header named '" + name + "'.");
    }
    String text = value instanceof String plain ? plain : textOf(name, value, exchange);
    message.sending(name, text);
    putValue(name, text);
  }

  private static String textOf(String name, Object value, Exchange exchange) {
    if (name.equalsIgnoreCase(KEY) && value instanceof Number) {
      return value.toString(); // As KeyText has it.
    }
    Instant instant = ValueText.instantOf(value);
    return instant != null && OF_DATES.contains(name.toLowerCase(Locale.ROOT))
        ? DateUtils.formatStandardDate(instant)
        : ValueText.of(value, ", ", exchange);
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

  private void addBody(Exchange exchange, HttpEndpoint options, PartnerConfig partner)
      throws IOException {
    Object senders = message.headers.ofSender().get(CONTENT_TYPE);
    String type = headers.getOrDefault(CONTENT_TYPE, Objects.toString(senders, null));
    RequestBody content =
        options.isMultipartUpload()
            ? Forms.upload(options.getMultipartUploadName(), exchange, type)
            : RequestBody.of(exchange, type == null ? partner.contentType() : type);
    putValue(CONTENT_TYPE, content.type());
    body = content.encodedAs(headers.get("Content-Encoding"));
  }

  String fingerprint() {
    return address.fingerprint()
        + message.fingerprintOf(headers)
        + sha256Hex(body == null ? NO_BODY : body);
  }

  /** A signature has the time of its attempt, and is no part of the fingerprint. */
  HttpUriRequestBase toWire(Credentials credentials, @Nullable String traceparent) {
    HttpUriRequestBase wire = new HttpUriRequestBase(address.method(), address.uri());
    headers.forEach(wire::addHeader);
    if (traceparent != null && !hasTraceOfRoute()) {
      wire.setHeader(TRACEPARENT, traceparent);
    }
    credentials.signature(key(), body == null ? NO_BODY : body).forEach(wire::setHeader);
    if (body != null) {
      wire.setEntity(new ByteArrayEntity(body, null));
    }
    return wire;
  }

  private String key() {
    return Objects.requireNonNull(headers.get(KEY));
  }

  String describe(Set<String> credentialHeaders, boolean signed, int limit) {
    Map<String, String> shown = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.forEach(
        (name, value) -> shown.put(name, Secrets.isSensitive(name) ? Secrets.MASK : value));
    credentialHeaders.forEach(name -> shown.put(name, Secrets.MASK));
    if (signed) {
      shown.put(WebhookSigner.ID, WebhookSigner.idFor(key()));
      shown.put(WebhookSigner.TIMESTAMP, "(the time of each attempt)");
      shown.put(WebhookSigner.SIGNATURE, Secrets.MASK);
    }
    StringBuilder text = new StringBuilder(address.method() + " " + address.uri() + "\n");
    shown.forEach((name, value) -> text.append(name).append(": ").append(value).append('\n'));
    if (body == null) {
      return text.toString();
    }
    Charset charset = DeclaredCharset.of(headers.get(CONTENT_TYPE), body);
    return text + "\n" + Text.preview(body, charset == null ? UTF_8 : charset, limit);
  }
}
