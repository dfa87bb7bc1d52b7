package dev.triage.messaging;

import java.util.function.UnaryOperator;

/**
 * A message's body, fit to show. It is stored as JSON.
 *
 * @param type text, bytes, map, object, stream or empty
 * @param size in bytes, as the broker stores it
 * @param binary whether {@code text} is Base64
 * @param whole false if {@code text} is only the start
 */
public record Body(String type, long size, boolean binary, String text, boolean whole) {
  /** No more than this is read of any body. It also stops a compressed one that has no end. */
  public static final int LARGEST = 64 << 20;

  public Body masked(UnaryOperator<String> mask) {
    if (binary) {
      return this;
    }
    // Half a secret is not recognised, so the word that was cut goes too.
    String masked = mask.apply(text);
    int end = masked.length();
    while (!whole && end > Math.max(0, masked.length() - 512) && masked.charAt(end - 1) > '"') {
      end--;
    }
    return new Body(type, size, false, masked.substring(0, end), whole);
  }
}
