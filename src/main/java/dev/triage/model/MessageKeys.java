package dev.triage.model;

import org.jspecify.annotations.Nullable;

/**
 * A message's place in the order.
 *
 * @param line messages of one line are delivered one at a time; null if the message is unordered
 * @param entity what the message is about; null if it names nothing
 * @param unreadable why its keys cannot be read
 */
public record MessageKeys(
    @Nullable String line, @Nullable String entity, @Nullable String unreadable) {
  public static final MessageKeys NONE = new MessageKeys(null, null, null);

  /** The one line of a strict feed. It is stored. */
  public static final String WHOLE_QUEUE = "(the whole queue)";

  /** A key as people see it. {@link #WHOLE_QUEUE} is none. */
  public static @Nullable String shown(@Nullable String key) {
    return shown(key, null);
  }

  /** A strict feed with no {@code key} orders by none, but its messages may still have a group. */
  public static @Nullable String shown(@Nullable String key, @Nullable String group) {
    return WHOLE_QUEUE.equals(key) ? group : key;
  }

  /** The key by which its dead letters are ordered; null if it is unordered. */
  public @Nullable String orderKey() {
    return line == null ? null : entity;
  }
}
