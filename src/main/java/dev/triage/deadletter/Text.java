package dev.triage.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.codec.digest.DigestUtils;

/** Cutting, hashing and JSON. */
public final class Text {
  public static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);

  // Crockford's alphabet: no letter that could be read as a digit.
  private static final String ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

  private Text() {}

  /** At most so many bytes of UTF-8, cut between characters and ending in an ellipsis if cut. */
  public static String cut(String text, int bytes) {
    if (text.length() <= bytes / 3 || fitting(text, bytes) == text.length()) {
      return text;
    }
    return text.substring(0, fitting(text, bytes - 3)) + "…";
  }

  private static int fitting(String text, int bytes) {
    CharBuffer chars = CharBuffer.wrap(text);
    UTF_8
        .newEncoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .encode(chars, ByteBuffer.allocate(bytes), true);
    return chars.position();
  }

  /** A name of up to 32 characters for these parts, with five bits of their hash in each. */
  public static String name(int length, String... parts) {
    byte[] hash = DigestUtils.sha256(String.join("\0", parts));
    StringBuilder name = new StringBuilder(length);
    for (int i = 0; i < length; i++) {
      name.append(ALPHABET.charAt(hash[i] & 31));
    }
    return name.toString();
  }

  public static String json(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  public static <T> T parse(String json, Class<T> type) {
    try {
      return JSON.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("The ledger holds a dead letter that cannot be read", e);
    }
  }
}
