package dev.triage.camel;

import dev.triage.call.MissingReply;
import dev.triage.camel.uri.ValueText;
import dev.triage.config.Secrets;
import dev.triage.delivery.PendingMessage;
import dev.triage.messaging.client.JmsQueueClient;
import dev.triage.model.DeadLetterDetails;
import dev.triage.util.Json;
import dev.triage.util.Text;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.Exchange;
import org.apache.camel.support.MessageHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jms.JmsException;
import org.springframework.jms.core.JmsTemplate;

/** Answers a message's JMSReplyTo with the route's result, or with why there is none. */
public final class Replies {
  private static final Logger LOG = LoggerFactory.getLogger(Replies.class);

  /** Puts an answer on the requester's queue. */
  public interface Sender {
    /** The body is a String or a byte array. Throws JmsException if it cannot be sent. */
    void send(Destination to, String correlationId, Object body, Map<String, Object> properties);
  }

  private final Sender sender;

  public Replies(Sender sender) {
    this.sender = sender;
  }

  public Replies(ConnectionFactory broker) {
    JmsTemplate jms = new JmsTemplate(broker);
    this.sender =
        (to, correlationId, body, properties) ->
            jms.send(
                to,
                session -> {
                  Message reply = JmsQueueClient.create(session, body);
                  for (Map.Entry<String, Object> property : properties.entrySet()) {
                    reply.setObjectProperty(property.getKey(), property.getValue());
                  }
                  reply.setJMSCorrelationID(correlationId);
                  return reply;
                });
  }

  public void result(PendingMessage request, Exchange exchange, MessageContext context) {
    if (request.origin.message().replyTo() == null) {
      return;
    }
    var result = exchange.getMessage();
    Object body = bodyOf(result);
    Map<String, Object> properties = new LinkedHashMap<>();
    for (Map.Entry<String, Object> header : result.getHeaders().entrySet()) {
      String name = header.getKey();
      Object own = context.headers.ofRoute(name, header.getValue());
      if (own != null && isFitToSend(name)) {
        properties.put(name, hasOwnForm(own) ? ValueText.of(own, ",", exchange) : own.toString());
      }
    }
    if (result.getHeader(Exchange.HTTP_RESPONSE_CODE) instanceof Integer status) {
      properties.put("triageStatus", status);
    }
    send(request, body, properties);
  }

  /** Whether Java's text for the value differs from the one that a request would carry. */
  private static boolean hasOwnForm(Object value) {
    return value instanceof Number
        || value instanceof Map
        || value instanceof Collection
        || ValueText.dateOf(value) != null;
  }

  private static boolean isFitToSend(String header) {
    return !header.startsWith("JMS")
        && !MessageReader.steersCamel(header)
        && !Secrets.isSensitive(header);
  }

  /** Text, unless a partner's reply is not. */
  private static Object bodyOf(org.apache.camel.Message result) {
    Object body = result.getBody();
    if (body instanceof MissingReply reply) {
      throw reply.exception();
    } else if (body instanceof Map || body instanceof Collection) {
      return ValueText.json(body);
    } else if (body instanceof byte[] bytes) {
      return Objects.requireNonNullElse(Text.utf8(bytes), bytes);
    }
    if (body != null && hasOwnForm(body)) {
      return ValueText.of(body, ",", Objects.requireNonNull(result.getExchange()));
    }
    MessageHelper.resetStreamCache(result);
    return Objects.requireNonNullElse(result.getBody(String.class), "");
  }

  public void error(PendingMessage request, DeadLetterDetails details) {
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("reason", details.reason().toString());
    body.put("status", details.status());
    body.put("error", details.error());
    // A step that calls nobody has an earlier call's reply, which is not for the requester.
    body.put("reply", details.partner().isEmpty() ? "" : details.reply());
    body.put("id", request.origin.id());
    send(
        request,
        Json.write(body),
        Map.of(
            "triageId", request.origin.id(),
            "triageBucket", details.bucket().toString(),
            "triageReason", details.reason().toString(),
            "triageError", details.error(),
            "triageStatus", details.status()));
  }

  /** A requester that has gone away must not keep its message from being settled. */
  private void send(PendingMessage request, Object body, Map<String, Object> properties) {
    Destination requester = (Destination) request.origin.message().replyTo();
    if (requester == null) {
      return;
    }
    try {
      sender.send(requester, request.origin.correlationId(), body, properties);
    } catch (JmsException e) {
      LOG.atWarn()
          .addKeyValue("correlationId", request.origin.correlationId())
          .log("The requester at {} gets no answer: {}", requester, e.getMessage());
    }
  }
}
