package dev.triage.partner;

import dev.triage.config.Config;
import dev.triage.config.ConfigException;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.config.Tenant;
import dev.triage.gate.GateId;
import dev.triage.partner.PartnerHttpClient.Limits;
import dev.triage.util.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The partners of one version of the settings: the listed ones, and any other that is called. */
public final class Partners implements AutoCloseable {
  /** Further unlisted hosts are counted together, share their connections, and are released. */
  private static final int UNLISTED_KEPT = 50;

  private final Config config;
  private final Secrets secrets;
  private final Clock clock;
  private final PartnerAccess access;
  private final CallTimeouts deadlines;
  private final Map<String, Partner> known = new ConcurrentHashMap<>();

  /** Of the tenants that have secrets of their own, by the names of their gates. */
  private final Map<String, Credentials> ofTenants = new ConcurrentHashMap<>();

  private final int mostKept;
  private @Nullable Partner furtherHosts;

  /** Throws ConfigException if a credential cannot be read. */
  public Partners(Config config, Secrets secrets, Clock clock) {
    this(
        config,
        secrets,
        clock,
        PartnerAccess.REAL,
        mistake -> {
          throw mistake;
        });
  }

  /** A partner whose credential cannot be read goes without, so that the routes can be checked. */
  public Partners(
      Config config,
      Secrets secrets,
      Clock clock,
      PartnerAccess access,
      Consumer<ConfigException> mistakes) {
    this.access = access;
    this.config = config;
    this.secrets = secrets;
    this.clock = clock;
    this.deadlines = new CallTimeouts(clock);
    this.mostKept = config.partners().size() + UNLISTED_KEPT;
    for (PartnerConfig partner : config.partners()) {
      try {
        of(partner);
      } catch (ConfigException e) {
        mistakes.accept(e);
        of(partner.withDefaults());
      }
    }
  }

  /** If its settings have tenants, a call must go on to {@link #tenantOf}. */
  public Partner at(String endpointUri) {
    PartnerConfig settings = config.partnerFor(endpointUri);
    Partner partner = known.get(settings.name());
    if (partner != null) {
      return partner;
    } else if (known.size() < mostKept || settings.url().endsWith(":")) {
      return of(settings);
    }
    Partner shared = furtherHosts(settings);
    GateId gate = new GateId(GateId.UNLISTED, settings.name());
    return new Partner(settings, gate, endpointUri, shared.credentials(), "", shared.http());
  }

  /**
   * For an endpoint with expressions in it, given what comes before them and a sample of it all.
   */
  public Partner at(String fixedStart, String sample) {
    PartnerConfig settings = config.partnerFor(fixedStart, sample);
    return settings.pattern() ? of(settings) : at(fixedStart);
  }

  private synchronized Partner furtherHosts(PartnerConfig defaults) {
    if (furtherHosts == null) {
      furtherHosts = create(defaults, true);
    }
    return furtherHosts;
  }

  private Partner of(PartnerConfig settings) {
    return known.computeIfAbsent(settings.name(), name -> create(settings, settings.hasTenants()));
  }

  private Partner create(PartnerConfig settings, boolean manyGates) {
    Credentials credentials = new Credentials(settings, secrets, clock, access);
    Limits limits = manyGates ? Limits.MANY_GATES : Limits.oneGate(settings);
    PartnerHttpClient http =
        new PartnerHttpClient(settings, limits, credentials::tls, deadlines, access);
    return new Partner(
        settings, GateId.of(settings), "", credentials, credentials.lastFingerprint(), http);
  }

  /**
   * The partner for a call to a valid tenant. Reads the tenant's secret if that is not in memory.
   */
  public Partner tenantOf(Partner partner, Tenant tenant, String endpointUri) {
    GateId gate = GateId.of(partner.config(), tenant);
    Credentials shared = partner.credentials();
    Credentials used =
        shared.arePerTenant()
            ? ofTenants.computeIfAbsent(gate.name(), it -> shared.of(tenant))
            : shared;
    return new Partner(
        partner.config(), gate, endpointUri, used, used.lastFingerprint(), partner.http());
  }

  /** By the name of its gate. Null unless it is listed, has been called or is a possible tenant. */
  public @Nullable Partner named(String name) {
    GateId gate = GateId.named(name);
    Partner partner = known.get(gate.partner());
    if (partner == null || !gate.isTenant()) {
      return partner;
    }
    Tenant tenant = partner.config().tenantNamed(gate.tenant());
    return tenant == null ? null : tenantOf(partner, tenant, "");
  }

  /** Closes idle connections, and forgets the credentials of the tenants that have no gate. */
  void releaseIdle(Predicate<String> hasGate) {
    ofTenants.keySet().removeIf(hasGate.negate());
    clients().forEach(PartnerHttpClient::closeIdle);
  }

  private synchronized List<PartnerHttpClient> clients() {
    return Stream.concat(known.values().stream(), Stream.ofNullable(furtherHosts))
        .map(Partner::http)
        .toList();
  }

  public PartnerAccess access() {
    return access;
  }

  public Collection<Partner> known() {
    return known.values();
  }

  @Override
  public void close() {
    clients().forEach(PartnerHttpClient::close);
    deadlines.close();
  }
}
