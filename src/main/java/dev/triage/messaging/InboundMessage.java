package dev.triage.messaging;

import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message as the broker handed it over. Reading never changes it, so a dead letter can be made of
 * it as it came. Only {@link #body} fails for a message that cannot be decoded. Thread-safe.
 */
public interface InboundMessage {
  /** A route gets no larger message. */
  long SIZE_LIMIT = 32L << 20;

  /** The property in which a copy keeps, in Base64, properties that could not be decoded. */
  String UNDECODED = "triageUnreadProperties";

  /** The JMSMessageID. */
  String id();

  @Nullable String correlationId();

  /** The JMSXGroupID. */
  @Nullable String group();

  /** The JMSReplyTo, in the broker's own type. */
  @Nullable Object replyTo();

  /** When the broker took the message, by its clock, in milliseconds since 1970; 0 if unknown. */
  long receivedAt();

  /** The broker's count of the messages that it has taken. It may start again with the broker. */
  long sequence();

  /**
   * The message's place on its queue, as text that sorts. It is stored. One part of it, of 14
   * digits, is the time at which the message came.
   */
  default String position() {
    return padded(receivedAt(), 14) + "-" + padded(sequence(), 19);
  }

  boolean redelivered();

  /**
   * How often the broker has sent it, this time included, if the broker gives up on a message after
   * some number of deliveries; otherwise 0. A copy counts from the beginning.
   */
  default int deliveries() {
    return 0;
  }

  /** In milliseconds since 1970; 0 if it never expires. */
  long expiresAt();

  /** The bytes that it takes once read, counted no further than just past {@link #SIZE_LIMIT}. */
  long size();

  /** What the sender and Triage set. Empty if they cannot be decoded. */
  Map<String, Object> properties();

  /** The JMS headers that are set, under names such as JMSType. */
  Map<String, Object> headers();

  /**
   * A new String, byte array or Map; or null if there is no body. Any other kind of body is an
   * UnprocessableMessageException.
   *
   * @throws IOException or any RuntimeException, if the body or the properties cannot be decoded
   */
  @Nullable Object body() throws IOException;

  /** A hash of the body, whether or not that is compressed. It is stored. */
  String fingerprint();

  /** Up to about {@code limit} bytes of a body of any kind. No object is ever deserialised. */
  Body preview(int limit);

  /** The queue that the broker moved this message from, or empty. */
  String originalQueue();

  /** A copy without some properties and then with others. The body is shared and never decoded. */
  InboundMessage withProperties(Set<String> removed, Map<String, Object> added);

  /** A copy with a String or a byte array as its body. */
  InboundMessage withBody(Object body);

  // An ordered feed asks for each message's position, and String.format is slow.
  private static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }
}
