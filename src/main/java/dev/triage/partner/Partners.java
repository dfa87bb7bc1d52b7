package dev.triage.partner;

import dev.triage.config.Config;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.util.Clock;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The partners of one version of the settings: the listed ones, and any other that is called. */
public final class Partners implements AutoCloseable {
  private final Config config;
  private final Secrets secrets;
  private final Clock clock;
  private final CallTimeouts deadlines;
  private final Map<String, Partner> known = new ConcurrentHashMap<>();

  /** Throws ConfigException if a credential cannot be read. */
  public Partners(Config config, Secrets secrets, Clock clock) {
    this.config = config;
    this.secrets = secrets;
    this.clock = clock;
    this.deadlines = new CallTimeouts(clock);
    config.partners().forEach(this::of);
  }

  public Partner at(String endpointUri) {
    return of(config.partnerFor(endpointUri));
  }

  private Partner of(PartnerConfig settings) {
    return known.computeIfAbsent(
        settings.name(),
        name -> {
          Credentials credentials = new Credentials(settings, secrets, clock);
          return new Partner(
              settings, credentials, new PartnerHttpClient(settings, credentials::tls, deadlines));
        });
  }

  /** Null if it is neither listed nor has been called. */
  public @Nullable Partner named(String name) {
    return known.get(name);
  }

  public Collection<Partner> known() {
    return known.values();
  }

  @Override
  public void close() {
    known.values().forEach(partner -> partner.http().close());
    deadlines.close();
  }
}
