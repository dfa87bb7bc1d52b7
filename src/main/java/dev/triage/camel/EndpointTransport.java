package dev.triage.camel;

import dev.triage.call.MissingReply;
import dev.triage.call.RecordedResponse;
import dev.triage.call.Transport;
import dev.triage.config.Secrets;
import dev.triage.partner.Partner;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Failure;
import dev.triage.util.FailureText;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import org.apache.camel.AsyncProducer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.jms.JmsConstants;
import org.apache.camel.component.jms.JmsEndpoint;
import org.apache.camel.support.MessageHelper;
import org.apache.camel.util.CaseInsensitiveMap;
import org.jspecify.annotations.Nullable;

/** An attempt through any Camel producer other than HTTP: a queue, a database, a file, mail. */
public final class EndpointTransport extends Transport {
  /** What an endpoint does with headers, and so which it is given. */
  enum Headers {
    /** It reads them as parameters and sends none: it gets all. */
    READ,
    /** The message travels on with them: it gets the sender's and the route's, and a key. */
    PASSED_ON,
    /** They reach a third party and can steer it, as To does for mail: only the route's. */
    SENT
  }

  private final AsyncProducer producer;
  private final Headers use;
  private final Effect asWritten;
  private final String destination;
  private final Map<String, Object> headersBefore;
  private final @Nullable Object bodyBefore;
  private Map<String, Object> outgoing = Map.of();
  private @Nullable Exception thrown;

  EndpointTransport(
      Exchange exchange, StepPath trail, AsyncProducer producer, Headers use, Effect asWritten) {
    super(exchange, trail);
    this.producer = producer;
    this.use = use;
    this.asWritten = asWritten;
    String uri = producer.getEndpoint().getEndpointUri();
    String queue = queueOf(producer.getEndpoint(), exchange.getMessage());
    this.destination =
        queue == null
            ? uri
            : uri.replaceFirst(
                "(://(queue:|topic:)?)[^?]*", "$1" + Matcher.quoteReplacement(queue));
    this.headersBefore = new CaseInsensitiveMap(exchange.getMessage().getHeaders());
    this.bodyBefore = exchange.getMessage().getBody();
  }

  @Override
  public String destination() {
    return destination;
  }

  /** The queue or topic that a header names in place of the endpoint's, as it does under toD. */
  static @Nullable String queueOf(Endpoint endpoint, Message message) {
    return endpoint instanceof JmsEndpoint
        ? message.getHeader(JmsConstants.JMS_DESTINATION_NAME, String.class)
        : null;
  }

  @Override
  public String method() {
    return "";
  }

  @Override
  public Effect effect(Partner partner) {
    return asWritten.with(producer.getEndpoint(), exchange.getMessage()).at(partner);
  }

  @Override
  public boolean needsKey() {
    return use == Headers.PASSED_ON;
  }

  @Override
  public void compose(Partner partner, String key) {
    MessageContext cargo = trail.journey.cargo();
    Map<String, Object> headers = new CaseInsensitiveMap();
    headersBefore.forEach(
        (name, value) -> {
          Object given =
              switch (use) {
                case READ -> value;
                case PASSED_ON -> cargo.headers.beforeReplies(name, value);
                case SENT -> cargo.headers.ofRoute(name, value);
              };
          if (given != null) {
            headers.put(name, given);
          }
        });
    if (use == Headers.PASSED_ON) {
      String name = "Idempotency-Key";
      headers.put(
          name, Objects.requireNonNullElse(cargo.headers.ofRoute(name, headers.get(name)), key));
      headers.putIfAbsent("JMSCorrelationID", cargo.origin.correlationId());
      cargo.standardHeaders().forEach(headers::putIfAbsent);
    }
    if (producer.getEndpoint() instanceof GenericFileEndpoint<?> file
        && file.getFileName() == null) {
      // Camel would name the file after the exchange, so a repeat would write a second one.
      headers.putIfAbsent(Exchange.FILE_NAME, key);
    }
    outgoing = headers;
  }

  @Override
  public String fingerprint() {
    Map<String, Object> telling = new CaseInsensitiveMap(outgoing);
    if (!headersBefore.containsKey(Exchange.FILE_NAME)) {
      telling.remove(Exchange.FILE_NAME);
    }
    return producer.getEndpoint().getEndpointUri() + trail.journey.cargo().telling(telling);
  }

  @Override
  public String describe(int limit) {
    StringBuilder text = new StringBuilder(destination() + "\n");
    if (use != Headers.READ) {
      new TreeMap<>(outgoing)
          .forEach(
              (name, value) -> {
                if (!name.matches("JMS(?!CorrelationID|XGroupID|Type).*|Camel.*")) {
                  text.append(
                      name + ": " + (Secrets.isSensitive(name) ? Secrets.MASK : value) + "\n");
                }
              });
    }
    return text + "\n" + bodyText(limit);
  }

  private String bodyText(int limit) {
    if (bodyBefore instanceof byte[] bytes) {
      return FailureText.body(bytes, StandardCharsets.UTF_8, limit);
    }
    if (bodyBefore == null || bodyBefore instanceof MissingReply) {
      return "";
    }
    Message copy = exchange.getMessage().copy();
    copy.setBody(bodyBefore);
    MessageHelper.resetStreamCache(copy);
    return FailureText.cut(Objects.requireNonNullElse(copy.getBody(String.class), ""), limit);
  }

  @Override
  public @Nullable Outcome authorise(Partner partner) {
    return null;
  }

  @Override
  public void send(Partner partner, boolean safe, Consumer<Outcome> then) {
    exchange.getMessage().setHeaders(new CaseInsensitiveMap(outgoing));
    try {
      producer.process(exchange, doneSync -> then.accept(outcome()));
    } catch (RuntimeException e) {
      exchange.setException(e);
      then.accept(outcome());
    }
  }

  private Outcome outcome() {
    thrown = exchange.getException();
    if (thrown == null) {
      return new Outcome(null, true);
    }
    exchange.setException(null);
    exchange.getMessage().setHeaders(new CaseInsensitiveMap(headersBefore));
    return new Outcome(
        new Failure("", "", null, Exceptions.describe(thrown, producer.getEndpoint())), true);
  }

  @Override
  public boolean renewCredential(Partner partner) {
    return false;
  }

  @Override
  public boolean routeWantsReply() {
    return false;
  }

  @Override
  public RecordedResponse accept() {
    Message message = exchange.getMessage();
    Map<String, Object> added = new LinkedHashMap<>();
    Map<String, Object> restored = new CaseInsensitiveMap(headersBefore);
    if (thrown == null) {
      message
          .getHeaders()
          .forEach(
              (name, value) -> {
                if (value != null && !value.equals(outgoing.get(name))) {
                  added.put(name, value);
                }
              });
      // A producer removes a header that is meant for one send, such as CamelJmsDestinationName.
      restored
          .keySet()
          .removeIf(
              name ->
                  MessageReader.steersCamel(name)
                      && message.getHeader(name) == null
                      && outgoing.containsKey(name));
    }
    message.setHeaders(restored);
    RecordedResponse answer =
        new RecordedResponse(added, message.getBody() == bodyBefore, message.getBody());
    answer.applyTo(message, trail.journey.cargo().headers);
    return answer;
  }

  @Override
  public Exception exception() {
    return Objects.requireNonNull(thrown);
  }
}
