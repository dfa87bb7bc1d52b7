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
import dev.triage.status.Search;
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
    Status status =
        triage.status(new Search(search, request.number("offset", 0, 1_000_000), limit));
    List<Backlog> dead = deadLetters(status);
    Catalogue catalogue = triage.deadLetters().catalogue();
    int letters = Math.min(limit, 1_000);
    Report report =
        new Report(
            status,
            triage.alerts().open(),
            triage.alerts().destinations(),
            triage.alerts().failures(),
            dead == null
                ? null
                : dead.stream().collect(Collectors.toMap(Backlog::feed, Backlog::count)),
            search == null || dead == null ? List.of() : catalogue.named(search, letters),
            search == null || dead == null ? List.of() : catalogue.formerlyNamed(search, letters));
    JsonNode answer = Router.json().valueToTree(report);
    var counted = triage.backlogs();
    for (JsonNode feed : answer.path("feeds")) {
      ObjectNode backlog = Router.json().valueToTree(counted.apply(feed.path("name").asText()));
      ((ObjectNode) feed).setAll(backlog);
    }
    return masked(answer);
  }

  Response metrics() {
    Status status = triage.status(null, 0);
    String text =
        triage.metrics().scrape(status.feeds().stream().map(feed -> feed.name()).toList())
            + Gauges.scrape(
                status,
                triage.backlogs(),
                deadLetters(status),
                triage.alerts(),
                triage.clock().millis());
    return Response.text(200, "text/plain; version=0.0.4; charset=utf-8", text);
  }

  private @Nullable List<Backlog> deadLetters(Status status) {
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
