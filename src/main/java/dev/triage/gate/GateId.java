package dev.triage.gate;

import dev.triage.config.PartnerConfig;
import dev.triage.config.Tenant;

/**
 * Which gate a call goes through.
 *
 * @param partner what it is counted under in status, alerts and metrics
 * @param name unique and the same after a restart. It is stored.
 */
public record GateId(String partner, String name) {
  /** What unlisted hosts are counted under, once there are too many to show each. */
  public static final String UNLISTED = "(unlisted)";

  public static GateId of(PartnerConfig partner) {
    return new GateId(partner.name(), partner.name());
  }

  public static GateId of(PartnerConfig partner, Tenant tenant) {
    return new GateId(partner.name(), partner.name() + "/" + tenant);
  }

  /** No partner's name has a slash, so that of a tenant's gate starts with it. */
  public static GateId named(String name) {
    return new GateId(name.split("/", 2)[0], name);
  }

  /** What stands for all of a partner's tenants, in an alert and to {@code resume}. */
  public static String allTenantsOf(String partner) {
    return partner + "/*";
  }

  public boolean isTenant() {
    return !name.equals(partner);
  }

  /** The text of its {@link Tenant}. Empty for a partner's own gate. */
  public String tenant() {
    return isTenant() ? name.substring(name.indexOf('/') + 1) : "";
  }
}
