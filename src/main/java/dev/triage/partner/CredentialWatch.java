package dev.triage.partner;

import dev.triage.gate.Gate;
import dev.triage.gate.Pauses;
import dev.triage.ledger.Audit;
import dev.triage.ledger.PauseStore.Pause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Pauses a partner that refuses a credential, and ends the pause when that credential changes. */
public final class CredentialWatch {
  private static final Logger LOG = LoggerFactory.getLogger(CredentialWatch.class);

  private record Seen(Credentials credentials, String fingerprint) {}

  private final Pauses pauses;
  private final Audit audit;
  private final Consumer<Partner> onChange;

  /**
   * By partner. Its lock puts a refusal wholly before a change, which then ends the pause, or
   * wholly after. It is never held while the ledger is waited for.
   */
  private final Map<String, Seen> seen = new HashMap<>();

  /** New fingerprints whose partners' pauses have yet to be looked at. Guarded by this. */
  private final Map<String, String> news = new HashMap<>();

  private @Nullable Partners inUse;

  /** {@code onChange} must outdate the permits that are out for the partner. */
  public CredentialWatch(Pauses pauses, Audit audit, Consumer<Partner> onChange) {
    this.pauses = pauses;
    this.audit = audit;
    this.onChange = onChange;
  }

  /** A look at the version before has ended when this returns, and cannot undo it. */
  public synchronized void adopt(Partners partners) {
    inUse = partners;
    partners.known().forEach(this::read);
  }

  /**
   * Ends the pause of each partner whose credential has changed since it was refused. Only a change
   * seen here counts, or one across a restart: an instance whose files merely differ from another's
   * must not keep ending that one's pause.
   */
  public synchronized void look() {
    if (inUse != null) {
      inUse.known().forEach(this::read);
    }
    for (String partner : List.copyOf(news.keySet())) {
      String name = Pauses.ofPartner(partner);
      Pause pause = pauses.find(name);
      String refused = pause == null ? null : pause.credential();
      if (refused != null
          && !refused.isEmpty()
          && !refused.equals(news.get(partner))
          && pauses.end(name)) {
        LOG.info("The credential of {} has changed, so its pause ends.", partner);
        audit.add(new Audit.Actor("triage", "Its credential changed."), "resume", name);
      }
      news.remove(partner);
    }
  }

  private void read(Partner partner) {
    String now = partner.credentials().fingerprint();
    synchronized (seen) {
      Seen before = seen.put(partner.name(), new Seen(partner.credentials(), now));
      if (before == null || !before.fingerprint().equals(now)) {
        news.put(partner.name(), now);
        if (before != null) {
          onChange.accept(partner);
        }
      }
    }
  }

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
