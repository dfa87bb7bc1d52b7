package dev.triage.sandbox;

import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.MessageProperties;
import dev.triage.messaging.InboundMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message on a dead-letter queue, with what {@code triage dlq show} says of it.
 *
 * @param reason such as {@code rejected}, {@code exhausted} or {@code outcome-unknown}
 * @param partner empty if no call failed
 * @param status 0 if there was no response
 * @param reply the body of the last response
 */
public record DeadLetter(
    String id,
    String feed,
    String queue,
    String reason,
    String why,
    String error,
    String partner,
    int attempts,
    int status,
    String reply,
    QueuedMessage message) {
  /** Null if the route itself put the message there. */
  static @Nullable DeadLetter of(InboundMessage message, String queue) {
    Envelope envelope = Envelope.read(MessageProperties.of(message));
    if (envelope == null) {
      return null;
    }
    Envelope.LastCall call = envelope.call();
    return new DeadLetter(
        envelope.id(),
        envelope.feed(),
        queue,
        envelope.reason(),
        envelope.why(),
        call.error(),
        call.partner(),
        call.attempts(),
        call.status(),
        call.reply(),
        QueuedMessage.of(message));
  }

  @Override
  public String toString() {
    return "Dead letter %s of %s, %s: %s".formatted(id, feed, reason, explanation());
  }

  /** Why it was given up, and the error if that says more. */
  public String explanation() {
    return error.isEmpty() || why.contains(error) ? why : why + " (" + error + ")";
  }
}
