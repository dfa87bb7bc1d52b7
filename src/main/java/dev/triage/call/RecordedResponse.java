package dev.triage.call;

import dev.triage.config.Secrets;
import dev.triage.util.Json;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a successful call did to its message, in a form that can be done again from the ledger.
 *
 * @param keepsBody whether the call left the body alone
 */
public record RecordedResponse(
    Map<String, Object> headers, boolean keepsBody, @Nullable Object body) {
  private enum Form {
    KEPT,
    NONE,
    TEXT,
    BYTES,
    JSON,
    CUT_OFF,
    NOT_KEPT,
    /** JSON as {@link StoredValues} writes it. */
    TYPED
  }

  /** A stored format. */
  private record Stored(Map<String, Object> headers, Form form, String body) {}

  RecordedResponse withBody(Object other) {
    return new RecordedResponse(headers, false, other);
  }

  /** The same with a large reply moved from its file into memory. */
  public RecordedResponse loaded() {
    if (!(body instanceof LargeReply large)) {
      return this;
    }
    try {
      return withBody(large.read().get());
    } finally {
      large.delete().run();
    }
  }

  /** About how many bytes the body takes in memory. */
  int size() {
    return body instanceof byte[] bytes
        ? bytes.length
        : body instanceof String text ? text.length() : 0;
  }

  /** As the ledger keeps it: without cookies or configured credentials, and otherwise whole. */
  public String store(Secrets secrets) {
    Map<String, Object> plain = new LinkedHashMap<>();
    headers.forEach(
        (name, value) -> {
          if (!name.equalsIgnoreCase("Set-Cookie")) {
            plain.put(name, StoredValues.encode(value, secrets::maskConfigured));
          }
        });
    return Json.write(stored(plain, secrets));
  }

  private Stored stored(Map<String, Object> plain, Secrets secrets) {
    if (keepsBody || body == null) {
      return new Stored(plain, keepsBody ? Form.KEPT : Form.NONE, "");
    } else if (body == MissingReply.TOO_LONG) {
      return new Stored(plain, Form.CUT_OFF, "");
    } else if (body instanceof String text) {
      return new Stored(plain, Form.TEXT, secrets.maskConfigured(text));
    } else if (body instanceof byte[] bytes) {
      // ISO-8859-1 maps every byte to one character and back, so masking harms no binary reply.
      String masked = secrets.maskConfigured(new String(bytes, StandardCharsets.ISO_8859_1));
      byte[] kept = masked.getBytes(StandardCharsets.ISO_8859_1);
      return new Stored(plain, Form.BYTES, Base64.getEncoder().encodeToString(kept));
    } else if (!StoredValues.keepsType(body)) {
      return new Stored(plain, Form.NOT_KEPT, "");
    }
    Object typed = Objects.requireNonNull(StoredValues.encode(body, secrets::maskConfigured));
    return new Stored(plain, Form.TYPED, Json.write(typed));
  }

  public static RecordedResponse load(String json) {
    Stored stored = Json.read(json, Stored.class);
    Object body =
        switch (stored.form()) {
          case KEPT, NONE -> null;
          case TEXT -> stored.body();
          case BYTES -> Base64.getDecoder().decode(stored.body());
          case JSON -> Json.read(stored.body(), Object.class);
          case CUT_OFF -> MissingReply.TOO_LONG;
          case NOT_KEPT -> MissingReply.NOT_KEPT;
          case TYPED -> StoredValues.decode(Json.read(stored.body(), Object.class));
        };
    Map<String, Object> headers = new LinkedHashMap<>();
    stored.headers().forEach((name, value) -> headers.put(name, StoredValues.decode(value)));
    return new RecordedResponse(headers, stored.form() == Form.KEPT, body);
  }
}
