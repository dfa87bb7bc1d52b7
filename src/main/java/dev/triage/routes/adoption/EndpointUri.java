package dev.triage.routes.adoption;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.camel.http.HttpTarget;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.hc.core5.net.PercentCodec;

/** An endpoint's URI in parts, each as it is written. Its options may be changed in place. */
record EndpointUri(String scheme, String path, Map<String, String> options) {
  static EndpointUri of(String uri) {
    // A question mark in a placeholder or an expression begins no options.
    String[] halves = uri.strip().split("\\?(?![^{]*})", 2);
    String[] address = halves[0].split(":", 2);
    Map<String, String> options = new LinkedHashMap<>();
    for (String pair : HttpTarget.pairsOf(halves.length < 2 ? "" : halves[1])) {
      String[] sides = pair.split("=", 2);
      options.put(sides[0].strip(), sides.length < 2 ? "" : sides[1].strip());
    }
    return new EndpointUri(address[0], address.length < 2 ? "" : address[1], options);
  }

  /** An option's value as Camel gives it to the component. */
  static String decode(String value) {
    String raw = HttpTarget.insideRaw(value);
    return raw != null ? raw : PercentCodec.decode(value.replace('+', ' '), UTF_8);
  }

  static String encode(String value) {
    return value.matches("[\\w.#:-]*") ? value : "RAW(" + value + ")";
  }

  boolean isTopic() {
    return path.matches("(?s)(//)?(temp:)?topic:.*");
  }

  String destination() {
    return path.replaceFirst("^(//)?(queue:)?", "");
  }

  @Override
  public String toString() {
    StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
    options.forEach((name, value) -> query.add(name + "=" + value));
    return scheme + ":" + path + query;
  }
}
