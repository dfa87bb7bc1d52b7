package dev.triage.partner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.config.Auth;
import dev.triage.config.ConfigException;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secret;
import dev.triage.config.Secrets;
import dev.triage.config.Tenant;
import dev.triage.config.Tls;
import dev.triage.partner.errors.MissingSecretException;
import dev.triage.util.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One partner's or one tenant's credentials, kept in step with their files. Thread-safe. */
public final class Credentials {
  private static final Logger LOG = LoggerFactory.getLogger(Credentials.class);

  /**
   * So few that thousands of likely passwords share each fingerprint. The price: one change in
   * 65,536 is used but does not end a pause.
   */
  private static final int FINGERPRINT_BYTES = 2;

  private static final Tokens.Grant STAND_IN =
      new Tokens.Grant("stand-in-token", Duration.ofDays(1));

  private final PartnerConfig partner;
  private final Secrets secrets;
  private final Clock clock;
  private final PartnerAccess access;

  /** These two are null also where another has them: a tenant, or a tenant's partner. */
  private final @Nullable Auth auth;

  private final @Nullable Secret signing;

  /** For a tenant, its partner's, whose certificates and other secrets it shares. */
  private final @Nullable Credentials shared;

  private volatile String secret = "";
  private volatile String lastFingerprint = "";
  private String signingSecret = "";
  private List<String> tlsContent = List.of();
  private @Nullable String reported;

  private volatile Map<String, String> fixedHeaders = Map.of();
  private volatile @Nullable Tokens tokens;
  private volatile @Nullable WebhookSigner signer;
  private volatile @Nullable SSLContext tls;

  /**
   * Reads the partner's secret and certificate files, and uses no network.
   *
   * @throws ConfigException if one is missing or unusable
   */
  Credentials(PartnerConfig partner, Secrets secrets, Clock clock, PartnerAccess access) {
    this.partner = partner;
    this.access = access;
    this.secrets = secrets;
    this.clock = clock;
    this.auth = isPerTenant(partner.auth()) ? null : partner.auth();
    this.signing = isPerTenant(partner.signingSecret()) ? null : partner.signingSecret();
    this.shared = null;
    read();
    lastFingerprint = hash();
  }

  private Credentials(Credentials shared, Tenant tenant) {
    this.partner = shared.partner;
    this.secrets = shared.secrets;
    this.clock = shared.clock;
    this.access = shared.access;
    Auth login = partner.auth();
    Secret keys = partner.signingSecret();
    this.auth = login != null && isPerTenant(login) ? login.of(tenant) : null;
    this.signing = keys != null && isPerTenant(keys) ? keys.of(tenant) : null;
    this.shared = shared;
    reread();
  }

  boolean arePerTenant() {
    return isPerTenant(partner.auth()) || isPerTenant(partner.signingSecret());
  }

  private static boolean isPerTenant(@Nullable Auth auth) {
    return auth != null && auth.secret().isPerTenant();
  }

  private static boolean isPerTenant(@Nullable Secret secret) {
    return secret != null && secret.isPerTenant();
  }

  /** Whose login it uses. Tenants with only a signing secret of their own share one token. */
  private Credentials login() {
    return auth == null && shared != null ? shared : this;
  }

  /** Only a tenant can, since a partner without its secrets is refused when it is loaded. */
  private boolean lacksSecret() {
    return (auth != null && secret.isEmpty()) || (signing != null && signer == null);
  }

  /** Reads the tenant's secret files. While one is missing, {@link #headers} throws. */
  Credentials of(Tenant tenant) {
    return new Credentials(this, tenant);
  }

  /** The headers for a call. May block, for the partner's timeout at most, to fetch a token. */
  public Map<String, String> headers() throws IOException {
    if (lacksSecret()) {
      requireSecret();
    }
    Tokens fetched = login().tokens;
    return fetched == null ? login().fixedHeaders : fetched.headers();
  }

  /** The headers that sign an attempt which is sent now. None without {@code sign}. */
  public Map<String, String> signature(String idempotencyKey, byte[] body) {
    WebhookSigner current = signing == null && shared != null ? shared.signer : signer;
    return current == null ? Map.of() : current.headers(idempotencyKey, clock.now(), body);
  }

  private synchronized void requireSecret() throws MissingSecretException {
    reread();
    if (lacksSecret()) {
      throw new MissingSecretException(String.valueOf(reported));
    }
  }

