package dev.triage.camel;

import dev.triage.call.MissingReply;
import dev.triage.camel.uri.ValueText;
import dev.triage.config.Secrets;
import dev.triage.delivery.PendingMessage;
import dev.triage.model.DeadLetterDetails;
import dev.triage.util.Json;
import dev.triage.util.Text;
import jakarta.jms.BytesMessage;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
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
import org.springframework.jms.core.MessageCreator;

/** Answers a message's JMSReplyTo with the route's result, or with why there is none. */
public final class Replies {
  private static final Logger LOG = LoggerFactory.getLogger(Replies.class);

  private final JmsTemplate jms;

  public Replies(ConnectionFactory broker) {
    this.jms = new JmsTemplate(broker);
  }

  public void result(PendingMessage request, Exchange exchange, MessageContext context) {
    if (request.origin.message().replyTo() == null) {
      return;
    }
    var result = exchange.getMessage();
    Object body = bodyOf(result);
    send(
        request,
        session -> {
          Message reply = create(session, body);
          for (Map.Entry<String, Object> header : result.getHeaders().entrySet()) {
            String name = header.getKey();
            Object own = context.headers.ofRoute(name, header.getValue());
            if (own != null && isFitToSend(name)) {
              reply.setStringProperty(
                  name, hasOwnForm(own) ? ValueText.of(own, ",", exchange) : own.toString());
            }
          }
          if (result.getHeader(Exchange.HTTP_RESPONSE_CODE) instanceof Integer status) {
            reply.setIntProperty("triageStatus", status);
          }
          return reply;
        });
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

  private static Message create(Session session, Object body) throws JMSException {
    if (body instanceof byte[] bytes) {
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(bytes);
      return message;
    }
    return session.createTextMessage(body.toString());
  }

  public void error(PendingMessage request, DeadLetterDetails details) {
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("reason", details.reason().toString());
    body.put("status", details.status());
    body.put("error", details.error());
    body.put("reply", details.reply());
    body.put("id", request.origin.id());
    send(
        request,
        session -> {
          Message reply = session.createTextMessage(Json.write(body));
          reply.setStringProperty("triageId", request.origin.id());
          reply.setStringProperty("triageBucket", details.bucket().toString());
          reply.setStringProperty("triageReason", details.reason().toString());
          reply.setStringProperty("triageError", details.error());
          reply.setIntProperty("triageStatus", details.status());
          return reply;
        });
  }

  /** A requester that has gone away must not keep its message from being settled. */
  private void send(PendingMessage request, MessageCreator creator) {
    Destination requester = (Destination) request.origin.message().replyTo();
    if (requester == null) {
      return;
    }
    try {
      jms.send(
          requester,
          session -> {
            Message reply = creator.createMessage(session);
            reply.setJMSCorrelationID(request.origin.correlationId());
            return reply;
          });
    } catch (JmsException e) {
      LOG.atWarn()
          .addKeyValue("correlationId", request.origin.correlationId())
          .log("The requester at {} gets no answer: {}", requester, e.getMessage());
    }
  }
}
