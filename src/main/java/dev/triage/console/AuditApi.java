package dev.triage.console;

import dev.triage.console.access.Role;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.ledger.sql.AuditTrail.Filter;
import dev.triage.util.Clock;
import java.util.List;
import java.util.Set;

/** The answer to /api/audit. */
record AuditApi(AuditTrail trail, Clock clock) {
  private static final Set<String> PARAMETERS =
      Set.of("key", "who", "action", "outcome", "since", "until", "search", "offset", "limit");
  private static final List<String> ACTIONS =
      List.of(
          "replay edit discard cancel skip pause resume send unsubscribe create-token revoke-token"
              .split(" "));

  /** Redacted by the trail itself, so that a search cannot match what is hidden. */
  Response page(Request request) {
    for (String name : request.queryNames()) {
      if (!PARAMETERS.contains(name)) {
        throw new IllegalArgumentException("Unknown parameter '" + name + "'.");
      }
    }
    String action = request.query("action");
    if (action != null && !ACTIONS.contains(action)) {
      throw new IllegalArgumentException(
          "'%s' is not an action. They are %s.".formatted(action, ACTIONS));
    }
    String outcome = request.query("outcome");
    Filter filter =
        new Filter(
            request.query("key"),
            request.query("who"),
            action,
            outcome == null ? null : AuditTrail.Outcome.named(outcome),
            DeadLetterRequest.time("since", request.query("since"), clock.now()),
            DeadLetterRequest.time("until", request.query("until"), clock.now()),
            request.query("search"),
            !request.has(Role.OPERATOR));
    int offset = request.number("offset", 0, Integer.MAX_VALUE);
    return Response.json(200, trail.find(filter, offset, request.number("limit", 100, 10_000)));
  }
}
