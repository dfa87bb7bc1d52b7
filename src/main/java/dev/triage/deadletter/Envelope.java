package dev.triage.deadletter;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.triage.ledger.DeadLetterIndex.Revision;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.CallKeys;
import dev.triage.model.DeadLetterDetails;
import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * What Triage writes on a dead letter. Each part is a JMS property: {@code feed} is {@code
 * triageFeed}. It holds all that the index does, so that the index can be rebuilt from the queue.
 * The JSON and the properties are flat: {@code call.step} is {@code step} and {@code triageStep}.
 *
 * @param outcomeUnknown a call may have been acted on, so a replay needs an operator's confirmation
 * @param holds the line whose later messages wait behind it, if it was written as holding
 */
public record Envelope(
    String id,
    String feed,
    String source,
    String bucket,
    String reason,
    String why,
    @JsonUnwrapped LastCall call,
    @JsonUnwrapped FirstDelivery first,
    @Nullable String key,
    String deadAt,
    int replays,
    List<Attempt> history,
    String calls,
    boolean outcomeUnknown,
    @Nullable String holds) {
  /**
   * The step that failed, with its last request and reply. Without a partner, those are of the last
   * call before it.
   */
  public record LastCall(
      String partner,
      @Nullable String tenant,
      String destination,
      String step,
      int attempts,
      int status,
      String error,
      String request,
      String reply,
      String firstAttemptAt) {
    // Masked first, since half a secret is not recognised.
    static LastCall of(DeadLetterDetails details, UnaryOperator<String> mask) {
      return new LastCall(
          details.partner(),
          details.tenant(),
          Text.cut(mask.apply(details.destination()), SHORT_TEXT),
          details.step(),
          details.attempts(),
          details.status(),
          Text.cut(mask.apply(details.error()), SHORT_TEXT),
          Text.cut(mask.apply(details.request()), LONG_TEXT),
          Text.cut(mask.apply(details.reply()), LONG_TEXT),
          Objects.toString(details.firstAttemptAt(), ""));
    }

    LastCall masked(UnaryOperator<String> mask) {
      return new LastCall(
          partner,
          tenant,
          mask.apply(destination),
          step,
          attempts,
          status,
          mask.apply(error),
          mask.apply(request),
          mask.apply(reply),
          firstAttemptAt);
    }
  }

  /** What the message was before any replay or edit. See {@link Origin}. */
  public record FirstDelivery(
      String correlationId, String messageId, String position, String fingerprint) {}

  /** One attempt, made after so many replays. */
  public record Attempt(
      int replay, long at, long millis, int status, String error, String bucket, long waitMillis) {
    static Attempt of(int replay, DeadLetterDetails.Try one, UnaryOperator<String> mask) {
      String error = Text.cut(mask.apply(one.error()), ATTEMPT_TEXT);
      return new Attempt(
          replay, one.at(), one.millis(), one.status(), error, one.bucket(), one.waitMillis());
    }

    Attempt withError(String text) {
      return new Attempt(replay, at, millis, status, text, bucket, waitMillis);
    }
  }

  private static final Pattern ID = Pattern.compile("[0-9a-z]{12}");
  private static final int LONG_TEXT = 8192;
  private static final int SHORT_TEXT = 2048;
  private static final int ATTEMPT_TEXT = 300;
  private static final int EARLIER_ATTEMPTS = 100;

  static String idOf(String queue, String messageId) {
    return Text.name(12, queue, messageId);
  }

  /** The envelope of a message that a feed has just given up on. */
  static Envelope of(
      Origin origin,
      int replays,
      DeadLetterDetails details,
      @Nullable String holds,
      UnaryOperator<String> mask,
      Clock clock) {
    Envelope earlier = origin.earlier();
    List<Attempt> history = new ArrayList<>(earlier == null ? List.of() : earlier.history);
    history.subList(0, Math.max(0, history.size() - EARLIER_ATTEMPTS)).clear();
    details.history().forEach(one -> history.add(Attempt.of(replays, one, mask)));
    // A superseded replay made no call, so the last call worth showing is the earlier one.
    LastCall kept = earlier != null && details.reason() == Reason.SUPERSEDED ? earlier.call : null;
    boolean answered = origin.confirmed() || origin.acted() != null;
    boolean stillUnknown =
        earlier != null
            && earlier.outcomeUnknown
            && (kept != null || !answered || details.attempts() == 0);
    boolean unverified = details.reason() == Reason.SKIPPED && CallKeys.hasUnknown(details.calls());
    return new Envelope(
        origin.id(),
        details.feed(),
        origin.queue(),
        details.bucket().toString(),
        details.reason().toString(),
        Text.cut(mask.apply(details.why()), SHORT_TEXT),
        kept != null ? kept : LastCall.of(details, mask),
        new FirstDelivery(
            origin.correlationId(),
            origin.firstMessageId(),
            origin.position(),
            origin.fingerprint()),
        details.key() == null && earlier != null ? earlier.key : details.key(),
        clock.now().toString(),
        replays,
        history,
        details.calls().isEmpty() ? origin.calls() : details.calls(),
        details.reason() == Reason.OUTCOME_UNKNOWN || stillUnknown || unverified,
        holds);
  }

  /**
   * For a message that Triage did not write, such as one that the broker dead-lettered. An altered
   * copy of a dead letter gets an id of its own, and keeps what guards against a repeated call.
   */
  public static Envelope ofForeign(InboundMessage message, String queue, Clock clock) {
    MessageProperties properties = MessageProperties.of(message);
    Envelope was = read(properties);
    String source = message.originalQueue();
    String cause = properties.text("dlqDeliveryFailureCause");
    String error = cause.isEmpty() ? "Not written by Triage" : Text.cut(cause, SHORT_TEXT);
    return new Envelope(
        idOf(queue, message.id()),
        was == null ? "" : was.feed,
        was != null ? was.source : source.equals(queue) ? "" : source,
        Bucket.PERMANENT.toString(),
        Reason.UNREADABLE.toString(),
        "Something other than Triage put this message on " + queue + ".",
        new LastCall("", null, "", "", 0, 0, error, "", "", ""),
        new FirstDelivery(
            Objects.requireNonNullElse(message.correlationId(), message.id()),
            was == null ? message.id() : was.first.messageId,
            was == null ? message.position() : was.first.position,
            was == null ? message.fingerprint() : was.first.fingerprint),
        was == null ? message.group() : was.key,
        clock.now().toString(),
        0,
        List.of(),
        was == null ? "" : was.calls,
        was != null && was.outcomeUnknown,
        null);
  }

  /** The envelope in these properties, if Triage wrote one there. */
  public static @Nullable Envelope read(MessageProperties properties) {
    return isIn(properties) ? in(properties) : null;
  }

  /** The same, with the text that came from a route or a partner passed through a mask. */
  public Envelope masked(UnaryOperator<String> mask) {
    return new Envelope(
        id,
        feed,
        source,
        bucket,
        reason,
        mask.apply(why),
        call.masked(mask),
        first,
        key,
        deadAt,
        replays,
        history.stream().map(attempt -> attempt.withError(mask.apply(attempt.error))).toList(),
        calls,
        outcomeUnknown,
        holds);
  }

  private static Envelope in(MessageProperties properties) {
    return new Envelope(
        properties.text("triageId"),
        properties.text("triageFeed"),
        properties.text("triageSource"),
        properties.text("triageBucket"),
        properties.text("triageReason"),
        properties.text("triageWhy"),
        new LastCall(
            properties.text("triagePartner"),
            properties.optional("triageTenant"),
            properties.text("triageDestination"),
            properties.text("triageStep"),
            properties.number("triageAttempts"),
            properties.number("triageStatus"),
            properties.text("triageError"),
            properties.text("triageRequest"),
            properties.text("triageReply"),
            properties.text("triageFirstAttemptAt")),
        new FirstDelivery(
            properties.text("triageCorrelationId"),
            properties.text("triageMessageId"),
            Text.cut(properties.text("triagePosition"), 64),
            properties.text("triageFingerprint")),
        properties.optional("triageKey"),
        properties.text("triageDeadAt"),
        properties.number("triageReplays"),
        attemptsIn(properties.text("triageHistory")),
        properties.text("triageCalls"),
        properties.flag("triageOutcomeUnknown"),
        properties.optional("triageHolds"));
  }

  public static boolean isIn(MessageProperties properties) {
    return ID.matcher(properties.text("triageId")).matches()
        && !properties.text("triageMessageId").isEmpty();
  }

  // A history that someone has spoilt is no reason to lose sight of the dead letter.
  private static List<Attempt> attemptsIn(String json) {
    try {
      List<Attempt> read = StoredJson.MAPPER.readValue(json, new TypeReference<List<Attempt>>() {});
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
    StoredJson.MAPPER
        .convertValue(this, new TypeReference<Map<String, Object>>() {})
        .forEach((part, value) -> properties.put(propertyName(part), value));
    properties.put("triageHistory", StoredJson.write(history));
    return properties;
  }

  static Stream<String> propertyNames() {
    return Stream.of(Envelope.class, LastCall.class, FirstDelivery.class)
        .flatMap(type -> Stream.of(type.getRecordComponents()))
        .filter(part -> !part.getType().isRecord())
        .map(part -> propertyName(part.getName()));
  }

  private static String propertyName(String part) {
    return "triage" + StringUtils.capitalize(part);
  }

  /** The properties of the message that replays this dead letter. */
  public Map<String, Object> replayProperties(boolean forced, boolean confirmed) {
    Map<String, Object> properties = properties();
    properties.remove("triageReason");
    properties.put("triageReplays", replays + 1);
    properties.put("triageForced", forced);
    properties.put("triageConfirmed", confirmed && outcomeUnknown);
    return properties;
  }

  /** The same, for a replay that goes on past the calls of unknown outcome. */
  public Map<String, Object> replayProperties(boolean forced, CallKeys.Acted acted) {
    Map<String, Object> properties = replayProperties(forced, false);
    if (outcomeUnknown) {
      properties.put("triageConfirmedActed", true);
    }
    if (acted.reply() != null) {
      properties.put("triageGivenReply", acted.reply());
    }
    return properties;
  }

  public Revision revision() {
    return new Revision(id, replays);
  }

  /** The present time if another tool has spoilt it. */
  public long deadAtMillis(Clock clock) {
    try {
      return Instant.parse(deadAt).toEpochMilli();
    } catch (DateTimeParseException | ArithmeticException e) {
      return clock.millis();
    }
  }
}
