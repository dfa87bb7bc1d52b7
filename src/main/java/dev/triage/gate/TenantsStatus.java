package dev.triage.gate;

import dev.triage.gate.PartnerStatus.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tenants of one partner that have a gate at one moment.
 *
 * @param states how many are in each state
 * @param matching how many match the search or, without a search, are paused or down
 * @param shown the first of those: one that is named exactly, the paused, and then by how much
 *     waits for them
 */
public record TenantsStatus(
    String partner, Map<State, Integer> states, int matching, List<PartnerStatus> shown) {
  static final Comparator<PartnerStatus> WORST_FIRST =
      Comparator.comparing(PartnerStatus::state)
          .thenComparingLong(PartnerStatus::waiting)
          .reversed()
          .thenComparing(PartnerStatus::name);

  static TenantsStatus of(
      String partner, List<PartnerStatus> tenants, @Nullable String search, int limit) {
    List<PartnerStatus> matching =
        tenants.stream()
            .filter(it -> search == null ? isClosed(it) : it.name().contains(search))
            .toList();
    Comparator<PartnerStatus> exactFirst =
        Comparator.comparing(
            it -> !it.name().equals(search) && !it.name().equals(partner + "/" + search));
    return new TenantsStatus(
        partner,
        count(tenants),
        matching.size(),
        matching.stream().sorted(exactFirst.thenComparing(WORST_FIRST)).limit(limit).toList());
  }

  /** The partner's own status, with the calls of all its tenants. */
  static PartnerStatus sum(PartnerStatus own, List<PartnerStatus> tenants) {
    return new PartnerStatus(
        own.name(),
        own.state(),
        own.why() != null ? own.why() : describe(tenants),
        own.since(),
        null,
        tenants.stream().mapToInt(PartnerStatus::inFlight).sum(),
        tenants.stream().mapToInt(PartnerStatus::allowed).sum(),
        own.concurrency(),
        tenants.stream().mapToLong(PartnerStatus::waiting).sum(),
        tenants.stream().mapToLong(PartnerStatus::behind).sum());
  }

  private static boolean isClosed(PartnerStatus gate) {
    return gate.state() == State.PAUSED || gate.state() == State.CIRCUIT_OPEN;
  }

  private static Map<State, Integer> count(List<PartnerStatus> tenants) {
    Map<State, Integer> states = new EnumMap<>(State.class);
    List.of(State.values()).forEach(state -> states.put(state, 0));
    tenants.forEach(it -> states.merge(it.state(), 1, Integer::sum));
    return states;
  }

  private static String describe(List<PartnerStatus> tenants) {
    List<String> parts = new ArrayList<>(List.of(number(tenants.size())));
    count(tenants)
        .forEach(
            (state, count) -> {
              if (state != State.OK && count > 0) {
                parts.add(String.format(Locale.ROOT, "%,d %s", count, state));
              }
            });
    return String.join(", ", parts);
  }

  /** Such as {@code 1,000 tenants}. */
  public static String number(int tenants) {
    return String.format(Locale.ROOT, "%,d tenant%s", tenants, tenants == 1 ? "" : "s");
  }
}
