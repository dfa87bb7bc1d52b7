package dev.triage.camel;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.triage.alert.Alert;
import dev.triage.alert.Alerts;
import dev.triage.config.AlertsConfig;
import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import dev.triage.util.Threads;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.DelegateEndpoint;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.camel.util.ObjectHelper;
import org.apache.camel.util.UnsafeUriCharactersEncoder;

/** Sends an alert to any Camel endpoint: plain text to mail, and JSON to everything else. */
public final class CamelAlertSender implements Alerts.Sender {
  private final CamelContext camel;
  private final Duration limit;

  public CamelAlertSender(CamelContext camel) {
    this(camel, Duration.ofSeconds(10));
  }

  CamelAlertSender(CamelContext camel, Duration limit) {
    this.camel = camel;
    this.limit = limit;
  }

  /** Refuses a destination that could never work. It sends nothing. */
  public static void check(CamelContext camel, AlertsConfig config) {
    Mistakes mistakes = new Mistakes();
    for (int i = 0; i < config.to().size(); i++) {
      String destination = config.to().get(i);
      String problem;
      try {
        camel.getEndpoint(destination);
        if (!isMail(destination) || destination.matches("(?is).*[?&]to=[^&].*")) {
          continue;
        }
        problem = "it names no recipient. Add ?to=oncall@example.com";
      } catch (RuntimeException e) {
        // Camel's own message repeats the address, and a webhook's address is a credential.
        problem =
            "Camel cannot use it. Check its scheme and options: it should look like"
                + " https://HOST/PATH or smtp://HOST:25?to=ADDRESS&from=ADDRESS";
      }
      Place place = config.places().getOrDefault(destination, new Place(Path.of("triage.yaml"), 0));
      mistakes.add(place.error("entry " + (i + 1) + " of alerts.to: " + problem + "."));
    }
    mistakes.throwIfAny();
  }

  @Override
  public void send(String destination, Alert alert) throws IOException, InterruptedException {
    FutureTask<Exchange> send = new FutureTask<>(() -> exchange(destination, alert));
    Threads.daemon("alert-call").newThread(send).start();
    try {
      Exception failure = send.get(limit.toMillis(), TimeUnit.MILLISECONDS).getException();
      if (failure != null) {
        throw new IOException(describe(failure, destination));
      }
    } catch (ExecutionException e) {
      throw new IOException(describe(e, destination));
    } catch (TimeoutException e) {
      throw new IOException("no answer in " + limit.toSeconds() + " s", e);
    } finally {
      send.cancel(true);
    }
  }

  private Exchange exchange(String destination, Alert alert) throws IOException {
    Endpoint endpoint = camel.getEndpoint(withOptions(destination));
    Exchange exchange = endpoint.createExchange();
    exchange.setProperty(Exchange.CHARSET_NAME, StandardCharsets.UTF_8.name());
    write(destination, alert, exchange.getIn());
    Endpoint real = endpoint instanceof DelegateEndpoint front ? front.getEndpoint() : endpoint;
    if (real instanceof HttpEndpoint http && http.getHttpUri().getRawQuery() != null) {
      exchange.getIn().setHeader(Exchange.HTTP_RAW_QUERY, queryAsWritten(destination, http));
    }
    try (ProducerTemplate template = camel.createProducerTemplate(1)) {
      return template.send(endpoint, exchange);
    }
  }

  /** Camel turns %2B into +, which breaks a signed address. Its own options are still left out. */
  private static String queryAsWritten(String destination, HttpEndpoint endpoint) {
    String kept = "&" + endpoint.getHttpUri().getRawQuery();
    return Arrays.stream(destination.substring(destination.indexOf('?') + 1).split("&"))
        .filter(pair -> kept.contains("&" + pair.replaceFirst("(?s)=.*", "=")))
        .map(pair -> pair.replaceFirst("=RAW\\((.*)\\)$", "=$1"))
        .map(UnsafeUriCharactersEncoder::encodeHttpURI)
        .collect(Collectors.joining("&"));
  }

  /** An interrupt does not end a socket's read, so the call's thread needs timeouts to end. */
  private String withOptions(String destination) {
    Map<String, Object> options = new TreeMap<>();
    if (isHttp(destination)) {
      List.of("connectTimeout", "responseTimeout").forEach(it -> options.put(it, limit.toMillis()));
    } else if (isMail(destination)) {
      List.of("connectionTimeout", "mail.smtp.timeout", "mail.smtps.timeout")
          .forEach(it -> options.put(it, limit.toMillis()));
      options.put("useHeaderSubject", !destination.contains("subject="));
    }
    StringBuilder uri = new StringBuilder(destination);
    options.keySet().removeIf(name -> destination.contains(name + "="));
    options.forEach(
        (name, value) -> uri.append(uri.indexOf("?") < 0 ? "?" : "&").append(name + "=" + value));
    return uri.toString();
  }

  private static void write(String destination, Alert alert, Message message) {
    if (isMail(destination)) {
      message.setHeader("Subject", "[Triage] " + alert.title());
      message.setHeader(Exchange.CONTENT_TYPE, "text/plain; charset=UTF-8");
      message.setBody(alert.text());
      return;
    }
    if (isHttp(destination)) {
      message.setHeader(Exchange.HTTP_METHOD, "POST");
      message.setHeader(Exchange.CONTENT_TYPE, "application/json; charset=UTF-8");
    }
    // In Slack, <!channel> in a partner's reply would wake everyone, and <a|b> hide a link.
    String text = alert.text().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    message.setBody(
        JsonNodeFactory.instance
            .objectNode()
            .put("text", text)
            .put("mrkdwn", false)
            .put("kind", alert.kind().toString())
            .put("feed", alert.feed())
            .put("partner", alert.partner())
            .put("reason", alert.reason())
            .put("status", alert.status())
            .put("count", alert.count())
            .put("link", alert.link())
            .toString());
  }

  /** The innermost cause, since the outer ones repeat the address. */
  private static String describe(Throwable thrown, String destination) {
    if (thrown instanceof HttpOperationFailedException refused) {
      return "it answered " + refused.getStatusCode();
    }
    Throwable cause = thrown.getCause();
    if (cause != null) {
      return describe(cause, destination);
    }
    String words =
        ObjectHelper.isEmpty(thrown.getMessage()) ? thrown.toString() : thrown.getMessage();
    return String.valueOf(words).replace(destination, "its address");
  }

  private static boolean isHttp(String destination) {
    return destination.startsWith("http:") || destination.startsWith("https:");
  }

  private static boolean isMail(String destination) {
    return destination.startsWith("smtp:") || destination.startsWith("smtps:");
  }
}
