package dev.triage.camel;

import dev.triage.call.Effect;
import dev.triage.call.MissingReply;
import dev.triage.call.RecordedResponse;
import dev.triage.config.Secrets;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Failure;
import dev.triage.util.Text;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.AsyncProducer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.support.MessageHelper;
import org.apache.camel.util.CaseInsensitiveMap;
import org.apache.hc.core5.net.PercentCodec;
import org.jspecify.annotations.Nullable;

/** An attempt through any Camel producer other than HTTP: a queue, a database, a file, mail. */
final class EndpointTransport extends CamelTransport {
  /** What an endpoint does with headers, and so which it is given. */
  enum Headers {
    /** It reads them as parameters and sends none: it gets all. */
    READ,
    /** The message travels on with them: it gets the sender's and the route's, and a key. */
    PASSED_ON,
    /** They reach a third party and can steer it, as To does for mail: only the route's. */
    SENT
  }

  private static final Pattern SQL_PARAMETER = Pattern.compile(":#(?:in:)?(\\w+)");

  private final AsyncProducer producer;
  private final Headers use;
  private final Effect asWritten;
  private final Map<String, Object> headersBefore;
  private final @Nullable Object bodyBefore;
  private Map<String, Object> outgoing = Map.of();
  private @Nullable Exception thrown;

  EndpointTransport(
      Exchange exchange, StepPath path, AsyncProducer producer, Headers use, Effect asWritten) {
    super(exchange, path, destinationOf(producer.getEndpoint(), exchange.getMessage()));
    this.producer = producer;
    this.use = use;
    this.asWritten = asWritten;
    this.headersBefore = new CaseInsensitiveMap(exchange.getMessage().getHeaders());
    this.bodyBefore = exchange.getMessage().getBody();
  }

  private static String destinationOf(Endpoint endpoint, Message message) {
    String uri = endpoint.getEndpointUri();
    String queue = Effects.queueOf(endpoint, message);
    return queue == null
        ? uri
        : uri.replaceFirst("(://(queue:|topic:)?)[^?]*", "$1" + Matcher.quoteReplacement(queue));
  }

  @Override
  public String method() {
    return "";
  }

  @Override
  public Effect effect() {
    return Effects.of(asWritten, producer.getEndpoint(), exchange.getMessage()).at(partner());
  }

  @Override
  public boolean needsKey() {
    return use == Headers.PASSED_ON;
  }

  @Override
  protected boolean repliesByRoutesChoice() {
    return use == Headers.READ;
  }

  @Override
  public void prepare(String key) {
    Map<String, Object> headers = new CaseInsensitiveMap();
    headersBefore.forEach(
        (name, value) -> {
          Object given =
              switch (use) {
                case READ -> value;
                case PASSED_ON -> context.headers.beforeReplies(name, value);
                case SENT -> context.headers.ofRoute(name, value);
              };
          if (given != null) {
            headers.put(name, given);
          }
        });
    if (use == Headers.PASSED_ON) {
      Object own = context.headers.ofRoute(KEY_HEADER, headers.get(KEY_HEADER));
      headers.put(KEY_HEADER, Objects.requireNonNullElse(own, key));
      headers.putIfAbsent("JMSCorrelationID", context.origin.correlationId());
      context.standardHeaders().forEach(headers::putIfAbsent);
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
    Map<String, Object> identifying = new CaseInsensitiveMap(outgoing);
    if (!headersBefore.containsKey(Exchange.FILE_NAME)) {
      identifying.remove(Exchange.FILE_NAME);
    }
    return producer.getEndpoint().getEndpointUri() + context.fingerprintOf(identifying);
  }

  @Override
  public String describe(int limit) {
    String destination = destination();
    Set<String> parameters = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    if (destination.startsWith("sql:")) {
      String statement = destination.split("\\?", 2)[0];
      String readable = PercentCodec.decode(statement, StandardCharsets.UTF_8);
      SQL_PARAMETER.matcher(readable).results().forEach(it -> parameters.add(it.group(1)));
      destination = readable.replaceFirst("//", "") + destination.substring(statement.length());
    }
    StringBuilder text = new StringBuilder(destination + "\n");
    for (String name : new TreeSet<>(outgoing.keySet())) {
      if (use == Headers.READ
          ? parameters.contains(name)
          : !name.matches("JMS(?!CorrelationID|XGroupID|Type).*|Camel.*")) {
        Object shown = Secrets.isSensitive(name) ? Secrets.MASK : outgoing.get(name);
        text.append(name + ": " + shown + "\n");
      }
    }
    return text + "\n" + bodyText(limit);
  }

  private String bodyText(int limit) {
    if (bodyBefore instanceof byte[] bytes) {
      return Text.preview(bytes, StandardCharsets.UTF_8, limit);
    }
    if (bodyBefore == null || bodyBefore instanceof MissingReply) {
      return "";
    }
    Message copy = exchange.getMessage().copy();
    copy.setBody(bodyBefore);
    MessageHelper.resetStreamCache(copy);
    return Text.shorten(Objects.requireNonNullElse(copy.getBody(String.class), ""), limit);
  }

  @Override
  public void traceAs(@Nullable String traceparent) {
    if (traceparent != null && use == Headers.PASSED_ON) {
      // One that the route has set stays.
      outgoing.replace("traceparent", context.standardHeaders().get("traceparent"), traceparent);
    }
  }

  @Override
  public void send(boolean repeatable, Consumer<Outcome> then) {
    beforeSend();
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
  public RecordedResponse accept() {
    Message message = exchange.getMessage();
    Map<String, Object> added = new LinkedHashMap<>();
    Map<String, Object> restored = new CaseInsensitiveMap(headersBefore);
    if (thrown == null) {
      added.putAll(message.getHeaders());
      added
          .entrySet()
          .removeIf(it -> it.getValue() == null || it.getValue().equals(outgoing.get(it.getKey())));
      // A producer removes a header that is meant for one send, such as CamelJmsDestinationName.
      outgoing.keySet().stream()
          .filter(name -> MessageReader.steersCamel(name) && message.getHeader(name) == null)
          .forEach(restored::remove);
    }
    message.setHeaders(restored);
    return new RecordedResponse(added, message.getBody() == bodyBefore, message.getBody());
  }

  @Override
  public Exception exception() {
    return Objects.requireNonNull(thrown);
  }
}
