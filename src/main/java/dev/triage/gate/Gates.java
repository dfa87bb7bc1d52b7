package dev.triage.gate;

import dev.triage.alert.AlertCondition;
import dev.triage.alert.AlertCondition.Problem;
import dev.triage.config.PartnerConfig;
import dev.triage.ledger.PauseStore.Pause;
import dev.triage.util.Scheduler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The gate of every partner and tenant, by name. Gates outlast an edit of the routes. A tenant's
 * gate is made for its first call, and released when it has been idle for some time.
 */
public final class Gates {
  /** In calls of {@link #releaseIdle}, and so in seconds. */
  private static final int KEPT_IDLE = 30;

  /** Longer than the default max-wait, so that a tenant's retries still find its circuit open. */
  private static final int KEPT_AFTER_FAILURE = 600;

  private static final class Entry {
    final Gate gate;
    volatile GateId id;

    /** Always 0 for a partner's own gate. Written only under the lock of Gates. */
    volatile int idleSeconds;

    Entry(GateId id, Gate gate) {
      this.id = id;
      this.gate = gate;
    }
  }

  private final Map<String, Entry> gates = new ConcurrentHashMap<>();
  private final Map<String, PartnerConfig> withTenants = new ConcurrentHashMap<>();
  private final Pauses pauses;
  private final Scheduler clock;

  private Consumer<String> beforeResume = name -> {};
  private volatile Supplier<Map<String, Long>> behind = Map::of;

  public Gates(Pauses pauses, Scheduler clock) {
    this.pauses = pauses;
    this.clock = clock;

    pauses.onChange(this::applyPauses);
  }

  /** The partner's gate. If it has one already, that keeps its limits. */
  public Gate of(PartnerConfig partner) {
    return of(GateId.of(partner), partner);
  }

  /** The gate of the partner or of one of its tenants. Ask again after a wait away from it. */
  public Gate of(GateId id, PartnerConfig partner) {
    Entry entry = gates.get(id.name());
    return entry != null && entry.idleSeconds == 0 ? entry.gate : open(id, partner).gate;
  }

  private synchronized Entry open(GateId id, PartnerConfig partner) {
    Entry entry = gates.get(id.name());
    if (entry == null) {
      entry = new Entry(id, new Gate(id.name(), limitsOf(partner), clock));
      if (id.isTenant()) {
        open(GateId.named(id.partner()), partner);
        entry.gate.growOnDemand();
      }
      entry.gate.setPause(pauseOf(id));
      gates.put(id.name(), entry);
    }
    entry.idleSeconds = 0;
    return entry;
  }

  private static Gate.Limits limitsOf(PartnerConfig partner) {
    return new Gate.Limits(partner.concurrency(), partner.ratePerSecond(), partner.circuitAfter());
  }

  /** Applies the partner's limits. Calls that are in flight count against the new ones. */
  public synchronized void configure(PartnerConfig partner) {
    GateId own = GateId.of(partner);
    open(own, partner).id = own; // It may have been counted with the unlisted hosts.
    for (Entry entry : gates.values()) {
      if (entry.id.partner().equals(partner.name())) {
        entry.gate.setLimits(limitsOf(partner));
      }
    }
    withTenants.compute(partner.name(), (name, before) -> partner.hasTenants() ? partner : null);
    openPausedTenants();
  }

  /** Whether calls have to wait there for a pause to end or a circuit to close. Makes no gate. */
  public boolean isClosed(String name) {
    Entry entry = gates.get(name);
    return entry == null
        ? pauseOf(GateId.named(name)) != null
        : entry.gate.isPaused() || entry.gate.isCircuitOpen();
  }

  public boolean exists(String name) {
    return gates.containsKey(name);
  }

  /** Whether a partner or a tenant has this name, even if the tenant has not been called. */
  public boolean knows(String name) {
    return exists(name) || partnerOfTenant(GateId.named(name)) != null;
  }

  /** How the partner's tenants are named, such as {@code crm/TENANT}. Null if it has none. */
  public @Nullable String formOfTenants(String partner) {
    PartnerConfig config = withTenants.get(partner);
    return config == null
        ? null
        : partner
            + (config.pattern() ? "/HOST:PORT" : "")
            + (config.tenant() == null ? "" : "/TENANT");
  }

  private @Nullable PartnerConfig partnerOfTenant(GateId id) {
    PartnerConfig partner = withTenants.get(id.partner());
    return partner != null && partner.tenantNamed(id.tenant()) != null ? partner : null;
  }

  /** The tenants that have a gate now. Each that has a pause of its own is among them. */
  public List<GateId> tenants() {
    return gates.values().stream().map(entry -> entry.id).filter(GateId::isTenant).toList();
  }

  /** Once a second. A gate that has calls, or a pause of its own, is never idle. */
  public synchronized void releaseIdle() {
    for (Entry entry : List.copyOf(gates.values())) {
      if (entry.id.isTenant()) {
        entry.gate.shrinkIfSilent();
        boolean idle = entry.gate.isIdle() && pauses.findOfGate(entry.id.name()) == null;
        entry.idleSeconds = idle ? entry.idleSeconds + 1 : 0;
        if (entry.idleSeconds > (entry.gate.hasFailedLately() ? KEPT_AFTER_FAILURE : KEPT_IDLE)) {
          gates.remove(entry.id.name());
        }
      }
    }
  }

