package dev.triage.tracing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.config.Secrets;
import dev.triage.delivery.DeliveryListener;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the OTEL_ variables. It names no class of OpenTelemetry, so none is loaded while traces are
 * off. A mistake in the variables is logged, and never stops deliveries.
 */
public final class Tracing {
  private static final Logger LOG = LoggerFactory.getLogger(Tracing.class);
  private static final String HTTP = "http/protobuf";
  private static final String PATH = "/v1/traces";
  private static final Pattern SDK_NAME = Pattern.compile("\\botel(\\.[a-z]+)+");

  /** Anything this long in a header is taken for an API key, whatever the header is called. */
  private static final int KEY_LENGTH = 16;

  private Tracing() {}

  /** {@code opened} gets what flushes the spans, to be closed after the feeds have stopped. */
  public static DeliveryListener start(
      Map<String, String> env, Secrets secrets, Consumer<AutoCloseable> opened) {
    Map<String, String> settings = settings(env);
    String endpoint = otlp(settings, "endpoint", "");
    String exporter =
        settings.getOrDefault("otel.traces.exporter", endpoint.isEmpty() ? "none" : "otlp");
    if (exporter.equalsIgnoreCase("none")
        || Boolean.parseBoolean(settings.get("otel.sdk.disabled"))) {
      return DeliveryListener.NONE;
    }
    try {
      secrets.learnUri(endpoint);
      addSecrets(settings, secrets);
      refuseUnsupported(exporter, otlp(settings, "protocol", HTTP));
      String address = address(settings);
      settings.put("otel.traces.exporter", "otlp");
      settings.put("otel.exporter.otlp.traces.protocol", HTTP);
      OtlpExport export =
          new OtlpExport(settings, env.keySet().stream().map(Tracing::sdkName).toList());
      opened.accept(export);
      LOG.info("Traces go to {}", address);
      if (address.endsWith(PATH + PATH)) {
        LOG.warn(
            "OTEL_EXPORTER_OTLP_ENDPOINT ends with {}, which is added again. Leave it out.", PATH);
      }
      return export.listener();
    } catch (RuntimeException e) {
      LOG.error(
          "Triage runs without traces. {}", explain(secrets.mask(String.valueOf(e.getMessage()))));
      return DeliveryListener.NONE;
    }
  }

  /** The whole address, as the SDK makes it. */
  static String address(Map<String, String> settings) {
    String whole = settings.get("otel.exporter.otlp.traces.endpoint");
    String given = otlp(settings, "endpoint", "http://localhost:4318");
    if (!given.matches("(?is)https?://.+")) {
      throw new IllegalArgumentException(
          "OTEL_EXPORTER_OTLP_%sENDPOINT must begin with http:// or https://."
              .formatted(whole == null ? "" : "TRACES_"));
    }
    return whole == null ? given.replaceFirst("/$", "") + PATH : whole;
  }

  /** The SDK names its system properties, and the user has set variables. */
  static String explain(String refusal) {
    String words =
        SDK_NAME
            .matcher(refusal)
            .replaceAll(name -> name.group().toUpperCase(Locale.ROOT).replace('.', '_'));
    return words.startsWith("Invalid map property")
        ? words + ". Write it as name=value,name=value."
        : words;
  }

  /** Under the SDK's names. A variable that is empty counts as unset, and is left out. */
  private static Map<String, String> settings(Map<String, String> env) {
    Map<String, String> settings = new HashMap<>();
    env.forEach(
        (name, value) -> {
          if (name.startsWith("OTEL_") && !value.isBlank()) {
            settings.put(sdkName(name), value.strip());
          }
        });
    return settings;
  }

  private static String sdkName(String variable) {
    return variable.toLowerCase(Locale.ROOT).replace('_', '.');
  }

  private static String otlp(Map<String, String> settings, String name, String otherwise) {
    return settings.getOrDefault(
        "otel.exporter.otlp.traces." + name,
        settings.getOrDefault("otel.exporter.otlp." + name, otherwise));
  }

  private static void refuseUnsupported(String exporter, String protocol) {
    if (!exporter.equalsIgnoreCase("otlp")) {
      throw new IllegalArgumentException(
          "OTEL_TRACES_EXPORTER is `%s`. Write otlp or none.".formatted(exporter));
    } else if (!protocol.equalsIgnoreCase(HTTP)) {
      throw new IllegalArgumentException(
          ("The OTLP protocol `%s` is not supported. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to %s,"
                  + " and use the collector's HTTP port, which is usually 4318.")
              .formatted(protocol, HTTP));
    }
  }

  private static void addSecrets(Map<String, String> settings, Secrets secrets) {
    for (String name : List.of("otel.exporter.otlp.headers", "otel.exporter.otlp.traces.headers")) {
      String headers = settings.getOrDefault(name, "");
      secrets.add(headers); // The SDK quotes a list that it cannot parse.
      for (String header : headers.split(",", -1)) {
        String[] parts = header.split("=", 2);
        String value = parts[parts.length - 1].strip();
        if (value.length() >= KEY_LENGTH || Secrets.isSensitive(parts[0].strip())) {
          secrets.add(value);
          String decoded = URLDecoder.decode(value, UTF_8);
          secrets.add(decoded.substring(decoded.indexOf(' ') + 1));
        }
      }
    }
  }
}
