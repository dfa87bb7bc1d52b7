package dev.triage.config;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One of a partner's tenants. Senders choose both parts, so only a {@link #isValid valid} tenant
 * may name a gate or a file.
 *
 * @param host with its port; null unless the partner's url is a pattern
 * @param value what the partner's {@code tenant} expression gave; null if it has none
 */
public record Tenant(@Nullable String host, @Nullable String value) {
  /** Stands for {@link #id} in the path of a secret file, a user and a client id. */
  public static final String PLACEHOLDER = "{tenant}";

  public static final String VALUE_RULE =
      "up to 128 ASCII letters, digits and . _ - + @, starting with a letter or a digit";

  private static final Pattern VALUE = Pattern.compile("[A-Za-z0-9][\\w.@+-]{0,127}");
  private static final Pattern HOST =
      Pattern.compile("([a-z0-9_][a-z0-9_.-]{0,253}|\\[[0-9a-f:.]{2,45}])(:\\d{1,5})?");

  static boolean isHost(String host) {
    return HOST.matcher(host).matches();
  }

  public boolean isValid() {
    return (host == null || isHost(host)) && (value == null || VALUE.matcher(value).matches());
  }

  /** What picks its secrets: the value, or else the host. */
  public String id() {
    return value != null ? value : String.valueOf(host);
  }

  /** The text with this tenant in the place of each placeholder. */
  public String fill(String text) {
    if (!isValid()) {
      throw new IllegalArgumentException("This tenant may not name a secret");
    }
    return text.replace(PLACEHOLDER, id());
  }

  /** Tells it from the partner's other tenants. It is stored, in the names of gates and pauses. */
  @Override
  public String toString() {
    return host != null && value != null ? host + "/" + value : id();
  }
}
