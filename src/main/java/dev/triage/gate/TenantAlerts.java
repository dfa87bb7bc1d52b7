package dev.triage.gate;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.triage.alert.AlertCondition;
import java.util.Comparator;
import java.util.List;

/** Makes one alert of all the tenants of a partner that are in the same trouble. */
final class TenantAlerts {
  private static final int NAMED = 5;

  private TenantAlerts() {}

  /** Takes the conditions of single tenants' gates, and gives one for each reason and status. */
  static List<AlertCondition> merge(String partner, List<AlertCondition> ofTenants) {
    return ofTenants.stream()
        .sorted(
            Comparator.comparingLong(AlertCondition::count)
                .reversed()
                .thenComparing(AlertCondition::partner))
        .collect(groupingBy(it -> it.reason() + " " + it.status()))
        .values()
        .stream()
        .map(alike -> mergeAlike(partner, alike))
        .toList();
  }

  private static AlertCondition mergeAlike(String partner, List<AlertCondition> alike) {
    AlertCondition first = alike.get(0);
    String text = first.partner() + ": " + first.text();
    if (alike.size() > 1) {
      String names =
          alike.stream().limit(NAMED).map(AlertCondition::partner).collect(joining(", "));
      text =
          "%s: %s%s. `triage status` lists them. %s"
              .formatted(
                  TenantsStatus.number(alike.size()),
                  names,
                  alike.size() > NAMED ? " and others" : "",
                  text);
    }
    return new AlertCondition(
        "",
        GateId.allTenantsOf(partner),
        first.reason(),
        first.status(),
        alike.stream().mapToLong(AlertCondition::count).sum(),
        text,
        alike.stream().mapToLong(AlertCondition::since).min().orElseThrow());
  }
}
