package dev.triage.util;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.codec.digest.DigestUtils;

/** Cuts text to a size in bytes, and makes short names from text. */
public final class Text {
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
}
