package dev.triage.deadletter;

import dev.triage.messaging.InboundMessage;
import dev.triage.model.CallKeys;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * What a received message is: a first delivery, or a replay of a dead letter. Cheap to make, and
 * never fails, even for a message that cannot be read.
 */
public final class Origin {
  private static final Pattern TIME_IN_POSITION = Pattern.compile("\\b\\d{14}\\b");

  private final InboundMessage message;
  private final String queue;
  private final MessageProperties properties;
  private final @Nullable Envelope earlier;

  // Computed on demand. Threads that race compute the same value.
  private @Nullable String id;
  private @Nullable String fingerprint;

  private Origin(InboundMessage message, String queue) {
    this.message = message;
    this.queue = queue;
    this.properties = MessageProperties.of(message);
    this.earlier =
        queue.equals(properties.optional("triageSource")) ? Envelope.read(properties) : null;
  }

  public static Origin of(InboundMessage message, String queue) {
    return new Origin(message, queue);
  }

  /** Whether a property is Triage's, and so is not for a route or a partner to see. */
  public static boolean isOwnProperty(String name) {
    return MessageProperties.OWN.contains(name) || name.equals(InboundMessage.UNDECODED);
  }

  public InboundMessage message() {
    return message;
  }

  public String queue() {
    return queue;
  }

  /** This delivery's JMSMessageID. */
  public String messageId() {
    return message.id();
  }

  /** The {@code triageId}: the same through restarts and replays. */
  public String id() {
    String known = id;
    if (known == null) {
      known = earlier == null ? Envelope.idOf(queue, messageId()) : earlier.id();
      id = known;
    }
    return known;
  }

  public boolean isReplay() {
    return earlier != null;
  }

  public int replays() {
    return earlier == null ? 0 : earlier.replays() + (movedByHand() ? 1 : 0);
  }

  /** Where the message first stood on its queue, as text that sorts. */
  public String position() {
    return earlier == null ? message.position() : earlier.first().position();
  }

  /** When the broker first took the message, in milliseconds since 1970; 0 if that is not known. */
  public long firstReceivedAt() {
    Matcher time = TIME_IN_POSITION.matcher(position());
    return time.find() ? Long.parseLong(time.group()) : 0;
  }

  public String correlationId() {
    String given = message.correlationId();
    return given == null || given.isEmpty() ? firstMessageId() : given;
  }

  /** For a message whose sender gave none. It is the same through restarts and replays. */
  public String ownTraceparent() {
    String hash = DigestUtils.sha256Hex(id());
    return "00-" + hash.substring(0, 32) + "-" + hash.substring(32, 48) + "-01";
  }

  /** What the idempotency keys of this message's calls derive from. */
  public String baseKey() {
    String given = properties.header("Idempotency-Key");
    return given.isBlank() ? firstMessageId() : given;
  }

  /** Whether the sender set an Idempotency-Key, which a copy of the message would share. */
  public boolean hasKeyOfSender() {
    return !baseKey().equals(firstMessageId());
  }

  /**
   * An operator asked for this one replay even if a newer message of its key has been delivered.
   */
  public boolean forced() {
    return isReplay() && !movedByHand() && properties.flag("triageForced");
  }

  /** An operator confirmed that this one replay may repeat a call of unknown outcome. */
  public boolean confirmed() {
    return isReplay() && !movedByHand() && properties.flag("triageConfirmed");
  }

  /** Null unless an operator confirmed for this one replay that the partner did act. */
  public CallKeys.@Nullable Acted acted() {
    return isReplay() && !movedByHand() && properties.flag("triageConfirmedActed")
        ? new CallKeys.Acted(properties.optional("triageGivenReply"))
        : null;
  }

  /** Null unless this replay brings the reply that an earlier "it did act" went without. */
  public @Nullable String lateReply() {
    return isReplay() && !movedByHand() && acted() == null
        ? properties.optional("triageGivenReply")
        : null;
  }

  /** The idempotency keys of the message's calls, and how each call stood before a replay. */
  public CallKeys callKeys() {
    var source = new CallKeys.Source(queue, id(), baseKey(), forced(), confirmed(), acted());
    return new CallKeys(source, calls());
  }

  /** What the feed gave as {@link DeadLetterDetails#calls} when it last gave up. Empty at first. */
  public String calls() {
    return earlier == null ? "" : earlier.calls();
  }

  /** A hash of the body as it was first sent, before any edit. */
  public String fingerprint() {
    String known = fingerprint;
    if (known == null) {
      known = earlier == null ? message.fingerprint() : earlier.first().fingerprint();
      fingerprint = known;
    }
    return known;
  }

  String firstMessageId() {
    return earlier == null ? messageId() : earlier.first().messageId();
  }

  /** The envelope of the dead letter, which a replay carries. */
  @Nullable Envelope earlier() {
    return earlier;
  }

  /** Another tool moved it back: a replay of Triage's own takes the reason off. */
  boolean movedByHand() {
    return earlier != null && !earlier.reason().isEmpty();
  }
}
