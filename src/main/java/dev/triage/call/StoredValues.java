package dev.triage.call;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.LinkedCaseInsensitiveMap;

/**
 * Turns what an endpoint returned, such as rows of a database, into JSON values and back with its
 * types. A value that JSON has no type for becomes {@code {"TYPE": content}}. A stored format.
 */
final class StoredValues {
  private static final String MAP = "map";
  private static final String ROW = "row";
  private static final String BYTES = "bytes";

  private static final Map<String, Function<String, Object>> PARSERS =
      Map.ofEntries(
          Map.entry("java.lang.Short", Short::valueOf),
          Map.entry("java.lang.Long", Long::valueOf),
          Map.entry("java.lang.Float", Float::valueOf),
          Map.entry("java.lang.Double", Double::valueOf),
          Map.entry("java.math.BigInteger", BigInteger::new),
          Map.entry("java.math.BigDecimal", BigDecimal::new),
          Map.entry("java.util.UUID", UUID::fromString),
          Map.entry("java.sql.Date", java.sql.Date::valueOf),
          Map.entry("java.sql.Time", Time::valueOf),
          Map.entry("java.sql.Timestamp", Timestamp::valueOf),
          Map.entry("java.time.Instant", Instant::parse),
          Map.entry("java.time.LocalDate", LocalDate::parse),
          Map.entry("java.time.LocalDateTime", LocalDateTime::parse),
          Map.entry("java.time.OffsetDateTime", OffsetDateTime::parse),
          Map.entry(BYTES, text -> Base64.getDecoder().decode(text)));

  private StoredValues() {}

  /** Whether it comes back as what it was, and not as its text. */
  static boolean keepsType(Object value) {
    return isPlain(value)
        || value instanceof Map
        || value instanceof Collection
        || PARSERS.containsKey(value.getClass().getName());
  }

  private static boolean isPlain(Object value) {
    return value instanceof Integer || value instanceof Boolean;
  }

  static @Nullable Object encode(@Nullable Object value, UnaryOperator<String> mask) {
    if (value == null || isPlain(value)) {
      return value;
    } else if (value instanceof Collection<?> items) {
      return items.stream().map(item -> encode(item, mask)).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<String, @Nullable Object> encoded = new LinkedHashMap<>();
      entries.forEach((name, item) -> encoded.put(String.valueOf(name), encode(item, mask)));
      return Map.of(value instanceof LinkedCaseInsensitiveMap ? ROW : MAP, encoded);
    } else if (value instanceof byte[] bytes) {
      return Map.of(BYTES, Base64.getEncoder().encodeToString(bytes));
    }
    String type = value.getClass().getName();
    return PARSERS.containsKey(type)
        ? Map.of(type, value.toString())
        : mask.apply(value.toString());
  }

  static @Nullable Object decode(@Nullable Object encoded) {
    if (encoded instanceof List<?> items) {
      List<@Nullable Object> decoded = new ArrayList<>();
      items.forEach(item -> decoded.add(decode(item)));
      return decoded;
    }
    if (!(encoded instanceof Map<?, ?> typed)) {
      return encoded;
    }
    Map.Entry<?, ?> only = typed.entrySet().iterator().next();
    if (only.getValue() instanceof Map<?, ?> entries) {
      Map<String, @Nullable Object> decoded =
          only.getKey().equals(ROW) ? new LinkedCaseInsensitiveMap<>() : new LinkedHashMap<>();
      entries.forEach((name, item) -> decoded.put((String) name, decode(item)));
      return decoded;
    }
    return Objects.requireNonNull(PARSERS.get(only.getKey())).apply((String) only.getValue());
  }
}
