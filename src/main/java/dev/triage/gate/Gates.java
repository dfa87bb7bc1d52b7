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
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Every partner's gate, by name. Gates outlast an edit of the routes. */
public final class Gates {
  private final Map<String, Gate> gates = new ConcurrentHashMap<>();
  private final Pauses pauses;
  private final Scheduler clock;

  private Consumer<String> beforeResume = name -> {};

  public Gates(Pauses pauses, Scheduler clock) {
    this.pauses = pauses;
    this.clock = clock;

    pauses.onChange(this::applyPauses);
  }

  /** The partner's gate. If it has one already, that keeps its limits. */
  public Gate of(PartnerConfig partner) {
    Gate gate = gates.get(partner.name());
    return gate != null ? gate : configure(partner);
  }

  /** Applies the partner's limits. Calls that are in flight count against the new ones. */
  public synchronized Gate configure(PartnerConfig partner) {
    String name = partner.name();
    Gate.Limits limits =
        new Gate.Limits(partner.concurrency(), partner.ratePerSecond(), partner.circuitAfter());
    Gate gate = gates.get(name);
    if (gate == null) {
      gate = new Gate(name, limits, clock);
      gate.setPause(pauses.find(Pauses.ofPartner(name)));
      gates.put(name, gate);
    }
    gate.setLimits(limits);
    return gate;
  }

  /** The listener hears a partner's name before its first call after a pause. It must not block. */
  public synchronized void beforeResume(Consumer<String> listener) {
    beforeResume = listener;
  }

  private synchronized void applyPauses() {
    gates.forEach(
        (name, gate) -> {
          Pause pause = pauses.find(Pauses.ofPartner(name));
          if (pause == null && gate.isPaused()) {
            beforeResume.accept(name);
          }
          gate.setPause(pause);
        });
  }

  /** Forgets the gates of other partners, once the calls of earlier settings have ended. */
  public synchronized void keepOnly(Predicate<String> inUse) {
    for (String name : List.copyOf(gates.keySet())) {
      if (!inUse.test(name)) {
        Gate gate = Objects.requireNonNull(gates.remove(name));
        // A first call to an unlisted host may have taken the gate just before it went.
        if (inUse.test(name)) {
          gates.put(name, gate);
        }
      }
    }
  }

  public List<PartnerStatus> status() {
    return gates.values().stream()
        .map(Gate::status)
        .sorted(Comparator.comparing(PartnerStatus::name))
        .toList();
  }

  public List<AlertCondition> conditions() {
    List<AlertCondition> conditions = new ArrayList<>();
    for (PartnerStatus gate : status()) {
      String name = gate.name();
      Pause pause = pauses.find(Pauses.ofPartner(name));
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
            "Last failure: %s. Its messages wait on their queues. Delivery resumes when a probe succeeds."
                .formatted(gate.why());
        conditions.add(new AlertCondition("", name, Problem.CIRCUIT_OPEN, 0, gate.waiting(), text));
      }
    }
    return conditions;
  }
}
