package dev.triage.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.console.Sessions.Session;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.binary.Base64;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/**
 * Who may use the API: whoever has the token, or a session that was got with it or with a one-time
 * code. A session is its end time and a random id, signed with the token, so that a new token ends
 * it and a made-up one costs no look at the ledger.
 *
 * <p>There are no cookies. A browser sends those to every port of localhost, and with requests that
 * other sites cause. A session is kept in the page's own storage and sent as a header, which a page
 * of another origin can do neither of, even after pointing its host name at this address.
 */
public final class Access {
  static final Duration CODE_LIFETIME = Duration.ofMinutes(15);
  static final Duration SESSION_LIFETIME = Duration.ofHours(12);

  private static final int SHORTEST_TOKEN = 16;
  private static final Pattern SESSION = Pattern.compile("([0-9]{1,18})\\.([\\w-]+)\\.[\\w-]+");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final String token;
  private final Sessions sessions;
  private final Clock clock;
  private final Map<String, Long> codes = new ConcurrentHashMap<>();

  Access(String token, Sessions sessions, Clock clock) {
    this.sessions = sessions;
    this.token = token;
    this.clock = clock;
  }

  /** The given token, else the data folder's, else a new one. It ends up in the folder. */
  static String keepToken(Path data, @Nullable String given) throws IOException {
    String token = chooseToken(data, given);
    writePrivately(data.resolve("token"), token);
    return token;
  }

  /** Writes nothing. A token that is not valid is an IllegalArgumentException. */
  public static String chooseToken(Path data, @Nullable String given) throws IOException {
    if (given != null && !given.isBlank()) {
      return checked(
          given.strip(),
          "TRIAGE_TOKEN",
          "Set it to a random value, such as the output of `openssl rand -hex 32`.");
    }
    Path file = data.resolve("token");
    String kept = Files.exists(file) ? Files.readString(file).strip() : "";
    return kept.isEmpty()
        ? random(32)
        : checked(kept, "The token in " + file, "Delete that file, and Triage makes a new one.");
  }

  private static String checked(String token, String name, String fix) {
    if (!token.matches("[!-~]+")) {
      throw new IllegalArgumentException(name + " may hold only visible ASCII characters. " + fix);
    } else if (token.length() < SHORTEST_TOKEN) {
      throw new IllegalArgumentException(
          "%s is short enough to guess: it needs at least %d characters. %s"
              .formatted(name, SHORTEST_TOKEN, fix));
    }
    return token;
  }

  /** A temporary file is its owner's alone from its first moment, and the move is atomic. */
  static void writePrivately(Path file, String line) throws IOException {
    Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".draft", null);
    Files.writeString(draft, line + "\n");
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  boolean admits(String bearer) {
    if (isToken(bearer)) {
      return true;
    }
    Session session = sessionIn(bearer);
    return session != null && sessions.isOpen(session);
  }

  /** False if the ledger is unavailable, so that for now only this instance knows of it. */
  boolean signOut(String bearer) {
    Session session = sessionIn(bearer);
    if (session == null) {
      throw new IllegalArgumentException(
          "Only a session can be signed out. The token lasts until you set another.");
    }
    return sessions.end(session);
  }

  private @Nullable Session sessionIn(String bearer) {
    Matcher parts = SESSION.matcher(bearer);
    if (!parts.matches()) {
      return null;
    }
    Session session = new Session(parts.group(2), Long.parseLong(parts.group(1)));
    return same(bearer, signed(session)) ? session : null;
  }

  boolean isToken(String bearer) {
    return same(bearer, token);
  }

  String newCode() {
    codes.values().removeIf(until -> until <= clock.millis());
    String code = random(16);
    codes.put(code, clock.millis() + CODE_LIFETIME.toMillis());
    return code;
  }

  /** A session in exchange for the token or an unused code, or null. */
  @Nullable String signIn(String secret) {
    Long until = codes.remove(secret);
    if (!isToken(secret) && (until == null || until <= clock.millis())) {
      return null;
    }
    Session session = new Session(random(16), clock.millis() + SESSION_LIFETIME.toMillis());
    sessions.open(session);
    return signed(session);
  }

  private String signed(Session session) {
    String claim = session.expiresAt() + "." + session.id();
    byte[] signature = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, token).hmac("session " + claim);
    return claim + "." + Base64.encodeBase64URLSafeString(signature);
  }

  private static boolean same(String given, String expected) {
    return MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
  }

  private static String random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return Base64.encodeBase64URLSafeString(bytes);
  }
}
