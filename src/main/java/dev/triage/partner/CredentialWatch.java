package dev.triage.partner;

import dev.triage.gate.Gate;
import dev.triage.gate.GateId;
import dev.triage.gate.Gates;
import dev.triage.gate.Pauses;
import dev.triage.ledger.Audit;
import dev.triage.ledger.PauseStore.Pause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the gates in step with the partners in use. Pauses a partner that refuses a credential, and
 * ends the pause when that credential changes.
 */
public final class CredentialWatch {
  private static final Logger LOG = LoggerFactory.getLogger(CredentialWatch.class);

  /** The file of a tenant that is not paused is read at one look in so many. */
  private static final int TENANT_TURNS = 10;

  private record Seen(Credentials credentials, String fingerprint) {}

  private final Pauses pauses;
  private final Audit audit;
  private final Gates gates;

  /**
   * By gate. Its lock puts a refusal wholly before a change, which then ends the pause, or wholly
   * after. It is never held while the ledger is waited for.
   */
  private final Map<String, Seen> seen = new HashMap<>();

  /** New fingerprints whose partners' pauses have yet to be looked at. Guarded by this. */
  private final Map<String, String> changed = new HashMap<>();

  private volatile @Nullable Partners inUse;
  private int turn;

  public CredentialWatch(Gates gates, Pauses pauses, Audit audit) {
    this.gates = gates;
    this.pauses = pauses;
    this.audit = audit;
    gates.beforeResume(this::forgetToken);
  }

  /** What an operator has fixed at the partner may show only in a token issued since. */
  private void forgetToken(String name) {
    Partners partners = inUse;
    Partner partner = partners == null ? null : partners.named(name);
    if (partner != null) {
      partner.credentials().forgetToken();
    }
  }

  /** Applies new settings. A look at the version before has ended by then, and cannot undo it. */
  public synchronized void adopt(Partners partners) {
    inUse = partners;
    partners.known().forEach(partner -> gates.configure(partner.config()));
    partners.known().forEach(this::read);
  }

  /** Forgets the gates of other partners, once the calls of earlier settings have ended. */
  public void keepOnly(Partners partners) {
    gates.keepOnly(name -> partners.named(name) != null);
    // An unlisted partner may have come by a gate with the limits of a listed one before it.
    partners.known().forEach(partner -> gates.configure(partner.config()));
  }

  /** Once a second. Lets go of the gates, credentials and connections that are not in use. */
  public void releaseIdle() {
    gates.releaseIdle();
    synchronized (seen) {
      seen.keySet().removeIf(name -> !gates.exists(name));
    }
    Partners partners = inUse;
    if (partners != null) {
      partners.releaseIdle(gates::exists);
    }
  }

  /**
   * Ends the pause of each partner whose credential has changed since it was refused. Only a change
   * seen here counts, or one across a restart: an instance whose files merely differ from another's
   * must not keep ending that one's pause. Throws LedgerException if the ledger is unavailable.
   */
  public synchronized void look() {
    if (inUse != null) {
      inUse.known().forEach(this::read);
      readTenants(inUse);
    }
    List<String> outdated =
        changed.keySet().stream().filter(this::wasRefusedAnother).map(Pauses::ofPartner).toList();
    for (String name : outdated.isEmpty() ? outdated : pauses.end(outdated)) {
      LOG.info(
          "The credential of {} has changed, so its pause ends.",
          name.substring(name.indexOf(':') + 1));
      audit.add(Audit.Actor.triage("Its credential changed."), "resume", name);
    }
    changed.clear();
  }

  private boolean wasRefusedAnother(String gate) {
    Pause pause = pauses.findOfGate(gate);
    String refused = pause == null ? null : pause.credential();
    return refused != null && !refused.isEmpty() && !refused.equals(changed.get(gate));
  }

  private void readTenants(Partners partners) {
    turn = (turn + 1) % TENANT_TURNS;
    for (GateId gate : gates.tenants()) {
      boolean due =
          Math.floorMod(gate.name().hashCode(), TENANT_TURNS) == turn
              || pauses.findOfGate(gate.name()) != null;
      Partner tenant = due ? partners.named(gate.name()) : null;
      if (tenant != null) {
        read(tenant);
      }
    }
  }

  private void read(Partner partner) {
    String gate = partner.gate().name();
    Credentials credentials = partner.credentials();
    // What tenants share has just been read for their partner.
    boolean shared = partner.gate().isTenant() && !credentials.arePerTenant();
    String now = shared ? credentials.lastFingerprint() : credentials.fingerprint();
    synchronized (seen) {
      Seen before = seen.put(gate, new Seen(credentials, now));
      if (before == null || !before.fingerprint().equals(now)) {
        changed.put(gate, now);
        if (before != null) {
          gates.of(partner.gate(), partner.config()).credentialChanged();
        }
      }
    }
  }

  /** Pauses a partner that refused a call's credential, unless that has changed since. */
  public void refused(Partner partner, Gate.Permit permit, String why, int status) {
    String gate = partner.gate().name();
    String name = Pauses.ofPartner(gate);
    String used = partner.credentials().fingerprint();
    synchronized (seen) {
      Seen current = seen.get(gate);
      if (partner.gate().isTenant()
          && (current == null || !current.credentials().equals(partner.credentials()))) {
        // No look has seen these. If the call's were not the latest, the next look ends the pause.
        current = new Seen(partner.credentials(), partner.firstFingerprint());
        seen.put(gate, current);
      }
      // A side call may get its permit after an edit has replaced its version of the settings.
      boolean replaced =
          current != null
              && !current.credentials().equals(partner.credentials())
              && !current.fingerprint().equals(used);
      if (replaced
          || permit.isOutdated()
          || !pauses.hold(name, why, status, current == null ? "" : current.fingerprint())) {
        return;
      }
    }
    LOG.warn("{} is paused, and its messages wait: {}", gate, why);
    // Tenants can be refused by the thousand. The next refresh saves all their pauses at once.
    if (!partner.gate().isTenant()) {
      pauses.save(name);
    }
  }
}
