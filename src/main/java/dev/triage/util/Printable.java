package dev.triage.util;

/**
 * Makes untrusted text fit to show an operator. Whatever could move a cursor, forge a line or
 * reverse the reading order is spelled out as an escape, in the form that JSON uses, so JSON stays
 * valid.
 */
public final class Printable {
  private Printable() {}

  /** The text on one line. */
  public static String line(String text) {
    return escape(text, false);
  }

  /** The text with its line breaks and tabs kept. */
  public static String block(String text) {
    return escape(text.replace("\r\n", "\n"), true);
  }

  private static String escape(String text, boolean keepLayout) {
    StringBuilder shown = new StringBuilder(text.length());
    for (int c : text.codePoints().toArray()) {
      if (isHarmless(c) || (keepLayout && (c == '\n' || c == '\t'))) {
        shown.appendCodePoint(c);
      } else if (c == '\n' || c == '\r' || c == '\t') {
        shown.append(c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
      } else {
        for (char unit : Character.toChars(c)) {
          shown.append(String.format("\\u%04x", (int) unit));
        }
      }
    }
    return shown.toString();
  }

  private static boolean isHarmless(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      // The two joiners are part of Persian spelling and of many emoji.
      case Character.FORMAT -> c == 0x200C || c == 0x200D;
      default -> true;
    };
  }
}
