package dev.triage.gate;

import dev.triage.alert.AlertCondition;
import dev.triage.config.PartnerConfig;
import dev.triage.ledger.Audit;
import dev.triage.ledger.PauseStore.Pause;
import dev.triage.partner.CredentialWatch;
import dev.triage.partner.Partner;
import dev.triage.partner.Partners;
import dev.triage.util.Scheduler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Every partner's gate, by name. Gates outlast an edit of the routes. */
public final class Gates {
  private final Map<String, Gate> gates = new ConcurrentHashMap<>();
  private final Pauses pauses;
  private final CredentialWatch credentials;
  private final Scheduler clock;
  private final IntConsumer onCalls;
  private @Nullable Partners inUse;

  /** {@code onCalls} hears of each change in the number of calls that the gates let through. */
  public Gates(Pauses pauses, Audit audit, Scheduler clock, IntConsumer onCalls) {
    this.pauses = pauses;
    this.clock = clock;
    this.onCalls = onCalls;
    this.credentials = new CredentialWatch(pauses, audit, this::credentialChanged);
    pauses.onChange(this::applyPauses);
  }

  public Gate of(Partner partner) {
    Gate gate = gates.get(partner.name());
    return gate != null ? gate : open(partner);
  }

  private synchronized Gate open(Partner partner) {
    PartnerConfig config = partner.config();
    Gate.Limits limits =
        new Gate.Limits(config.concurrency(), config.ratePerSecond(), config.circuitAfter());
    Gate gate = gates.get(partner.name());
    if (gate == null) {
      gate = new Gate(partner.name(), limits, clock, onCalls);
      gate.setPause(pauses.find(Pauses.ofPartner(partner.name())));
      gates.put(partner.name(), gate);
    }
    gate.setLimits(limits);
    return gate;
  }

  private void credentialChanged(Partner partner) {
    of(partner).credentialChanged();
  }

  private synchronized void applyPauses() {
    gates.forEach(this::applyPause);
  }

  private void applyPause(String name, Gate gate) {
    Pause pause = pauses.find(Pauses.ofPartner(name));
    Partner partner = inUse == null ? null : inUse.named(name);
    if (pause == null && gate.isPaused() && partner != null) {
      // What a person has mended at the partner may show only in a token issued since.
      partner.credentials().forgetToken();
    }
    gate.setPause(pause);
  }

  /** Takes on newly loaded settings. Calls that are in flight count against the new limits. */
  public void adopt(Partners partners) {
    synchronized (this) {
      inUse = partners;
      partners.known().forEach(this::open);
    }
    // Outside the lock: the watch calls Pauses, which calls back here with its own lock held.
    credentials.adopt(partners);
  }

  /** Forgets the other partners, once the calls of earlier settings have ended. */
  public synchronized void keepOnly(Partners partners) {
    for (String name : List.copyOf(gates.keySet())) {
      if (partners.named(name) == null) {
        Gate gate = Objects.requireNonNull(gates.remove(name));
        // A first call to an unlisted host may have taken the gate just before it went.
        if (partners.named(name) != null) {
          gates.put(name, gate);
        }
      }
    }
    // An unlisted partner may have come by a gate with the limits of a listed one before it.
    partners.known().forEach(this::open);
  }

  /** Pauses a partner that refused a call's credential, unless that has been mended since. */
  public void refused(Partner partner, Gate.Permit permit, String why, int status) {
    credentials.refused(partner, permit, why, status);
  }

  /** Ends the pauses whose credentials have changed. Throws LedgerException if it cannot. */
  public void watchCredentials() {
    credentials.look();
  }

  public List<PartnerStatus> status() {
    return gates.values().stream()
        .map(Gate::status)
        .sorted(Comparator.comparing(PartnerStatus::name))
        .toList();
  }

  public List<AlertCondition> concerns() {
    List<AlertCondition> concerns = new ArrayList<>();
    for (PartnerStatus gate : status()) {
      String name = gate.name();
      Pause pause = pauses.find(Pauses.ofPartner(name));
      if (pause != null) {
        boolean refused = pause.credential() != null;
        String mend =
            refused ? "Change the credential, or mend the cause and run" : "To go on, run";
        String text =
            "%s Its messages wait on their queues. %s `triage resume %s`."
                .formatted(pause.why(), mend, name);
        String reason = refused ? AlertCondition.CREDENTIAL : AlertCondition.PAUSED;
        concerns.add(
            new AlertCondition(
                "", name, reason, pause.status(), gate.waiting(), text, pause.beganAt()));
      } else if (gate.state().equals("circuit-open")) {
        String text =
            "The latest: %s. Its messages wait on their queues, and go on when a probe succeeds."
                .formatted(gate.why());
        concerns.add(
            new AlertCondition("", name, AlertCondition.CIRCUIT_OPEN, 0, gate.waiting(), text));
      }
    }
    return concerns;
  }
}
