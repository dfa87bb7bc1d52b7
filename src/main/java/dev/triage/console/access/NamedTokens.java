package dev.triage.console.access;

import dev.triage.config.Secrets;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.TokenStore;
import dev.triage.ledger.sql.TokenStore.Token;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * The named tokens. Each use reads the ledger, so a revocation holds at once at every instance.
 * While the ledger is unavailable, an instance goes by its last reading.
 *
 * <p>A secret is 256 random bits, so a plain hash of it cannot be searched.
 */
public final class NamedTokens {
  private static final String PREFIX = "triage_";
  private static final Pattern SECRET = Pattern.compile(PREFIX + "[\\w-]{43}");

  private final TokenStore store;
  private final BooleanSupplier ledgerAvailable;
  private final Clock clock;
  private final AtomicLong readings = new AtomicLong();
  private volatile List<Token> known = List.of();
  private long knownFrom;

  /**
   * Starts with no token known.
   *
   * @param ledgerAvailable spares each request the wait for a ledger that is known not to answer
   */
  public NamedTokens(TokenStore store, BooleanSupplier ledgerAvailable, Clock clock) {
    this.store = store;
    this.ledgerAvailable = ledgerAvailable;
    this.clock = clock;
  }

  /** Returns the secret, which is kept nowhere. */
  public String create(String name, Role role) {
    if (!name.matches("[a-z0-9][a-z0-9._@-]{0,63}")) {
      throw new IllegalArgumentException(
          "A token's name has up to 64 lower-case letters, digits and . _ @ -, and starts with a"
              + " letter or a digit.");
    }
    String secret = PREFIX + Access.random(32);
    Token token = new Token(name, role.toString(), DigestUtils.sha256Hex(secret), clock.millis());
    if (!store.add(token)) {
      throw new IllegalArgumentException(
          "There is a token named " + name + " already. Revoke it, or choose another name.");
    }
    refresh();
    return secret;
  }

  public void revoke(String name) {
    if (!store.remove(name)) {
      throw new NoSuchElementException(
          "No token is named " + Text.cut(name, 100) + ". `triage token list` lists them.");
    }
    keep(readings.incrementAndGet(), known.stream().filter(it -> !it.name().equals(name)).toList());
  }

  public List<Token> all() {
    if (ledgerAvailable.getAsBoolean()) {
      refresh();
    }
    return known;
  }

  /** Call it often, so that an outage finds this instance up to date. */
  public void refresh() {
    long number = readings.incrementAndGet();
    try {
      keep(number, store.all());
    } catch (LedgerException e) {
      // The last reading stands, and the outage is reported elsewhere.
    }
  }

  /** Readings are numbered as they begin, so that a slow one cannot replace a later one. */
  private synchronized void keep(long number, List<Token> tokens) {
    if (number > knownFrom) {
      knownFrom = number;
      known = tokens;
    }
  }

  @Nullable Token withHash(String hash) {
    return all().stream().filter(token -> token.hash().equals(hash)).findAny().orElse(null);
  }

  /** Whether the text has the form of a named token, which says nothing of whether it is valid. */
  public static boolean isNamed(String token) {
    return SECRET.matcher(token).matches();
  }

  /** Null for text that does not have the form of a secret. */
  static @Nullable String hashOf(String secret) {
    return isNamed(secret) ? DigestUtils.sha256Hex(secret) : null;
  }

  /** Hides the secrets in a text, which are known only by their form. */
  public static String mask(String text) {
    return SECRET.matcher(text).replaceAll(Secrets.MASK);
  }
}
