package dev.triage.deadletter;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Finds the error codes in a reply. A code looks like an id, so only its label or its prefix tells
 * the two apart. In doubt it is taken for an id, which could give each dead letter its own group.
 */
final class ErrorCodes {
  private static final String THEN = "(?![\\p{L}_])\\\\?[\"']? ?[:=>#]? ?\\\\?[\"']?";
  private static final String VALUE = "-?\\w++(?:[-.]\\w++){0,8}+(?![:/@+]\\w)";

  private static final String LABELLED =
      "(?i:(?:error|err|fault|failure|status|result|response|reason|return|decline|exception)"
          + "[ _-]?(?:sub[_-]?)?code|sub[_-]?code|error[ _-]?(?:number|num|no)|errno|sql[ _-]?state"
          // Not a postal code or a product_code.
          + "|with code|(?<![\\p{L}\\p{N}] |[_/-])code)"
          + THEN;

  /** These labels can also begin a sentence, so the code must be all that follows. */
  private static final String ALONE =
      "(?i:error|status|reason)" + THEN + "(?=" + VALUE + "(?:\\\\?[\"'<,;:)}\\]]|\\.?$| \\())";

  private static final String NUMBERED = "(?i:error) (?=\\d)";

  private static final String PREFIXED =
      "(?=(?:ERR|ORA|PLS|SQL|AADSTS|PGRST)[-_]?\\d)"
          + "|(?<=^|[\\[(\"'>]|: )(?=E[-_]?\\d{3,6}(?:[:\\])]| \\p{L}|$))";

  private static final Pattern CODE =
      Pattern.compile(
          "(?<![\\p{L}\\p{N}])(?:%s)(%s)"
              .formatted(String.join("|", LABELLED, ALONE, NUMBERED, PREFIXED), VALUE));

  /** Eight digits make a date or an id, and so does a long run of hexadecimal. */
  private static final Pattern TOO_LONG =
      Pattern.compile("(?:\\D*+\\d){8}.*|[0-9a-fA-F-]{8,}|.{65,}");

  private static final Pattern HRESULT = Pattern.compile("0x\\p{XDigit}{1,8}");

  private ErrorCodes() {}

  /** In each match, group 1 is the code. */
  static List<MatchResult> in(String line) {
    List<MatchResult> codes = new ArrayList<>();
    boolean hasBare = false;
    for (MatchResult match : CODE.matcher(line).results().toList()) {
      String code = match.group(1);
      // After the first, a bare "code" is as likely part of a record that the reply repeats.
      boolean bare = match.group().regionMatches(true, 0, "code", 0, 4);
      if (!(bare && hasBare)
          && (HRESULT.matcher(code).matches() || !TOO_LONG.matcher(code).matches())) {
        codes.add(match);
      }
      hasBare |= bare;
    }
    return codes;
  }
}
