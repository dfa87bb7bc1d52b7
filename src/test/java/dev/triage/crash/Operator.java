package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.crash.History.Called;
import dev.triage.crash.History.Incident;
import dev.triage.crash.History.Letter;
import dev.triage.testing.TriageProcess;
import dev.triage.util.Json;
import jakarta.jms.JMSException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Ends the holds on prices: replays the rejected, and gives up the exhausted. It skips the first of
 * each cause and discards the others. So no cause ever ends, and G7 need allow nothing for that.
 */
final class Operator {
  /** A hold's marker is removed about a second after its replay, and later on a busy machine. */
  private static final int MARKER_MILLIS = 10_000;

  private final Deployment deployment;
  private final Aftermath aftermath;
  private final Recorder recorder;
  private final Map<Integer, Integer> givenUpAt = new HashMap<>();
  private final Map<String, Letter> discarded = new HashMap<>();
  private final Map<Integer, String> skippedByStatus = new HashMap<>();

  /** A crash during a discard may leave a hold without its dead letter. That takes a skip. */
  private final Set<String> interrupted = new HashSet<>();

  Operator(Deployment deployment, Aftermath aftermath, Recorder recorder) {
    this.deployment = deployment;
    this.aftermath = aftermath;
    this.recorder = recorder;
  }

  /** Returns at once, for a crash to follow. False if there was nothing to discard. */
  boolean beginDiscard(TriageProcess owner) throws JMSException {
    Map<String, Letter> chosen = skipOrChoose(owner);
    if (!chosen.isEmpty()) {
      interrupted.addAll(chosen.keySet());
      discard(owner, chosen);
    }
    return !chosen.isEmpty();
  }

  /** Ends the present holds. A key's next message may begin another. */
  void endHolds(TriageProcess owner) throws JMSException {
    Map<String, Letter> chosen = skipOrChoose(owner);
    if (!chosen.isEmpty()) {
      awaitJob(owner, discard(owner, chosen));
    }
    if (aftermath.lettersById(Feed.PRICES).values().stream()
        .anyMatch(letter -> letter.reason().equals("rejected"))) {
      deployment.routes.partners().mendBelow(recorder.allSent().size());
      int from = recorder.now();
      var rejected = Map.of("feed", Feed.PRICES.queue(), "reason", "rejected");
      awaitJob(owner, owner.post("/api/dlq/replay", rejected));
      recorder.happened(new Incident(Fault.REPLAY, from, recorder.now(), 0, null));
    }
  }

  /** Skips the holders that are to be skipped, and returns those to discard. */
  private Map<String, Letter> skipOrChoose(TriageProcess owner) throws JMSException {
    List<String> holders = holders(owner);
    Map<String, Letter> letters = aftermath.lettersById(Feed.PRICES);
    Map<String, Letter> chosen = new HashMap<>();
    for (String id : holders) {
      Letter letter = letters.get(id);
      if (letter == null && (interrupted.contains(id) || outlivedItsReplay(owner, id))) {
        skip(owner, id);
      } else if (letter != null && letter.reason().equals("exhausted")) {
        givenUpAt.putIfAbsent(letter.id(), recorder.now());
        if (skippedByStatus.computeIfAbsent(letter.status(), status -> id).equals(id)) {
          skip(owner, id);
        } else {
          chosen.put(id, letter);
        }
      }
    }
    return chosen;
  }

  /** Whether the ledger was deleted just after the replay, so that its marker began a new hold. */
  private boolean outlivedItsReplay(TriageProcess owner, String id) {
    JsonNode letter = Json.read(owner.get("/api/dlq/letters/" + id).body(), JsonNode.class);
    String name = letter.findPath("correlationId").asText();
    List<Called> accepted =
        recorder.since(
            0, c -> c.outcome() == Outcome.ACCEPTED && Workload.correlationId(c.id()).equals(name));
    return recorder.incidents().stream()
        .filter(incident -> incident.fault() == Fault.LEDGER_DELETED)
        .anyMatch(
            it -> accepted.stream().anyMatch(c -> it.overlaps(c.at(), c.at() + MARKER_MILLIS)));
  }

  private static List<String> holders(TriageProcess owner) {
    List<String> ids = new ArrayList<>();
    for (JsonNode hold : owner.feed(Feed.PRICES.queue(), "?limit=400").path("holds")) {
      ids.add(hold.path("id").asText());
    }
    return ids;
  }

  private static void skip(TriageProcess owner, String id) {
    JsonNode reply = owner.post("/api/skip", Map.of("id", id));
    Wait.until("the end of a hold, after " + reply, () -> !holders(owner).contains(id));
  }

  private JsonNode discard(TriageProcess owner, Map<String, Letter> letters) {
    discarded.putAll(letters);
    JsonNode job = owner.post("/api/dlq/discard", Map.of("ids", letters.keySet()));
    assertThat(job.has("id")).as("a job, in %s", job).isTrue();
    return job;
  }

  private static void awaitJob(TriageProcess owner, JsonNode job) {
    String path = "/api/dlq/jobs/" + job.path("id").asText() + "?wait=5000";
    Wait.until("the end of " + job, () -> !owner.get(path).body().contains("\"running\""));
  }

  /** When it began to discard or skip each message. */
  Map<Integer, Integer> givenUpAt() {
    return Map.copyOf(givenUpAt);
  }

  List<Letter> discarded() {
    return List.copyOf(discarded.values());
  }

  int skips() {
    return skippedByStatus.size();
  }
}