  /** The listener hears a gate's name before its first call after a pause. It must not block. */
  public synchronized void beforeResume(Consumer<String> listener) {
    beforeResume = listener;
  }

  private synchronized void applyPauses() {
    gates.forEach(
        (name, entry) -> {
          Pause pause = pauseOf(entry.id);
          if (pause == null && entry.gate.isPaused()) {
            beforeResume.accept(name);
          }
          entry.gate.setPause(pause);
        });
    openPausedTenants();
  }

  /** Their gates stand for them in status and alerts, also when none of their messages is here. */
  private void openPausedTenants() {
    for (String name : pauses.pausedGates()) {
      PartnerConfig partner = exists(name) ? null : partnerOfTenant(GateId.named(name));
      if (partner != null) {
        open(GateId.named(name), partner);
      }
    }
  }

  private @Nullable Pause pauseOf(GateId id) {
    Pause own = pauses.findOfGate(id.name());
    return own != null ? own : pauses.findOfGate(id.partner());
  }

  /** Forgets the gates of other partners, once the calls of earlier settings have ended. */
  public synchronized void keepOnly(Predicate<String> inUse) {
    withTenants.keySet().removeIf(inUse.negate());
    for (Entry entry : List.copyOf(gates.values())) {
      String name = entry.id.name();
      // The new settings may count a host with the unlisted, and call it through the same gate.
      boolean maybeUnlisted = entry.id.partner().equals(GateId.UNLISTED) || entry.gate.hasCalls();
      if (!maybeUnlisted && !inUse.test(name)) {
        gates.remove(name);
        // A first call to an unlisted host may have taken the gate just before it went.
        if (inUse.test(name)) {
          gates.put(name, entry);
        }
      }
    }
  }

  /** Sets what gives {@link PartnerStatus#behind}, by the gate's name. Only the feeds know it. */
  public void countBehindWith(Supplier<Map<String, Long>> counts) {
    behind = counts;
  }

  private static PartnerStatus statusOf(Entry entry, Map<String, Long> counts) {
    Long behind = counts.get(entry.id.name());
    return behind == null ? entry.gate.status() : entry.gate.status().withBehind(behind);
  }

  /** Every gate, those of tenants too. What is behind their calls is not counted. */
  public List<PartnerStatus> all() {
    return gates.values().stream().map(entry -> entry.gate.status()).toList();
  }

  /** One for each partner, which sums up its tenants if it has any. */
  public List<PartnerStatus> status() {
    Map<String, Long> counts = behind.get();
    return status(tenantsByPartner(counts), counts);
  }

  private List<PartnerStatus> status(
      Map<String, List<PartnerStatus>> tenants, Map<String, Long> counts) {
    return gates.values().stream()
        .filter(entry -> !entry.id.isTenant())
        .map(entry -> statusOf(entry, counts))
        .map(
            own ->
                tenants.containsKey(own.name())
                    ? TenantsStatus.sum(own, tenants.get(own.name()))
                    : own)
        .sorted(Comparator.comparing(PartnerStatus::name))
        .toList();
  }

  /** One for each partner that has tenants, with at most so many of them shown. */
  public List<TenantsStatus> tenantsStatus(@Nullable String search, int limit) {
    return tenantsByPartner(behind.get()).entrySet().stream()
        .map(it -> TenantsStatus.of(it.getKey(), it.getValue(), search, limit))
        .toList();
  }

  private Map<String, List<PartnerStatus>> tenantsByPartner(Map<String, Long> counts) {
    Map<String, List<PartnerStatus>> tenants = new TreeMap<>();
    withTenants.keySet().forEach(partner -> tenants.put(partner, new ArrayList<>()));
    for (Entry entry : gates.values()) {
      if (entry.id.isTenant()) {
        tenants
            .computeIfAbsent(entry.id.partner(), it -> new ArrayList<>())
            .add(statusOf(entry, counts));
      }
    }
    return tenants;
  }

  public List<AlertCondition> conditions() {
    Map<String, Long> counts = behind.get();
    Map<String, List<PartnerStatus>> tenants = tenantsByPartner(counts);
    List<AlertCondition> conditions = conditionsOf(status(tenants, counts));
    tenants.forEach(
        (partner, its) -> conditions.addAll(TenantAlerts.merge(partner, conditionsOf(its))));
    return conditions;
  }

  private List<AlertCondition> conditionsOf(List<PartnerStatus> statuses) {
    List<AlertCondition> conditions = new ArrayList<>();
    for (PartnerStatus gate : statuses) {
      String name = gate.name();
      Pause pause = pauses.findOfGate(name);
      if (pause != null) {
        boolean refused = pause.credential() != null;
        String advice =
            refused ? "Change the credential, or fix the cause and run" : "To resume, run";
        String text =
            "%s Its messages wait on their queues. %s `triage resume %s`."
                .formatted(pause.why(), advice, name);
        String reason = (refused ? Problem.CREDENTIAL : Problem.PAUSED).toString();
        conditions.add(
            new AlertCondition(
                "", name, reason, pause.status(), gate.waiting(), text, pause.beganAt()));
      } else if (gate.state() == PartnerStatus.State.CIRCUIT_OPEN) {
        String text =
            "Last failure: %s. Its messages wait on their queues. Delivery resumes by itself when a trial call succeeds."
                .formatted(gate.why());
        conditions.add(new AlertCondition("", name, Problem.CIRCUIT_OPEN, 0, gate.waiting(), text));
      }
    }
    return conditions;
  }
}
