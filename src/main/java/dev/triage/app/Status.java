package dev.triage.app;

import dev.triage.gate.PartnerStatus;
import dev.triage.gate.TenantsStatus;
import dev.triage.status.FeedStatus;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An instance at one moment. A problem is null when there is none.
 *
 * @param routesProblem why the latest edit was not applied
 */
public record Status(
    List<FeedStatus> feeds,
    List<PartnerStatus> partners,
    List<TenantsStatus> tenants,
    @Nullable String brokerProblem,
    @Nullable String ledgerProblem,
    @Nullable String routesProblem) {
  public Optional<FeedStatus> feed(String name) {
    return feeds.stream().filter(feed -> feed.name().equals(name)).findFirst();
  }
}
