package dev.triage.partner;

import dev.triage.alert.Concern;
import dev.triage.config.PartnerConfig;
import dev.triage.ledger.Audit;
import dev.triage.ledger.PauseStore.Pause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every partner's gate, by name. Gates outlast an edit of the routes. */
public final class Gates {
  private static final Logger LOG = LoggerFactory.getLogger(Gates.class);

  private final Map<String, Gate> gates = new ConcurrentHashMap<>();
  private final Map<String, String> fingerprints = new ConcurrentHashMap<>();
  private final Pauses pauses;
  private final Audit audit;
  private final Scheduler clock;
  private final IntConsumer onCalls;
  private @Nullable Partners inUse;

  /** {@code onCalls} hears of each change in the number of calls that the gates let through. */
  public Gates(Pauses pauses, Audit audit, Scheduler clock, IntConsumer onCalls) {
    this.pauses = pauses;
    this.audit = audit;
    this.clock = clock;
    this.onCalls = onCalls;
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

  /** Takes on newly loaded settings. No call may be under way. */
  public synchronized void adopt(Partners partners) {
    Set<String> names = partners.known().stream().map(Partner::name).collect(Collectors.toSet());
    inUse = partners;
    gates.keySet().retainAll(names);
    partners.known().forEach(this::open);
  }

  /** Pauses a partner that refused our credential. */
  public void refused(Partner partner, String why, int status) {
    String credential = fingerprints.getOrDefault(partner.name(), "");
    if (pauses.begin(Pauses.ofPartner(partner.name()), why, status, credential)) {
      LOG.warn("{} is paused, and its messages wait: {}", partner.name(), why);
    }
  }

  /**
   * Ends the pause of each partner whose credential has changed since it was refused. Only a change
   * seen here counts, or one across a restart: an instance whose files merely differ from another's
   * must not keep ending that one's pause.
   */
  public void watchCredentials(Partners partners) {
    for (Partner partner : partners.known()) {
      String now = partner.credentials().fingerprint();
      if (now.equals(fingerprints.get(partner.name()))) {
        continue;
      }
      String name = Pauses.ofPartner(partner.name());
      if (fingerprints.containsKey(partner.name())) {
        of(partner).credentialChanged();
      }
      Pause pause = pauses.find(name);
      String refused = pause == null ? null : pause.credential();
      if (refused != null && !refused.isEmpty() && !refused.equals(now) && pauses.end(name)) {
        LOG.info("The credential of {} has changed, so its pause ends.", partner.name());
        audit.add(new Audit.Actor("triage", "Its credential changed."), "resume", name);
      }
      fingerprints.put(partner.name(), now);
    }
  }

  public List<PartnerStatus> status() {
    return gates.values().stream()
        .map(Gate::status)
        .sorted(Comparator.comparing(PartnerStatus::name))
        .toList();
  }

  public List<Concern> concerns() {
    List<Concern> concerns = new ArrayList<>();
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
        String reason = refused ? Concern.CREDENTIAL : Concern.PAUSED;
        concerns.add(
            new Concern("", name, reason, pause.status(), gate.waiting(), text, pause.beganAt()));
      } else if (gate.state().equals("circuit-open")) {
        String text =
            "The latest: %s. Its messages wait on their queues, and go on when a probe succeeds."
                .formatted(gate.why());
        concerns.add(new Concern("", name, Concern.CIRCUIT_OPEN, 0, gate.waiting(), text));
      }
    }
    return concerns;
  }
}
