package dev.triage.messaging.client;

import dev.triage.messaging.Body;
import dev.triage.util.Json;
import dev.triage.util.Text;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Makes a body, or the start of one, fit to show. */
public final class Previews {
  /** A map of more bytes than this is shown as they are stored. */
  public static final int LARGEST_MAP = 1 << 20;

  private Previews() {}

  public static Body ofMap(Map<String, Object> map, long size, int limit) {
    TreeMap<String, Object> entries = new TreeMap<>(map);
    entries.values().removeIf(Objects::isNull);
    String json = Json.write(entries);
    String shown = Text.cut(json, Math.min(limit, 8 * LARGEST_MAP));
    return new Body("map", size, false, shown, shown.equals(json));
  }

  /** Only the type {@code bytes} is shown as text, and only if it is UTF-8. */
  public static Body ofBytes(String type, long size, byte[] start, boolean whole) {
    String text = type.equals("bytes") ? asText(start, whole) : null;
    return text == null
        ? binary(type, size, start, whole)
        : new Body(type, size, false, text, whole);
  }

  public static Body binary(String type, long size, byte[] bytes, boolean whole) {
    return new Body(type, size, true, Base64.getEncoder().encodeToString(bytes), whole);
  }

  private static @Nullable String asText(byte[] bytes, boolean whole) {
    int end = bytes.length;
    // A cut may have fallen inside a character.
    while (!whole && end > Math.max(0, bytes.length - 4) && bytes[end - 1] < 0) {
      if ((bytes[--end] & 0x40) != 0) {
        break;
      }
    }
    String text = Text.utf8(Arrays.copyOf(bytes, end));
    return text == null || text.indexOf('\0') >= 0 ? null : text;
  }
}
