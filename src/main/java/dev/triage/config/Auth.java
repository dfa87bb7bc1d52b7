package dev.triage.config;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/** How Triage proves itself to a partner. */
public sealed interface Auth {
  Secret secret();

  /** With the tenant in the place of each {@link Tenant#PLACEHOLDER}. */
  Auth of(Tenant tenant);

  /** {@code Authorization: Bearer}. */
  record Bearer(Secret secret) implements Auth {
    @Override
    public Auth of(Tenant tenant) {
      return new Bearer(secret.of(tenant));
    }
  }

  /** {@code Authorization: Basic}. */
  record Basic(String user, Secret secret) implements Auth {
    @Override
    public Auth of(Tenant tenant) {
      return new Basic(tenant.fill(user), secret.of(tenant));
    }
  }

  /** Any header, such as an API key. */
  record Header(String name, Secret secret) implements Auth {
    @Override
    public Auth of(Tenant tenant) {
      return new Header(name, secret.of(tenant));
    }
  }

  /**
   * OAuth 2.0 client credentials.
   *
   * @param inBody whether the client id and secret go in the form, not in a Basic header
   */
  record OAuth2(
      URI tokenUrl,
      String clientId,
      Secret secret,
      @Nullable String scope,
      @Nullable String audience,
      boolean inBody)
      implements Auth {
    @Override
    public Auth of(Tenant tenant) {
      return new OAuth2(
          tokenUrl, tenant.fill(clientId), secret.of(tenant), scope, audience, inBody);
    }

    @Override
    public String toString() {
      return "OAuth2[" + clientId + " at " + tokenUrl.getHost() + "]";
    }
  }
}
