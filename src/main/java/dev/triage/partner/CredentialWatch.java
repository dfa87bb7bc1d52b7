package dev.triage.partner;

import dev.triage.gate.Gate;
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

  private record Seen(Credentials credentials, String fingerprint) {}

  private final Pauses pauses;
  private final Audit audit;
  private final Gates gates;

  /**
   * By partner. Its lock puts a refusal wholly before a change, which then ends the pause, or
   * wholly after. It is never held while the ledger is waited for.
   */
  private final Map<String, Seen> seen = new HashMap<>();

  /** New fingerprints whose partners' pauses have yet to be looked at. Guarded by this. */
  private final Map<String, String> changed = new HashMap<>();

  private volatile @Nullable Partners inUse;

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

  /**
   * Ends the pause of each partner whose credential has changed since it was refused. Only a change
   * seen here counts, or one across a restart: an instance whose files merely differ from another's
   * must not keep ending that one's pause. Throws LedgerException if the ledger is unavailable.
   */
  public synchronized void look() {
    if (inUse != null) {
      inUse.known().forEach(this::read);
    }
    for (String partner : List.copyOf(changed.keySet())) {
      String name = Pauses.ofPartner(partner);
      Pause pause = pauses.find(name);
      String refused = pause == null ? null : pause.credential();
      if (refused != null
          && !refused.isEmpty()
          && !refused.equals(changed.get(partner))
          && pauses.end(name)) {
        LOG.info("The credential of {} has changed, so its pause ends.", partner);
        audit.add(new Audit.Actor("triage", "Its credential changed."), "resume", name);
      }
      changed.remove(partner);
    }
  }

  private void read(Partner partner) {
    String now = partner.credentials().fingerprint();
    synchronized (seen) {
      Seen before = seen.put(partner.name(), new Seen(partner.credentials(), now));
      if (before == null || !before.fingerprint().equals(now)) {
        changed.put(partner.name(), now);
        if (before != null) {
          gates.of(partner.config()).credentialChanged();
        }
      }
    }
  }

  /** Pauses a partner that refused a call's credential, unless that has changed since. */
  public void refused(Partner partner, Gate.Permit permit, String why, int status) {
    String name = Pauses.ofPartner(partner.name());
    String used = partner.credentials().fingerprint();
    synchronized (seen) {
      Seen current = seen.get(partner.name());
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
    LOG.warn("{} is paused, and its messages wait: {}", partner.name(), why);
    pauses.save(name);
  }
}
