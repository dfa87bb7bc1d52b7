package dev.triage.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.regex.Matcher.quoteReplacement;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes credentials out of text that is about to be stored or shown. Thread-safe.
 *
 * <p>Mask before cutting text short: half a secret is not recognised.
 */
public final class Secrets {
  public static final String MASK = "***";

  /** Fetched tokens expire, and a long run fetches any number of them. */
  private static final int TOKENS_KEPT = 256;

  /** A shorter secret is masked only as a whole word, or it would shred ordinary text. */
  private static final int SHORT = 6;

  private static final String WORDS =
      "passw(?:or)?d|passphrase|pwd|secret|token|credentials?|signature|authorization"
          + "|(?:api|access|private|secret|subscription|account|auth)[-_.]?key";
  private static final Pattern SENSITIVE =
      Pattern.compile("(?i)" + WORDS + "|cookie|jwt|bearer|session[-_.]?id|(?:^|[-_.])auth$");

  /** The escapes of the characters that may also stand in a URL as they are. */
  private static final Pattern RESERVED = Pattern.compile("%(2[146-9A-CF]|3[ABDF]|40)");

  /** The same few names come with every message, and the pattern is slow. */
  private static final Map<String, Boolean> JUDGED_NAMES = new ConcurrentHashMap<>();

  /** In each, group 1 is the secret. */
  private static final List<Pattern> IN_URIS =
      List.of(
          Pattern.compile("://([^\\s/?#\"'<>]{1,512})@"),
          Pattern.compile(
              "(?i)[?&;](?:[\\w.-]{0,40}(?:"
                  + WORDS
                  + ")|sig)=(RAW\\([^)\\n]{0,512}\\)|RAW\\{[^}\\n]{0,512}}|[^\\s&\"'<>]++)"),
          Pattern.compile("hooks\\.slack\\.com/\\w++/([\\w/]++)"));

  private final Set<String> configured = new HashSet<>();
  private final Deque<String> tokens = new ArrayDeque<>();
  private volatile List<String> forms = List.of();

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
      publish();
    }
  }

  /** Masks a short-lived token, until many newer ones have been added. */
  public synchronized void addToken(String token) {
    if (!token.isBlank() && !tokens.contains(token)) {
      tokens.add(token);
      if (tokens.size() > TOKENS_KEPT) {
        tokens.remove();
      }
      publish();
    }
  }

  /** Adds the password and secret options of a URI, so that they are masked outside it too. */
  public void learnUri(String uri) {
    for (Pattern pattern : IN_URIS) {
      for (Matcher found = pattern.matcher(uri); found.find(); ) {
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

  private String mask(String text, List<Pattern> lookalikes) {
    // Marking first and replacing once keeps overlapping secrets from exposing each other's ends.
    BitSet hidden = new BitSet();
    for (String form : forms) {
      for (int at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) {
        int end = at + form.length();
        if (form.length() >= SHORT || !(isWordAt(text, at - 1) || isWordAt(text, end))) {
          hidden.set(at, end);
        }
      }
    }
    for (Pattern pattern : lookalikes) {
      for (Matcher found = pattern.matcher(text); found.find(); ) {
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

  private void publish() {
    Set<String> all = new HashSet<>();
    configured.forEach(secret -> all.addAll(formsOf(secret)));
    tokens.forEach(token -> all.addAll(formsOf(token)));
    forms = List.copyOf(all);
  }

  /** The ways in which a partner may echo a value: in a URL, JSON, HTML or a Basic header. */
  private static List<String> formsOf(String secret) {
    String form = URLEncoder.encode(secret, UTF_8);
    String value = form.replace("+", "%20").replace("*", "%2A").replace("%7E", "~");
    String json = secret.replace("\\", "\\\\").replace("\"", "\\\"");
    return List.of(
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
        Base64.getEncoder().withoutPadding().encodeToString(secret.getBytes(UTF_8)));
  }
}
