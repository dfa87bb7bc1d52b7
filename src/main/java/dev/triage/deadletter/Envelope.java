package dev.triage.deadletter;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.triage.ledger.Letters.Life;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.DeadLetterDetails;
import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What Triage writes on a dead letter. Each part is a JMS property: {@code feed} is {@code
 * triageFeed}. It holds all that the index does, so that the index can be rebuilt from the queue.
 *
 * @param messageId the first JMSMessageID
 * @param outcomeUnknown a call may have been acted on, so a replay needs a person's confirmation
 */
public record Envelope(
    String id,
    String feed,
    String source,
    String partner,
    String destination,
    String step,
    String bucket,
    String reason,
    int attempts,
    int status,
    String error,
    String why,
    String request,
    String reply,
    String correlationId,
    @Nullable String key,
    String firstAttemptAt,
    String deadAt,
    int replays,
    List<Attempt> history,
    String messageId,
    String position,
    String fingerprint,
    String calls,
    boolean outcomeUnknown) {
  /** One attempt, made in the life that followed so many replays. */
  public record Attempt(
      int replay, long at, long millis, int status, String error, String bucket, long waitMillis) {}

  static final Pattern ID = Pattern.compile("[0-9a-z]{12}");
  private static final int LONG_TEXT = 8192;
  private static final int SHORT_TEXT = 2048;
  private static final int ATTEMPT_TEXT = 300;
  private static final int EARLIER_ATTEMPTS = 100;

  static String idOf(String queue, String messageId) {
    return Text.name(12, queue, messageId);
  }

  /** The envelope of a life that has just ended. */
  static Envelope of(
      Origin origin, int replays, DeadLetterDetails death, UnaryOperator<String> mask) {
    Envelope earlier = origin.earlier();
    List<Attempt> history = new ArrayList<>(earlier == null ? List.of() : earlier.history);
    history.subList(0, Math.max(0, history.size() - EARLIER_ATTEMPTS)).clear();
    for (DeadLetterDetails.Try one : death.history()) {
      String error = Text.cut(mask.apply(one.error()), ATTEMPT_TEXT);
      history.add(
          new Attempt(
              replays,
              one.at(),
              one.millis(),
              one.status(),
              error,
              one.bucket(),
              one.waitMillis()));
    }
    // A superseded replay made no call, so the last call worth showing is the earlier one.
    Envelope kept = death.reason() == Reason.SUPERSEDED ? earlier : null;
    boolean stillUnknown =
        earlier != null
            && earlier.outcomeUnknown
            && (kept != null || !origin.confirmed() || death.attempts() == 0);
    return new Envelope(
        origin.id(),
        death.feed(),
        origin.queue(),
        kept != null ? kept.partner : death.partner(),
        kept != null ? kept.destination : Text.cut(mask.apply(death.destination()), SHORT_TEXT),
        kept != null ? kept.step : death.step(),
        death.bucket().toString(),
        death.reason().toString(),
        kept != null ? kept.attempts : death.attempts(),
        kept != null ? kept.status : death.status(),
        kept != null ? kept.error : Text.cut(mask.apply(death.error()), SHORT_TEXT),
        Text.cut(mask.apply(death.why()), SHORT_TEXT),
        kept != null ? kept.request : Text.cut(mask.apply(death.request()), LONG_TEXT),
        kept != null ? kept.reply : Text.cut(mask.apply(death.reply()), LONG_TEXT),
        origin.correlationId(),
        death.key() == null && earlier != null ? earlier.key : death.key(),
        kept != null ? kept.firstAttemptAt : Objects.toString(death.firstAttemptAt(), ""),
        now(),
        replays,
        history,
        origin.firstMessageId(),
        origin.position(),
        origin.fingerprint(),
        death.calls().isEmpty() ? origin.calls() : death.calls(),
        death.reason() == Reason.OUTCOME_UNKNOWN || stillUnknown);
  }

  /**
   * For a message that something else put on a dead-letter queue, such as the broker. One that is
   * an altered copy of a letter gets an id of its own, and keeps what guards against a second
   * charge.
   */
  public static Envelope ofStranger(InboundMessage message, String queue) {
    MessageProperties labels = MessageProperties.of(message);
    Envelope was = read(labels);
    String source = message.originalQueue();
    String messageId = message.id();
    String cause = labels.text("dlqDeliveryFailureCause");
    return new Envelope(
        idOf(queue, messageId),
        was == null ? "" : was.feed,
        was != null ? was.source : source.equals(queue) ? "" : source,
        "",
        "",
        "",
        Bucket.PERMANENT.toString(),
        Reason.UNREADABLE.toString(),
        0,
        0,
        cause.isEmpty() ? "Not written by Triage" : Text.cut(cause, SHORT_TEXT),
        "Something other than Triage put this message on " + queue + ".",
        "",
        "",
        Objects.requireNonNullElse(message.correlationId(), messageId),
        was == null ? message.group() : was.key,
        "",
        now(),
        0,
        List.of(),
        was == null ? messageId : was.messageId,
        was == null ? message.position() : was.position,
        was == null ? message.fingerprint() : was.fingerprint,
        was == null ? "" : was.calls,
        was != null && was.outcomeUnknown);
  }

  private static String now() {
    return Instant.ofEpochMilli(System.currentTimeMillis()).toString();
  }

  /** The envelope in these properties, if Triage wrote one there. */
  public static @Nullable Envelope read(MessageProperties labels) {
    if (!isIn(labels)) {
      return null;
    }
    return new Envelope(
        labels.text("triageId"),
        labels.text("triageFeed"),
        labels.text("triageSource"),
        labels.text("triagePartner"),
        labels.text("triageDestination"),
        labels.text("triageStep"),
        labels.text("triageBucket"),
        labels.text("triageReason"),
        labels.number("triageAttempts"),
        labels.number("triageStatus"),
        labels.text("triageError"),
        labels.text("triageWhy"),
        labels.text("triageRequest"),
        labels.text("triageReply"),
        labels.text("triageCorrelationId"),
        labels.optional("triageKey"),
        labels.text("triageFirstAttemptAt"),
        labels.text("triageDeadAt"),
        labels.number("triageReplays"),
        attemptsIn(labels.text("triageHistory")),
        labels.text("triageMessageId"),
        Text.cut(labels.text("triagePosition"), 64),
        labels.text("triageFingerprint"),
        labels.text("triageCalls"),
        labels.flag("triageOutcomeUnknown"));
  }

  public static boolean isIn(MessageProperties labels) {
    return ID.matcher(labels.text("triageId")).matches()
        && !labels.text("triageMessageId").isEmpty();
  }

  // A history that someone has spoilt is no reason to lose sight of the letter.
  private static List<Attempt> attemptsIn(String json) {
    try {
      List<Attempt> read = Text.JSON.readValue(json, new TypeReference<List<Attempt>>() {});
      return read == null
          ? List.of()
          : read.stream().filter(one -> one != null && one.error() != null).toList();
    } catch (JsonProcessingException e) {
      return List.of();
    }
  }

  /** The JMS properties, which the caller may change. */
  public Map<String, Object> properties() {
    Map<String, Object> properties = new LinkedHashMap<>();
    Text.JSON
        .convertValue(this, new TypeReference<Map<String, Object>>() {})
        .forEach(
            (name, value) ->
                properties.put(
                    "triage" + Character.toUpperCase(name.charAt(0)) + name.substring(1), value));
    properties.put("triageHistory", Text.json(history));
    return properties;
  }

  /** The same, with the text that came from a route or a partner passed through a mask. */
  public Envelope masked(UnaryOperator<String> mask) {
    return new Envelope(
        id,
        feed,
        source,
        partner,
        mask.apply(destination),
        step,
        bucket,
        reason,
        attempts,
        status,
        mask.apply(error),
        mask.apply(why),
        mask.apply(request),
        mask.apply(reply),
        correlationId,
        key,
        firstAttemptAt,
        deadAt,
        replays,
        history.stream()
            .map(
                a ->
                    new Attempt(
                        a.replay,
                        a.at,
                        a.millis,
                        a.status,
                        mask.apply(a.error),
                        a.bucket,
                        a.waitMillis))
            .toList(),
        messageId,
        position,
        fingerprint,
        calls,
        outcomeUnknown);
  }

  public Life life() {
    return new Life(id, replays);
  }

  public long deadAtMillis() {
    try {
      return Instant.parse(deadAt).toEpochMilli();
    } catch (DateTimeParseException | ArithmeticException e) {
      return System.currentTimeMillis();
    }
  }
}
