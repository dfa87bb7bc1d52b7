package dev.triage.camel;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.util.CaseInsensitiveMap;
import org.jspecify.annotations.Nullable;

/**
 * Whose each header is. A route sees the sender's headers and its partners' beside its own, but
 * only its own go out. All parts of a message share this, because aggregation mixes their headers.
 */
public final class HeaderOrigins {
  /** One header of one reply. The value counts by identity, which copies of a message keep. */
  private record Replied(String name, Object value) {
    Replied {
      name = lower(name);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Replied that && value == that.value && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(value);
    }
  }

  private final Map<String, Object> senders;
  private final Set<String> setAsSent = new HashSet<>(0);

  /** Each reply header, with the header that it replaced. */
  private final Map<Replied, Optional<Object>> replied = new HashMap<>();

  HeaderOrigins(Map<String, Object> senders) {
    this.senders = new CaseInsensitiveMap(senders);
  }

  synchronized HeaderOrigins copy() {
    HeaderOrigins copy = new HeaderOrigins(senders);
    copy.setAsSent.addAll(setAsSent);
    copy.replied.putAll(replied);
    return copy;
  }

  public Map<String, Object> ofSender() {
    return senders;
  }

  /** The route has set a header, perhaps to the very value that it had. */
  synchronized void setByRoute(String name, @Nullable Object value) {
    if (value != null) {
      replied.remove(new Replied(name, value));
      if (value.equals(senders.get(name))) {
        setAsSent.add(lower(name));
      }
    }
  }

  public synchronized void setByReply(String name, Object value, @Nullable Object replaced) {
    replied.put(new Replied(name, value), Optional.ofNullable(beforeReplies(name, replaced)));
  }

  /** The value as the sender or the route left it; null if only a reply has set the header. */
  synchronized @Nullable Object beforeReplies(String name, @Nullable Object value) {
    if (value == null || replied.isEmpty()) {
      return value;
    }
    return replied.getOrDefault(new Replied(name, value), Optional.of(value)).orElse(null);
  }

  /** The value that the route gave the header, if it did. */
  public synchronized @Nullable Object ofRoute(String name, @Nullable Object value) {
    Object own = beforeReplies(name, value);
    boolean sendersOwn = own != null && own.equals(senders.get(name));
    return sendersOwn && (setAsSent.isEmpty() || !setAsSent.contains(lower(name))) ? null : own;
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
