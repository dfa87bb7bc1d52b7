package dev.triage.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.regex.Matcher.quoteReplacement;

import dev.triage.util.Substrings;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Takes credentials out of text that is about to be stored or shown. Thread-safe.
 *
 * <p>Mask before cutting text short: half a secret is not recognised.
 */
public final class Secrets {
  public static final String MASK = "***";

  /** Of those that have been replaced. A long run fetches any number of them. */
  private static final int TOKENS_KEPT = 256;

  private static final String WORDS =
      "passw(?:or)?d|passphrase|pwd|secret|token|credentials?|signature|authorization"
          + "|(?:api|access|private|secret|subscription|account|auth)[-_.]?key";
  private static final Pattern SENSITIVE =
      Pattern.compile("(?i)" + WORDS + "|cookie|jwt|bearer|session[-_.]?id|(?:^|[-_.])auth$");

  /** The escapes of the characters that may also stand in a URL as they are. */
  private static final Pattern RESERVED = Pattern.compile("%(2[146-9A-CF]|3[ABDF]|40)");

  /** The same few names come with every message, and the pattern is slow. */
  private static final Map<String, Boolean> JUDGED_NAMES = new ConcurrentHashMap<>();

  /** A pattern whose group 1 is a secret. It is slow, so a text is first searched for a part. */
  private record InUri(String part, Pattern pattern) {
    InUri(String part, String regex) {
      this(part, Pattern.compile(regex));
    }

    List<MatchResult> matchesIn(String text) {
      return text.contains(part) ? pattern.matcher(text).results().toList() : List.of();
    }
  }

  private static final List<InUri> IN_URIS =
      List.of(
          new InUri("@", "://([^\\s/?#\"'<>]{1,512})@"),
          new InUri(
              "=",
              "(?i)[?&;](?:[\\w.-]{0,40}(?:"
                  + WORDS
                  + ")|sig)=(RAW\\([^)\\n]{0,512}\\)|RAW\\{[^}\\n]{0,512}}|[^\\s&\"'<>]++)"),
          new InUri("hooks.slack.com/", "hooks\\.slack\\.com/\\w++/([\\w/]++)"));

  private final Set<String> configured = new HashSet<>();
  private final Map<String, String> latestTokens = new HashMap<>();
  private final Deque<String> replacedTokens = new ArrayDeque<>();
  private final Substrings longForms = new Substrings();

  /** These are masked only as whole words, or they would shred ordinary text. */
  private final List<String> shortForms = new CopyOnWriteArrayList<>();

  /** Whether a header or property of this name is likely to hold a credential. */
  public static boolean isSensitive(String headerOrPropertyName) {
    Boolean known = JUDGED_NAMES.get(headerOrPropertyName);
    if (known != null) {
      return known;
    }
    boolean sensitive = SENSITIVE.matcher(headerOrPropertyName).find();
    if (JUDGED_NAMES.size() < 1_000 && headerOrPropertyName.length() < 100) {
      JUDGED_NAMES.put(headerOrPropertyName, sensitive);
    }
    return sensitive;
  }

  /** Masks this value from now on, also after it has been replaced. */
  public synchronized void add(String secret) {
    if (!secret.isBlank() && configured.add(secret)) {
      formsOf(secret).forEach(this::addForm);
    }
  }

  /**
   * Masks a short-lived token, until its client has a newer one and many more have been replaced.
   */
  public synchronized void addToken(String client, String token) {
    formsOf(token).forEach(this::addForm);
    String replaced = latestTokens.put(client, token);
    if (replaced != null) {
      replacedTokens.add(replaced);
    }
    if (replacedTokens.size() > TOKENS_KEPT) {
      formsOf(replacedTokens.remove()).forEach(this::removeForm);
    }
  }

  private void addForm(String form) {
    if (form.length() < Substrings.SHORTEST) {
      shortForms.add(form);
    } else {
      longForms.add(form);
    }
  }

  private void removeForm(String form) {
    if (!shortForms.remove(form)) {
      longForms.remove(form);
    }
  }

  /** Adds the password and secret options of a URI, so that they are masked outside it too. */
  public void learnUri(String uri) {
    for (InUri pattern : IN_URIS) {
      for (MatchResult found : pattern.matchesIn(uri)) {
        String value = found.group(1);
        if (!found.group().startsWith("://")) {
          add(value.replaceFirst("^RAW[({](.*)[)}]$", "$1"));
        } else if (value.contains(":")) {
          add(value);
          add(value.substring(value.indexOf(':') + 1));
        }
      }
    }
  }

  public String mask(String text) {
    return mask(text, IN_URIS);
  }

  /** Leaves what merely looks like a credential, for text that is to be used again. */
  public String maskConfigured(String text) {
    return mask(text, List.of());
  }

  private String mask(String text, List<InUri> lookalikes) {
    // Marking first and replacing once keeps overlapping secrets from exposing each other's ends.
    BitSet hidden = longForms.in(text);
    for (String form : shortForms) {
      for (int at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) {
        int end = at + form.length();
        if (!isWordAt(text, at - 1) && !isWordAt(text, end)) {
          hidden.set(at, end);
        }
      }
    }
    for (InUri pattern : lookalikes) {
      for (MatchResult found : pattern.matchesIn(text)) {
        hidden.set(found.start(1), found.end(1));
      }
    }
    if (hidden.isEmpty()) {
      return text;
    }
    StringBuilder masked = new StringBuilder();
    int shown = 0;
    for (int at = hidden.nextSetBit(0); at >= 0; at = hidden.nextSetBit(shown)) {
      masked.append(text, shown, at).append(MASK);
      shown = hidden.nextClearBit(at);
    }
    return masked.append(text, shown, text.length()).toString();
  }

  private static boolean isWordAt(String text, int at) {
    return at >= 0 && at < text.length() && Character.isLetterOrDigit(text.charAt(at));
  }

  /** The ways in which a partner may echo a value: in a URL, JSON, HTML or a Basic header. */
  private static Stream<String> formsOf(String secret) {
    String form = URLEncoder.encode(secret, UTF_8);
    String value = form.replace("+", "%20").replace("*", "%2A").replace("%7E", "~");
    String json = secret.replace("\\", "\\\\").replace("\"", "\\\"");
    return Stream.of(
            secret,
            form,
            form.replace("+", "%20"),
            value,
            RESERVED
                .matcher(value)
                .replaceAll(it -> quoteReplacement(URLDecoder.decode(it.group(), UTF_8))),
            json,
            json.replace("/", "\\/"),
            json.replace("=", "\\u003d"),
            secret
                .replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;"),
            Base64.getEncoder().withoutPadding().encodeToString(secret.getBytes(UTF_8)))
        .distinct();
  }
}
