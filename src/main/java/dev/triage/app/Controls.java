package dev.triage.app;

import dev.triage.config.Spelling;
import dev.triage.deadletter.recovery.Recovery;
import dev.triage.delivery.Feeds;
import dev.triage.gate.GateId;
import dev.triage.gate.Gates;
import dev.triage.gate.PartnerStatus;
import dev.triage.gate.Pauses;
import dev.triage.gate.TenantsStatus;
import dev.triage.ledger.Audit.Actor;
import dev.triage.ledger.LedgerException;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.ledger.sql.AuditTrail.Outcome;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Pause, resume and skip. Each returns a sentence for the user, or throws NoSuchElementException
 * with one. A name means the feed and the partner that have it; feed:NAME or partner:NAME, one.
 * PARTNER/TENANT means one tenant.
 */
public record Controls(
    Feeds feeds, Gates gates, Pauses pauses, AuditTrail audit, Recovery recovery, SkipWatch skips) {
  private static final int TENANTS_NAMED = 5;

  public String pause(String name, Actor actor) {
    List<String> said = new ArrayList<>();
    for (String target : targets(name)) {
      String why = "Paused by " + actor.who() + noteOf(actor);
      if (pauses.begin(target, why, 0, null)) {
        audit.add(actor, "pause", target);
        said.add(words(target) + " is paused. Calls in flight finish, and its messages wait.");
      } else {
        pauseAgain(target, why, actor);
        said.add(words(target) + " was paused already.");
      }
    }
    return String.join(" ", said);
  }

  private void pauseAgain(String target, String why, Actor actor) {
    try {
      pauses.renew(target, why);
      audit.add(actor, "pause", target, Outcome.DONE, "It was paused already.");
    } catch (LedgerException e) {
      String result =
          "It was paused already. With the ledger unavailable, that pause stayed as it was.";
      audit.add(actor, "pause", target, Outcome.INCOMPLETE, result);
    }
  }

  public String resume(String name, Actor actor) {
    String partner = name.replaceFirst("^partner:", "").split("/", 2)[0];
    if (name.endsWith(GateId.allTenantsOf(partner)) && gates.exists(partner)) {
      List<String> ended = pauses.end(pausesOfTenants(partner));
      if (!ended.isEmpty()) {
        audit.add(actor, "resume", Pauses.ofPartner(GateId.allTenantsOf(partner)));
      }
      return "Resumed %s of %s.%s"
          .formatted(TenantsStatus.number(ended.size()), partner, stillPaused(partner));
    }
    List<String> said = new ArrayList<>();
    for (String target : targets(name)) {
      if (pauses.end(target)) {
        audit.add(actor, "resume", target);
        said.add(words(target) + " is resumed.");
      }
    }
    boolean tenant = name.contains("/");
    return (said.isEmpty() ? name + " is not paused." : String.join(" ", said))
        + (tenant ? stillPaused(partner) : tenantsStillPaused(partner));
  }

  private List<String> pausesOfTenants(String partner) {
    return gates.tenants().stream()
        .filter(gate -> gate.partner().equals(partner))
        .map(gate -> Pauses.ofPartner(gate.name()))
        .filter(pause -> pauses.find(pause) != null)
        .toList();
  }

  private String stillPaused(String partner) {
    return pauses.find(Pauses.ofPartner(partner)) == null
        ? ""
        : " The whole of %1$s is still paused: run `triage resume %1$s`.".formatted(partner);
  }

  private String tenantsStillPaused(String partner) {
    int count = pausesOfTenants(partner).size();
    return count == 0
        ? ""
        : " Still paused: %s. To resume all, run `triage resume '%s'`."
            .formatted(TenantsStatus.number(count), GateId.allTenantsOf(partner));
  }

  public String skip(String id, Actor actor) {
    String why = "Skipped by " + actor.who() + noteOf(actor);
    long at = skips.now();
    String feed = feeds.skip(id, why);
    if (feed == null && recovery.endHold(id, actor) != null) {
      return "The dead letter %s stays, and the messages behind it will go on. `triage dlq jobs` shows when."
          .formatted(id);
    }
    long waiting = feed == null ? feeds.skipIfWaiting(id, why) : 0;
    if (feed == null && waiting == 0) {
      throw new NoSuchElementException(
          "This instance has no waiting message %s. `triage status` lists those that wait."
              .formatted(id));
    }
    skips.begin(id, actor, at);
    if (feed == null) {
      return ("%s is not in memory. Triage is reading the %d messages on its wait queues, and will"
              + " dead-letter it if it is among them. A restart ends the search.")
          .formatted(id, waiting);
    }
    return "%s of feed %s will be dead-lettered, unless a call in flight delivers it first."
        .formatted(id, feed);
  }

  private List<String> targets(String name) {
    List<String> partners = gates.status().stream().map(PartnerStatus::name).toList();
    Set<String> known = new HashSet<>();
    feeds.names().forEach(feed -> known.add(Pauses.ofFeed(feed)));
    String gate = name.replaceFirst("^partner:", "");
    Stream.of(name, gate).filter(gates::knows).map(Pauses::ofPartner).forEach(known::add);
    List<String> named = List.of(name, Pauses.ofFeed(name), Pauses.ofPartner(name));
    List<String> targets =
        named.stream().filter(it -> known.contains(it) || pauses.find(it) != null).toList();
    if (targets.isEmpty()) {
      List<String> names =
          Stream.concat(feeds.names().stream(), partners.stream()).distinct().toList();
      throw new NoSuchElementException(
          "No feed or partner is named %s.%s There are: %s.%s%s"
              .formatted(
                  name,
                  Spelling.didYouMean(name, names),
                  String.join(", ", names),
                  formOfTenants(gate),
                  matchingTenants(gate)));
    }
    return targets;
  }

  private String formOfTenants(String name) {
    String partner = GateId.named(name).partner();
    String form = gates.formOfTenants(partner);
    return form == null
        ? ""
        : " A tenant of %s is named %s%s."
            .formatted(partner, form, form.contains(":PORT") ? ", without a default port" : "");
  }

  /** The tenants whose names have every part of this one. */
  private String matchingTenants(String name) {
    List<String> parts = List.of(name.split("/", -1));
    List<String> matching =
        gates.tenants().stream()
            .map(GateId::name)
            .filter(it -> List.of(it.split("/", -1)).containsAll(parts))
            .sorted()
            .toList();
    int shown = Math.min(matching.size(), TENANTS_NAMED);
    return matching.isEmpty()
        ? ""
        : " Tenants that match: %s%s."
            .formatted(
                String.join(", ", matching.subList(0, shown)),
                shown < matching.size() ? " and others" : "");
  }

  private static String noteOf(Actor actor) {
    return actor.note().isBlank() ? "." : ": " + actor.note().strip().replaceFirst("\\.?$", ".");
  }

  private static String words(String target) {
    return target
        .replaceFirst("^feed:", "Feed ")
        .replaceFirst("^partner:", target.contains("/") ? "Tenant " : "Partner ");
  }
}
