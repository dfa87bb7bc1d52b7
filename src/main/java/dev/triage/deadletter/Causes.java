package dev.triage.deadletter;

import dev.triage.policy.Reason;
import dev.triage.util.Text;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Groups dead letters by cause. The id of a group is stored, and it hashes the error text. */
public final class Causes {
  private static final int READ = 1000;
  private static final int KEPT = 240;

  /** An address, or a word with a digit in it together with what is joined to it: an id, a date. */
  private static final Pattern WORD =
      Pattern.compile("[\\p{L}\\p{N}_]++(?:[-.:/+@][\\p{L}\\p{N}_]++)*+");

  private static final Pattern VARIES = Pattern.compile("[\\p{N}@]|^[0-9a-fA-F-]{8,}$");
  private static final Pattern LIST = Pattern.compile("#(?:[\"']?, ?[\"']?#)++");

  private Causes() {}

  static String idOf(Envelope letter) {
    return Text.name(
        8,
        letter.feed(),
        letter.call().partner(),
        letter.reason(),
        String.valueOf(letter.call().status()),
        pattern(letter));
  }

  /** The words that best say what went wrong. */
  public static String words(Envelope letter) {
    return Text.oneLine(Text.cut(textOf(letter), READ));
  }

  private static String textOf(Envelope letter) {
    String text;
    if (letter.reason().equals(Reason.SUPERSEDED.toString())) {
      text = letter.why();
    } else if (!letter.call().reply().isBlank() && !letter.call().partner().isEmpty()) {
      text = letter.call().reply();
    } else {
      text = letter.call().error().isBlank() ? letter.why() : letter.call().error();
    }
    return text;
  }

  /** The {@link #words}, with what differs from one dead letter to the next masked. */
  public static String pattern(Envelope letter) {
    return pattern(textOf(letter));
  }

  /** An error code is never masked, and is added at the end if it stands in what is cut off. */
  static String pattern(String text) {
    String words = Text.oneLine(Text.cut(text, READ));
    StringBuilder masked = new StringBuilder();
    int from = 0;
    for (MatchResult code : ErrorCodes.in(words)) {
      masked.append(mask(words.substring(from, code.start(1)))).append(code.group(1));
      from = code.end(1);
    }
    String start = Text.cut(masked + mask(words.substring(from)), KEPT);
    return ErrorCodes.in(Text.oneLine(text)).stream()
        .map(code -> code.group(1))
        .filter(code -> !start.contains(code))
        .findFirst()
        .map(code -> start + " (code " + code + ")")
        .orElse(start);
  }

  private static String mask(String words) {
    String masked =
        WORD.matcher(words).replaceAll(word -> VARIES.matcher(word.group()).find() ? "#" : "$0");
    return LIST.matcher(masked.replace("-#", "#")).replaceAll("#");
  }
}
