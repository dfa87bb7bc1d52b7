package dev.triage.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.camel.MessageReader;
import dev.triage.camel.StepPath;
import dev.triage.camel.http.HttpTarget;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProducer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.StreamCache;
import org.apache.camel.component.jms.JmsConstants;
import org.apache.camel.component.jms.JmsEndpoint;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.camel.support.DefaultAsyncProducer;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.MessageHelper;
import org.apache.camel.support.service.ServiceHelper;
import org.apache.commons.lang3.ClassUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.connection.CachingConnectionFactory;

/**
 * Takes the place of an endpoint's producer. It sees HTTP only from exchanges that are on no feed,
 * such as a bean's own.
 */
final class ScriptedProducer extends DefaultAsyncProducer {
  /** Puts a message on the sandbox's broker. */
  interface Publisher {
    void publish(String destination, boolean topic, Object body, Map<String, ?> headers);
  }

  /** It never connects. It tells the sandbox's broker from another, which is a partner. */
  static final class OwnBroker extends CachingConnectionFactory {}

  private static final Set<String> JMS_HEADERS_SENT =
      Set.of("JMSCorrelationID", "JMSXGroupID", "JMSType");

  private final Scripts scripts;
  private final ManualClock clock;
  private final Publisher publisher;
  private @Nullable AsyncProducer real;

  ScriptedProducer(Endpoint endpoint, Scripts scripts, ManualClock clock, Publisher publisher) {
    super(endpoint);
    this.scripts = scripts;
    this.clock = clock;
    this.publisher = publisher;
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    try {
      if (getEndpoint() instanceof JmsEndpoint jms
          && jms.getConnectionFactory() instanceof OwnBroker) {
        send(jms, exchange);
      } else if (!call(getEndpoint().getEndpointUri(), exchange)) {
        return real().process(exchange, callback);
      }
    } catch (Exception e) {
      exchange.setException(e);
    }
    callback.done(true);
    return true;
  }

  private void send(JmsEndpoint jms, Exchange exchange) throws Exception {
    Message message = exchange.getMessage();
    Object named = message.removeHeader(JmsConstants.JMS_DESTINATION_NAME);
    String name = Objects.toString(named, jms.getDestinationName());
    String uri = jms.getEndpointUri().replaceFirst("(://(queue:|topic:)?).*", "$1") + name;
    boolean byTest = clock.isDriver() && ExchangeHelper.getAtRouteId(exchange) == null;
    Object body = bodyOf(message);
    Map<String, Object> headers = new LinkedHashMap<>(message.getHeaders());
    headers.entrySet().removeIf(it -> !isProperty(it.getKey(), it.getValue(), byTest));
    if (byTest) {
      scripts.note("A message is sent to " + name + ".");
    } else {
      call(uri, exchange);
    }
    publisher.publish(name, jms.isPubSubDomain(), body, headers);
    if (clock.isDriver()) {
      clock.settle();
    }
  }

  private static boolean isProperty(String name, @Nullable Object value, boolean byTest) {
    boolean plain =
        value instanceof String
            || (value != null && ClassUtils.isPrimitiveWrapper(value.getClass()));
    boolean sent = byTest || !name.startsWith("JMS") || JMS_HEADERS_SENT.contains(name);
    return plain && sent && !(value instanceof Character) && !MessageReader.steersCamel(name);
  }

  /** Leaves the scripted reply on the exchange. False if the partner is real. */
  boolean call(String uri, Exchange exchange) throws Exception {
    Message message = exchange.getMessage();
    boolean http = HttpTarget.isHttp(uri);
    if (StepPath.of(exchange) == null) {
      scripts.describeNextCall(null); // One that is left over is of another exchange.
    }
    Request request = read(uri, http, message);
    Reply reply = scripts.replyTo(request);
    if (reply == null) {
      return false;
    }
    scripts.play(request, reply);
    if (!reply.isSuccess()) {
      if (http) {
        String body = Objects.toString(reply.content, "");
        throw new HttpOperationFailedException(uri, reply.status, "", null, Map.of(), body);
      }
      String fix = "Use ok(), refused(), timeout() or exception(...).";
      throw scripts.mistake(
          request,
          "has the status %s, but its endpoint is not HTTP. %s".formatted(reply, fix),
          null);
    }
    if (http) {
      message.setHeader(Exchange.HTTP_RESPONSE_CODE, reply.status);
    }
    reply.headers.forEach(message::setHeader);
    if (http || reply.content != null) {
      message.setBody(reply.content);
    }
    return true;
  }

  private Request read(String uri, boolean http, Message message) {
    Map<String, String> headers = new LinkedHashMap<>();
    message.getHeaders().forEach((name, value) -> headers.put(name, String.valueOf(value)));
    String method = "";
    String url = uri;
    if (http) {
      HttpTarget target = HttpTarget.parse(uri);
      String implied =
          headers.getOrDefault(Exchange.HTTP_METHOD, message.getBody() == null ? "GET" : "POST");
      method = target.options().getOrDefault("httpMethod", implied);
      url = target.url();
    }
    Object body = bodyOf(message);
    byte[] bytes = body instanceof byte[] given ? given : body.toString().getBytes(UTF_8);
    return scripts.request(method, url, headers, bytes);
  }

  /** A String, a byte array or a Map. */
  private static Object bodyOf(Message message) {
    Object body = message.getBody();
    if (body instanceof byte[] || body instanceof Map) {
      return body;
    }
    boolean stream = body instanceof InputStream || body instanceof StreamCache;
    Object read = stream ? message.getBody(byte[].class) : message.getBody(String.class);
    MessageHelper.resetStreamCache(message);
    return Objects.requireNonNullElse(read, "");
  }

  /** It is made at its first use, since some producers connect as soon as they start. */
  private synchronized AsyncProducer real() throws Exception {
    if (real == null) {
      AsyncProducer producer = getEndpoint().createAsyncProducer();
      ServiceHelper.startService(producer);
      real = producer;
    }
    return real;
  }

  @Override
  protected synchronized void doStop() {
    ServiceHelper.stopService(real);
  }
}
