package dev.triage.console.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.console.access.Sessions.Session;
import dev.triage.ledger.sql.TokenStore;
import dev.triage.util.Clock;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.binary.Base64;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.jspecify.annotations.Nullable;

/**
 * Who may use the API: whoever has the instance token or a named one, or a session that was got
 * with either or with a one-time code. A session is its end time, a random id and the hash of its
 * named token, if any. It is signed with the instance token, so that a new one ends it and a
 * made-up session costs no look at the ledger.
 *
 * <p>There are no cookies. A browser sends those to every port of localhost, and with requests that
 * other sites cause. A session is kept in the page's own storage and sent as a header, which a page
 * of another origin can do neither of, even after pointing its host name at this address.
 */
public final class Access {
  public static final Duration CODE_LIFETIME = Duration.ofMinutes(15);
  static final Duration SESSION_LIFETIME = Duration.ofHours(12);

  private static final Pattern SESSION =
      Pattern.compile("([0-9]{1,18})\\.([\\w-]+)(?:\\.([0-9a-f]{64}))?\\.[\\w-]+");
  private static final SecureRandom RANDOM = new SecureRandom();

  /** Stands where the hash of a named token would. */
  private static final String INSTANCE = "";

  /** {@code holder} is the hash of the named token that it came from, or {@link #INSTANCE}. */
  private record Code(String holder, long expiresAt) {}

  private record Held(Session session, String holder) {}

  private final String token;
  private final NamedTokens tokens;
  private final Sessions sessions;
  private final Clock clock;
  private final Map<String, Code> codes = new ConcurrentHashMap<>();

  public Access(String token, NamedTokens tokens, Sessions sessions, Clock clock) {
    this.token = token;
    this.tokens = tokens;
    this.sessions = sessions;
    this.clock = clock;
  }

  /** Null unless the bearer is a valid token or session. */
  public @Nullable Caller identify(String bearer) {
    Held held = sessionIn(bearer);
    if (held != null) {
      return sessions.isOpen(held.session()) ? callerOf(held.holder()) : null;
    }
    return callerOf(holderOf(bearer));
  }

  public boolean isInstanceToken(String bearer) {
    return same(bearer, token);
  }

  private @Nullable String holderOf(String secret) {
    return isInstanceToken(secret) ? INSTANCE : NamedTokens.hashOf(secret);
  }

  private @Nullable Caller callerOf(@Nullable String holder) {
    if (INSTANCE.equals(holder)) {
      return new Caller(Role.OPERATOR, "", "");
    }
    TokenStore.Token named = holder == null ? null : tokens.withHash(holder);
    return named == null ? null : new Caller(Role.named(named.role()), named.name(), "");
  }

  /** A code that signs in as this token would. Null for a session, which would then never end. */
  public @Nullable String newCode(String bearer) {
    String holder = holderOf(bearer);
    if (holder == null) {
      return null;
    }
    codes.values().removeIf(code -> code.expiresAt() <= clock.millis());
    String code = random(16);
    codes.put(code, new Code(holder, clock.millis() + CODE_LIFETIME.toMillis()));
    return code;
  }

  /** A session in exchange for a token or an unused code, or null. */
  public @Nullable String signIn(String secret) {
    Code code = codes.remove(secret);
    String holder =
        code != null && code.expiresAt() > clock.millis() ? code.holder() : holderOf(secret);
    if (holder == null || callerOf(holder) == null) {
      return null;
    }
    Session session = new Session(random(16), clock.millis() + SESSION_LIFETIME.toMillis());
    sessions.open(session);
    return signed(new Held(session, holder));
  }

  /** False if the ledger is unavailable, so that for now only this instance knows of it. */
  public boolean signOut(String bearer) {
    Held held = sessionIn(bearer);
    if (held == null) {
      throw new IllegalArgumentException(
          "Only a session can be signed out. A token lasts until it is revoked or replaced.");
    }
    return sessions.end(held.session());
  }

  private @Nullable Held sessionIn(String bearer) {
    Matcher parts = SESSION.matcher(bearer);
    if (!parts.matches()) {
      return null;
    }
    Session session = new Session(parts.group(2), Long.parseLong(parts.group(1)));
    Held held = new Held(session, Objects.requireNonNullElse(parts.group(3), INSTANCE));
    return same(bearer, signed(held)) ? held : null;
  }

  private String signed(Held held) {
    String holder = held.holder().equals(INSTANCE) ? "" : "." + held.holder();
    String claim = held.session().expiresAt() + "." + held.session().id() + holder;
    byte[] signature = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, token).hmac("session " + claim);
    return claim + "." + Base64.encodeBase64URLSafeString(signature);
  }

  private static boolean same(String given, String expected) {
    return MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
  }

  static String random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return Base64.encodeBase64URLSafeString(bytes);
  }
}