  /**
   * Whether a call that was refused with these headers deserves one more try, because the next
   * {@link #headers} will differ: a secret file has changed since, or a new token will be fetched.
   * A token is renewed once only until a call is {@link #accepted}.
   */
  public boolean renewAfterRefusal(Map<String, String> refusedHeaders) {
    login().reread();
    Tokens fetched = login().tokens;
    return fetched != null
        ? fetched.renewAfterRefusal(refusedHeaders)
        : !refusedHeaders.isEmpty()
            && !refusedHeaders.entrySet().containsAll(login().fixedHeaders.entrySet());
  }

  /** Reports a call whose credential was not refused. */
  public void accepted() {
    Tokens fetched = login().tokens;
    if (fetched != null) {
      fetched.accepted();
    }
  }

  /** The next call gets a new token, if tokens are fetched. Does not block. */
  public void forgetToken() {
    Tokens fetched = login().tokens;
    if (fetched != null) {
      fetched.forget();
    }
  }

  /** Null for the JVM's default. A new object only when the files have changed. */
  public @Nullable SSLContext tls() {
    return shared == null ? tls : shared.tls;
  }

  /**
   * Reads the files again, and gives a value that changes when a configured credential does. It is
   * safe to store. A file that is missing, empty or half written leaves the last good value.
   */
  public synchronized String fingerprint() {
    reread();
    return lastFingerprint;
  }

  /** The fingerprint as of the latest reading. */
  String lastFingerprint() {
    return lastFingerprint;
  }

  private String hash() {
    String own = tlsContent.isEmpty() ? "" : tlsContent.toString();
    String tls = shared == null ? own : shared.lastFingerprint;
    byte[] hash =
        DigestUtils.sha256(
            partner.name() + "\n" + identity() + "\n" + secret + tls + signingSecret);
    return HexFormat.of().formatHex(hash, 0, FINGERPRINT_BYTES);
  }

  /** The rest of what an operator may correct to end a pause. */
  private String identity() {
    if (auth instanceof Auth.OAuth2 oauth) {
      return String.join(
          "\n",
          oauth.tokenUrl().toString(),
          oauth.clientId(),
          oauth.scope(),
          oauth.audience(),
          String.valueOf(oauth.inBody()));
    }
    return fixedHeaders.toString();
  }

  private synchronized void reread() {
    try {
      read();
      reported = null;
    } catch (ConfigException e) {
      if (!lacksSecret() && !Objects.equals(reported, e.getMessage())) {
        LOG.warn("{} keeps its last credential: {}", partner.name(), e.getMessage());
      }
      reported = e.getMessage();
    }
    lastFingerprint = hash();
  }

  private synchronized void read() {
    String value = auth == null ? "" : access.read(partner, auth.secret());
    if (auth != null && !value.equals(secret)) {
      use(auth, value);
      secret = value;
    }
    String keys = signing == null ? "" : access.read(partner, signing);
    if (signing != null && !keys.equals(signingSecret)) {
      signer = new WebhookSigner(keys, signing.place(), secrets);
      signingSecret = keys;
    }
    Tls config = partner.tls();
    if (config != null && shared == null && access.isReal(partner)) {
      TlsFiles files = new TlsFiles(config, secrets);
      if (!files.content().equals(tlsContent)) {
        tls = files.context();
        tlsContent = files.content();
      }
    }
  }

  private void use(Auth auth, String value) {
    secrets.add(value);
    if (auth instanceof Auth.OAuth2 oauth) {
      TokenEndpoint endpoint = new TokenEndpoint(oauth, value, partner, secrets, clock);
      Tokens.Source source = access.isReal(partner) ? () -> endpoint.fetch(tls()) : () -> STAND_IN;
      tokens = new Tokens(source, clock::nanos);
    } else if (auth instanceof Auth.Basic basic) {
      fixedHeaders = Map.of("Authorization", basic(basic.user(), value, secrets));
    } else if (!value.matches("[ -~]+")) {
      throw auth.secret()
          .place()
          .error("this secret has a character that a header cannot carry. Copy it again as ASCII.");
    } else {
      // A partner may echo "Bearer abc" as just "abc".
      secrets.add(value.substring(value.lastIndexOf(' ') + 1));
      fixedHeaders =
          auth instanceof Auth.Header header
              ? Map.of(header.name(), value)
              : Map.of("Authorization", "Bearer " + value.replaceFirst("(?i)^Bearer +", ""));
    }
  }

  static String basic(String user, String password, Secrets secrets) {
    String pair = user + ":" + password;
    secrets.add(pair);
    return "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8));
  }
}
