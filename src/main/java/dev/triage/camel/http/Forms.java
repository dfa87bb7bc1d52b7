package dev.triage.camel.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.camel.util.StringHelper.startsWithIgnoreCase;
import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.camel.uri.ValueText;
import dev.triage.util.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.camel.Exchange;
import org.apache.camel.support.ObjectHelper;
import org.apache.camel.util.FileUtil;
import org.apache.hc.client5.http.entity.mime.ByteArrayBody;
import org.apache.hc.client5.http.entity.mime.HttpMultipartMode;
import org.apache.hc.client5.http.entity.mime.MultipartEntityBuilder;
import org.apache.hc.client5.http.entity.mime.MultipartPartBuilder;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.jspecify.annotations.Nullable;

/** Request bodies in the two formats of an HTML form. */
final class Forms {
  private static final String URL_ENCODED = "application/x-www-form-urlencoded";
  private static final String MULTIPART = "multipart/form-data";
  private static final String BINARY = "application/octet-stream";

  private record Field(String name, Object value) {}

  private record Part(String name, @Nullable String fileName, RequestBody content) {}

  private Forms() {}

  static boolean isForm(String type) {
    return startsWithIgnoreCase(type, URL_ENCODED) || startsWithIgnoreCase(type, MULTIPART);
  }

  /** A map's entries as the fields of a form of this type. */
  static RequestBody of(Object content, String type, Exchange exchange) throws IOException {
    Object plain =
        content instanceof JsonNode node ? Json.read(node.toString(), Object.class) : content;
    if (!(plain instanceof Map<?, ?> map)) {
      throw RequestBody.notMarshalled(content, type);
    }
    List<Field> fields = new ArrayList<>();
    map.forEach((name, value) -> add(String.valueOf(name), value, fields));
    if (startsWithIgnoreCase(type, MULTIPART)) {
      return multipart(fields.stream().map(field -> partOf(field, exchange)).toList());
    }
    StringJoiner form = new StringJoiner("&");
    for (Field field : fields) {
      String value = ValueText.of(field.value(), ",", exchange);
      Charset charset = RequestBody.charsetOf(type, field.name() + value);
      RequestBody.requireEncodable(field.name() + value, charset);
      form.add(URLEncoder.encode(field.name(), charset) + "=" + URLEncoder.encode(value, charset));
    }
    return new RequestBody(form.toString().getBytes(UTF_8), type);
  }

  /** A list repeats its name, and what is nested is named as in {@code lines[0][sku]}. */
  private static void add(String name, @Nullable Object value, List<Field> fields) {
    if (value instanceof Map<?, ?> map) {
      map.forEach((key, inner) -> add(name + "[" + key + "]", inner, fields));
    } else if (value != null && ValueText.isList(value)) {
      int index = 0;
      for (Object item : ObjectHelper.createIterable(value)) {
        boolean nested = item instanceof Map || (item != null && ValueText.isList(item));
        add(nested ? name + "[" + index + "]" : name, item, fields);
        index++;
      }
    } else {
      fields.add(new Field(name, value == null ? "" : value));
    }
  }

  private static Part partOf(Field field, Exchange exchange) {
    if (field.value() instanceof byte[] bytes) {
      return new Part(field.name(), null, new RequestBody(bytes, BINARY));
    }
    byte[] text = ValueText.of(field.value(), ",", exchange).getBytes(UTF_8);
    return new Part(field.name(), null, new RequestBody(text, "text/plain; charset=UTF-8"));
  }

  /** The body as a form's one file. {@code type} is the message's, and becomes the file's. */
  static RequestBody upload(String name, Exchange exchange, @Nullable String type)
      throws IOException {
    String fileName =
        FileUtil.stripPath(exchange.getMessage().getHeader(Exchange.FILE_NAME, String.class));
    RequestBody file = RequestBody.of(exchange, type == null || isForm(type) ? BINARY : type);
    return multipart(List.of(new Part(name, fileName, file)));
  }

  private static RequestBody multipart(List<Part> parts) throws IOException {
    MultipartEntityBuilder form =
        MultipartEntityBuilder.create().setMode(HttpMultipartMode.EXTENDED);
    StringBuilder hashes = new StringBuilder();
    for (Part part : parts) {
      String file = part.fileName() == null ? "" : "; filename=" + quoted(part.fileName());
      var body = new ByteArrayBody(part.content().bytes(), ContentType.DEFAULT_BINARY);
      form.addPart(
          MultipartPartBuilder.create(body)
              .setHeader("Content-Disposition", "form-data; name=" + quoted(part.name()) + file)
              .setHeader("Content-Type", part.content().type())
              .build());
      hashes.append(sha256Hex(part.content().bytes()));
    }
    // A random boundary would give each attempt another fingerprint. No part holds its own hash.
    String boundary = sha256Hex(hashes.toString()).substring(0, 40);
    try (HttpEntity entity = form.setBoundary(boundary).build()) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      entity.writeTo(out);
      return new RequestBody(out.toByteArray(), MULTIPART + "; boundary=" + boundary);
    }
  }

  /** As browsers write it. RFC 7578 rules out the filename* that HttpClient would add. */
  private static String quoted(String name) {
    return '"' + name.replace("\"", "%22").replace("\r", "%0D").replace("\n", "%0A") + '"';
  }
}
