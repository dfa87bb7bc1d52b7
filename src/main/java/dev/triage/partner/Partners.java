package dev.triage.partner;

import dev.triage.config.Config;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The partners of one version of the settings: the listed ones, and any other that is called. */
public final class Partners implements AutoCloseable {
  private final Config config;
  private final Secrets secrets;
  private final CallTimeouts deadlines = new CallTimeouts();
  private final Map<String, Partner> known = new ConcurrentHashMap<>();

  /** Throws ConfigException if a credential cannot be read. */
  public Partners(Config config, Secrets secrets) {
    this.config = config;
    this.secrets = secrets;
    config.partners().forEach(this::of);
  }

  public Partner at(String endpointUri) {
    return of(config.partnerFor(endpointUri));
  }

  private Partner of(PartnerConfig settings) {
    return known.computeIfAbsent(
        settings.name(),
        name -> {
          Credentials credentials = Credentials.of(settings, secrets);
          return new Partner(
              settings, credentials, new PartnerHttpClient(settings, credentials, deadlines));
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
