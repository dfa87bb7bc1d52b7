package dev.triage.console;

import dev.triage.console.access.Role;
import dev.triage.ledger.sql.AuditTrail;
import dev.triage.ledger.sql.AuditTrail.Filter;
import dev.triage.util.Clock;
import java.util.Set;

/** The answer to /api/audit. */
record AuditApi(AuditTrail trail, Clock clock) {
  private static final Set<String> PARAMETERS =
      Set.of("key", "who", "action", "outcome", "since", "until", "search", "offset", "limit");

  /** Redacted by the trail itself, so that a search cannot match what is hidden. */
  Response page(Request request) {
    for (String name : request.queryNames()) {
      if (!PARAMETERS.contains(name)) {
        throw new IllegalArgumentException("Unknown parameter '" + name + "'.");
      }
    }
    String outcome = request.query("outcome");
    Filter filter =
        new Filter(
            request.query("key"),
            request.query("who"),
            request.query("action"),
            outcome == null ? null : AuditTrail.Outcome.named(outcome),
            DeadLetterRequest.time("since", request.query("since"), clock.now()),
            DeadLetterRequest.time("until", request.query("until"), clock.now()),
            request.query("search"),
            !request.has(Role.OPERATOR));
    int offset = request.number("offset", 0, Integer.MAX_VALUE);
    return Response.json(200, trail.find(filter, offset, request.number("limit", 100, 10_000)));
  }
}
