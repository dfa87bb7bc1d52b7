package dev.triage.deadletter;

import dev.triage.policy.Reason;
import dev.triage.util.Text;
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
    String text;
    if (letter.reason().equals(Reason.SUPERSEDED.toString())) {
      text = letter.why();
    } else if (!letter.call().reply().isBlank()) {
      text = letter.call().reply();
    } else {
      text = letter.call().error().isBlank() ? letter.why() : letter.call().error();
    }
    return Text.oneLine(Text.cut(text, READ));
  }

  /** The same, with what differs from one dead letter to the next masked. */
  public static String pattern(Envelope letter) {
    return mask(words(letter));
  }

  static String mask(String words) {
    String masked =
        WORD.matcher(words).replaceAll(word -> VARIES.matcher(word.group()).find() ? "#" : "$0");
    return Text.cut(LIST.matcher(masked.replace("-#", "#")).replaceAll("#"), KEPT);
  }
}
