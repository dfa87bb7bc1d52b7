package dev.triage.camel;

import dev.triage.alert.Alert;
import dev.triage.alert.AlertRefused;
import dev.triage.alert.AlertRequest;
import dev.triage.alert.Alerts;
import dev.triage.config.AlertsConfig;
import dev.triage.config.AlertsConfig.Format;
import dev.triage.config.AlertsConfig.Target;
import dev.triage.config.Mistakes;
import dev.triage.config.Secrets;
import dev.triage.policy.Reply;
import dev.triage.util.Clock;
import dev.triage.util.Threads;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
  private final Secrets secrets;
  private final Clock clock;
  private final Duration limit;

  public CamelAlertSender(CamelContext camel, Secrets secrets, Clock clock) {
    this(camel, secrets, clock, Duration.ofSeconds(10));
  }

  CamelAlertSender(CamelContext camel, Secrets secrets, Clock clock, Duration limit) {
    this.camel = camel;
    this.secrets = secrets;
    this.clock = clock;
    this.limit = limit;
  }

  /** Refuses a destination that could never work. It sends nothing. */
  public static void check(CamelContext camel, AlertsConfig config) {
    Mistakes mistakes = new Mistakes();
    for (int i = 0; i < config.to().size(); i++) {
      Target target = config.to().get(i);
      if (target.routingKey() != null && Surroundings.of(camel).equals(Surroundings.REAL)) {
        mistakes.check(target.routingKey()::read);
      }
      String destination = target.uri();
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
      mistakes.add(target.place().error("entry " + (i + 1) + " of alerts.to: " + problem + "."));
    }
    mistakes.throwIfAny();
  }

  public static String formatOf(Target target) {
    return isMail(target.uri()) ? "mail" : target.format().toString();
  }

  @Override
  public void send(Target target, Alert alert) throws IOException, InterruptedException {
    deliver(target, alert);
  }

  /** Returns what the destination answered. Neither that nor a failure holds a credential. */
  public String deliver(Target target, Alert alert) throws IOException, InterruptedException {
    FutureTask<Exchange> send = new FutureTask<>(() -> exchange(target, alert));
    Threads.daemon("alert-call").newThread(send).start();
    try {
      return answer(target, send.get(limit.toMillis(), TimeUnit.MILLISECONDS));
    } catch (ExecutionException e) {
      throw new IOException(describe(e, target));
    } catch (TimeoutException e) {
      throw new IOException("no answer in " + limit.toSeconds() + " s", e);
    } finally {
      send.cancel(true);
    }
  }

  private String answer(Target target, Exchange exchange) throws IOException {
    Exception failure = exchange.getException();
    Message response = exchange.getMessage();
    Reply reply;
    if (failure instanceof HttpOperationFailedException refused) {
      reply =
          new Reply(
              refused.getStatusCode(),
              Objects.requireNonNullElse(refused.getResponseHeaders(), Map.of()),
              Objects.requireNonNullElse(refused.getResponseBody(), ""));
    } else if (failure != null) {
      throw new IOException(describe(failure, target));
    } else if (isHttp(target.uri())
        && response.getHeader(Exchange.HTTP_RESPONSE_CODE) instanceof Integer status) {
      String body = target.format() == Format.TEAMS ? response.getBody(String.class) : null;
      reply = new Reply(status, Map.of(), Objects.requireNonNullElse(body, ""));
    } else {
      return "it took the alert";
    }
    AlertRefused.check(target.format(), reply, secrets, clock.now());
    return "it answered " + reply.status();
  }

  private Exchange exchange(Target target, Alert alert) throws IOException {
    AlertRequest request = AlertRequest.of(target, alert, secrets);
    String destination = request.uri();
    Endpoint endpoint = camel.getEndpoint(withOptions(destination));
    Exchange exchange = endpoint.createExchange();
    exchange.setProperty(Exchange.CHARSET_NAME, StandardCharsets.UTF_8.name());
    write(request, alert, exchange.getIn());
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

  private static void write(AlertRequest request, Alert alert, Message message) {
    if (isMail(request.uri())) {
      message.setHeader("Subject", "[Triage] " + alert.title());
      message.setHeader(Exchange.CONTENT_TYPE, "text/plain; charset=UTF-8");
      message.setBody(alert.text());
      return;
    }
    if (isHttp(request.uri())) {
      request.headers().forEach(message::setHeader);
      message.setHeader(Exchange.HTTP_METHOD, "POST");
      message.setHeader(Exchange.CONTENT_TYPE, "application/json; charset=UTF-8");
    }
    message.setBody(request.json());
  }

  /** The innermost cause, since the outer ones repeat the address. */
  private String describe(Throwable thrown, Target target) {
    Throwable cause = thrown.getCause();
    if (cause != null) {
      return describe(cause, target);
    }
    String words =
        ObjectHelper.isEmpty(thrown.getMessage()) ? thrown.toString() : thrown.getMessage();
    return secrets.mask(String.valueOf(words).replace(target.uri(), "its address"));
  }

  private static boolean isHttp(String destination) {
    return destination.startsWith("http:") || destination.startsWith("https:");
  }

  private static boolean isMail(String destination) {
    return destination.startsWith("smtp:") || destination.startsWith("smtps:");
  }
}
