package dev.triage.console;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.triage.alert.Alert;
import dev.triage.app.Status;
import dev.triage.app.Triage;
import dev.triage.deadletter.recovery.Catalogue;
import dev.triage.deadletter.recovery.DeadLetterCounts.Backlog;
import dev.triage.ledger.LedgerException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How an instance stands, for people and for Prometheus. Both work while the ledger is unavailable.
 */
record StatusApi(Triage triage) {
  /**
   * The answer to /api/status.
   *
   * @param deadLetters open dead letters by feed; null while the ledger is unavailable
   * @param matchingLetters the first dead letters that match the search, if there is one
   * @param formerLetters the latest that match it and have been replayed or discarded
   */
  record Report(
      @JsonUnwrapped Status status,
      List<Alert> alerts,
      List<String> alertDestinations,
      List<String> alertFailures,
      @Nullable Map<String, Long> deadLetters,
      List<Catalogue.Summary> matchingLetters,
      List<Catalogue.Former> formerLetters) {}

  Object status(Request request) {
    String search = request.query("search");
    int limit = request.number("limit", 20, 10_000);
    Status status = triage.status(search, limit);
    List<Backlog> backlogs = backlogs(status);
    Catalogue catalogue = triage.deadLetters().catalogue();
    int letters = Math.min(limit, 1_000);
    Report report =
        new Report(
            status,
            triage.alerts().open(),
            triage.alerts().destinations(),
            triage.alerts().failures(),
            backlogs == null
                ? null
                : backlogs.stream().collect(Collectors.toMap(Backlog::feed, Backlog::count)),
            search == null || backlogs == null ? List.of() : catalogue.named(search, letters),
            search == null || backlogs == null
                ? List.of()
                : catalogue.formerlyNamed(search, letters));
    return masked(Router.json().valueToTree(report));
  }

  Response metrics() {
    Status status = triage.status(null, 0);
    String text =
        triage.metrics().scrape(status.feeds().stream().map(feed -> feed.name()).toList())
            + Gauges.scrape(status, backlogs(status), triage.alerts(), triage.clock().millis());
    return Response.text(200, "text/plain; version=0.0.4; charset=utf-8", text);
  }

  private @Nullable List<Backlog> backlogs(Status status) {
    try {
      return status.ledgerProblem() == null ? triage.deadLetters().counts().backlogs() : null;
    } catch (LedgerException e) {
      return null;
    }
  }

  private JsonNode masked(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.properties().forEach(field -> field.setValue(masked(field.getValue())));
    } else if (node instanceof ArrayNode array) {
      for (int i = 0; i < array.size(); i++) {
        array.set(i, masked(array.get(i)));
      }
    }
    return node.isTextual() ? TextNode.valueOf(triage.secrets().mask(node.asText())) : node;
  }
}
