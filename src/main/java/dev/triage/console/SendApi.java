package dev.triage.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.app.Triage;
import dev.triage.ledger.Audit;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.ledger.sql.AuditTrail.Outcome;
import dev.triage.messaging.BrokerException;
import dev.triage.util.Text;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Puts messages on a queue in one transaction. */
public final class SendApi {
  public static final int MAX_BYTES = 32 << 20;
  public static final int MAX_MESSAGES = 100_000;

  /** One of {@code text} and {@code base64}. The second is UTF-8 text too, unless binary. */
  @SuppressWarnings("ArrayRecordComponent")
  record Body(@Nullable String text, byte @Nullable [] base64, boolean binary) {}

  record Batch(
      @Nullable String queue,
      @Nullable Map<String, @Nullable String> headers,
      @Nullable List<@Nullable Body> messages) {}

  record Sent(int sent, String message, @Nullable String warning) {}

  private static final List<String> JMS_HEADERS =
      List.of("JMSXGroupID", "JMSCorrelationID", "JMSReplyTo", "JMSType");

  private SendApi() {}

  static Object send(Triage triage, Request request) throws IOException, BrokerException {
    Audit.Actor actor = request.actor();
    Batch batch = request.body(Batch.class);
    String queue = triage.topics().queueFor(queueName(batch.queue()));
    Map<String, String> headers = new LinkedHashMap<>();
    if (batch.headers() != null) {
      batch.headers().forEach((name, value) -> put(headers, name, value));
    }
    List<Object> contents = contents(batch);
    int sent = contents.size();
    String what = sent + (sent == 1 ? " message to " : " messages to ") + queue;
    try {
      triage.queues().sendAll(queue, contents, headers);
    } catch (BrokerException e) {
      String result = "The broker did not confirm it. It has all of them or none.";
      link(
          triage.audit(),
          triage.audit().add(actor, "send", what, Outcome.UNKNOWN, result),
          headers);
      throw e;
    }
    link(triage.audit(), triage.audit().add(actor, "send", what, Outcome.DONE, ""), headers);
    String warning = null;
    if (triage.status(null, 0).feeds().stream().noneMatch(f -> f.queue().equals(queue))) {
      warning =
          "No feed of this instance reads "
              + queue
              + ". `triage status` lists the queues that do have one.";
    }
    return new Sent(sent, "Sent " + what + ".", warning);
  }

  private static void link(AuditTrail audit, String entry, Map<String, String> headers) {
    String key = headers.getOrDefault("JMSXGroupID", "");
    String correlationId = headers.getOrDefault("JMSCorrelationID", "");
    if (!key.isEmpty() || !correlationId.isEmpty()) {
      audit.link(entry, new AuditTrail.Message("", key, correlationId));
    }
  }

  private static List<Object> contents(Batch batch) {
    List<@Nullable Body> bodies = batch.messages();
    if (bodies == null || bodies.isEmpty()) {
      throw new ApiException(400, "There are no messages to send.");
    } else if (bodies.size() > MAX_MESSAGES
        || bodies.stream().mapToLong(SendApi::size).sum() > MAX_BYTES) {
      throw new ApiException(413, "One send takes at most 32 MB and 100,000 messages.");
    }
    return bodies.stream().map(it -> content(Objects.requireNonNull(it))).toList();
  }

  /** ActiveMQ reads these characters as a list of queues, a wildcard, options or a topic. */
  private static String queueName(@Nullable String name) {
    if (name == null
        || !name.matches("[^,*>?\\s\\p{Cntrl}]([^,*>?\\p{Cntrl}]*)")
        || name.contains("://")) {
      throw new ApiException(
          400,
          "'%s' is not the plain name of one queue, such as orders."
              .formatted(Objects.toString(name, "")));
    }
    return name;
  }

  private static long size(@Nullable Body body) {
    if (body != null && body.text() == null && body.base64() != null) {
      return body.base64().length;
    } else if (body != null && body.text() != null && body.base64() == null && !body.binary()) {
      return body.text().getBytes(UTF_8).length;
    }
    throw new ApiException(
        400, "Each message needs either text or base64, and binary needs base64.");
  }

  private static Object content(Body body) {
    byte[] bytes = body.base64();
    if (bytes == null) {
      return Objects.requireNonNull(body.text());
    } else if (body.binary()) {
      return bytes;
    }
    String text = Text.utf8(bytes);
    if (text == null) {
      throw new ApiException(400, "A message is not UTF-8 text, and is not marked as binary.");
    }
    return text;
  }

  private static void put(Map<String, String> headers, String name, @Nullable String value) {
    if (name.isBlank() || value == null) {
      throw new ApiException(400, "A header needs a name and a value.");
    }
    String known = JMS_HEADERS.stream().filter(name::equalsIgnoreCase).findAny().orElse(name);
    if (!JMS_HEADERS.contains(known) && name.regionMatches(true, 0, "JMS", 0, 3)) {
      throw new ApiException(
          400,
          name
              + " cannot be set. The JMS headers that can are JMSXGroupID, JMSCorrelationID,"
              + " JMSReplyTo and JMSType.");
    }
    headers.put(known, known.equals("JMSReplyTo") ? queueName(value) : value);
  }
}
