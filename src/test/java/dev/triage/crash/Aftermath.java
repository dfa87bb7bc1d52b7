package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.crash.History.Letter;
import dev.triage.messaging.WaitQueues;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import dev.triage.testing.TriageProcess.Result;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Reads what a run has left so far: on the queues as a plain JMS client, and as an operator. */
final class Aftermath {
  private final Deployment deployment;
  private final Workload workload;
  private final Queues queues;
  private final StringBuilder envelopes = new StringBuilder();

  Aftermath(Deployment deployment, Workload workload, Queues queues) {
    this.workload = workload;
    this.deployment = deployment;
    this.queues = queues;
  }

  /** Up to 400 of each queue and wait queue, which is far more than should be left. */
  List<Integer> queued() throws JMSException {
    List<Integer> ids = new ArrayList<>();
    for (Feed feed : Feed.values()) {
      String queue = deployment.routes.queueOf(feed);
      ids.addAll(
          deployment.artemis == null ? idsOf(queues.browse(queue)) : onArtemis(List.of(queue)));
      ids.addAll(waiting(feed));
    }
    return ids;
  }

  /** The messages on a feed's wait queues. */
  List<Integer> waiting(Feed feed) throws JMSException {
    String queue = deployment.routes.queueOf(feed);
    return deployment.artemis == null
        ? idsOf(onWaitQueues(queues, queue))
        : onArtemis(
            IntStream.range(0, WaitQueues.COUNT)
                .mapToObj(i -> WaitQueues.nameOf(queue, i))
                .toList());
  }

  private List<Integer> onArtemis(List<String> names) {
    return deployment.artemis.correlationIds(names).stream().map(Workload::id).toList();
  }

  private static List<Integer> idsOf(List<Message> messages) throws JMSException {
    List<Integer> ids = new ArrayList<>();
    for (Message message : messages) {
      ids.add(Workload.id(message.getJMSCorrelationID()));
    }
    return ids;
  }

  /** The copies of messages, without the markers that lie between them. */
  static List<Message> onWaitQueues(Queues queues, String feedQueue) throws JMSException {
    List<Message> copies = new ArrayList<>();
    for (int queue = 0; queue < WaitQueues.COUNT; queue++) {
      for (Message message : queues.browse(WaitQueues.nameOf(feedQueue, queue))) {
        if (message.propertyExists("triageWaitHeaders")) {
          copies.add(message);
        }
      }
    }
    return copies;
  }

  List<Letter> letters() throws JMSException {
    // Reading the queues during Triage's scan of them would hide dead letters from that scan.
    Wait.until(
        "the index of dead letters",
        () -> !command("dlq list --json --limit 1").err().contains("still reading"));
    Set<String> listed = new HashSet<>();
    for (JsonNode letter : command("dlq list --json").json()) {
      listed.add(letter.path("id").asText());
    }
    String brokers = deployment.artemis == null ? "ActiveMQ.DLQ" : "DLQ";
    assertThat(queues.browse(brokers)).as("the broker's own dead letters").isEmpty();
    List<Letter> letters = new ArrayList<>();
    for (Feed feed : Feed.values()) {
      for (Message message : queues.peek("DLQ." + deployment.routes.queueOf(feed))) {
        letters.add(letter(message, listed));
      }
    }
    return letters;
  }

  /** Up to 400 of a feed's dead letters, by Triage's ids. It does not ask which are listed. */
  Map<String, Letter> lettersById(Feed feed) throws JMSException {
    Map<String, Letter> letters = new HashMap<>();
    for (Message message : queues.browse("DLQ." + deployment.routes.queueOf(feed))) {
      letters.put(message.getStringProperty("triageId"), letter(message, Set.of()));
    }
    return letters;
  }

  private Letter letter(Message message, Set<String> listed) throws JMSException {
    for (var names = message.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      if (!name.equals("Authorization")) {
        envelopes.append(name).append('=').append(message.getStringProperty(name)).append('\n');
      }
    }
    int id = Workload.id(message.getJMSCorrelationID());
    boolean intact =
        workload.body(id).equals(((TextMessage) message).getText())
            && ("Bearer " + Workload.SENDERS_SECRET)
                .equals(message.getStringProperty("Authorization"));
    String status = message.getStringProperty("triageStatus");
    return new Letter(
        id,
        message.getStringProperty("triageReason"),
        status == null ? 0 : Integer.parseInt(status),
        intact,
        listed.contains(message.getStringProperty("triageId")));
  }

  /** To be read after {@link #letters}. */
  Map<String, String> shown(Webhook webhook) throws SQLException {
    Map<String, String> shown = new TreeMap<>();
    shown.put("a dead letter", envelopes.toString());
    shown.put("the ledger", LedgerFaults.dump(deployment));
    shown.put("an alert", webhook.text());
    for (TriageProcess triage : deployment.instances) {
      shown.put(triage.logFile().toString(), triage.log());
      shown.put(triage.url() + " status", triage.get("/api/status").body());
      shown.put(triage.url() + " metrics", triage.get("/metrics").body());
    }
    Result one = command("dlq list --json --reason exhausted --limit 1");
    shown.put("the history", command("history --json --limit 20000").out());
    shown.put("dlq list", one.out());
    shown.put("dlq show", command("dlq show " + one.json().at("/0/id").asText()).out());
    return shown;
  }

  private Result command(String line) {
    Result result = deployment.instances.get(0).cli(line.split(" "));
    assertThat(result.exit()).as("%s: %s", line, result.err()).isZero();
    return result;
  }
}
