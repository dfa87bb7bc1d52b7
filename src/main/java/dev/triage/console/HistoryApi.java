package dev.triage.console;

import dev.triage.history.DeliveryHistory;
import dev.triage.history.Query;
import dev.triage.util.Clock;
import java.util.Set;

/** The path /api/history, which docs/api.md describes. */
record HistoryApi(DeliveryHistory history, Clock clock) {
  private static final Set<String> PARAMETERS =
      Set.of(
          "key",
          "correlationId",
          "feed",
          "search",
          "since",
          "until",
          "unsettled",
          "after",
          "limit");

  Object page(Request request) {
    for (String name : request.queryNames()) {
      if (!PARAMETERS.contains(name)) {
        throw new IllegalArgumentException("Unknown parameter '" + name + "'.");
      }
    }
    long until = time(request, "until");
    return history.find(
        new Query(
            request.query("key"),
            request.query("correlationId"),
            request.query("feed"),
            request.query("search"),
            time(request, "since"),
            until == 0 ? Long.MAX_VALUE : until,
            "true".equals(request.query("unsettled")),
            request.query("after"),
            request.number("limit", 50, 1_000)));
  }

  private long time(Request request, String name) {
    return DeadLetterRequest.time(name, request.query(name), clock.now());
  }
}
