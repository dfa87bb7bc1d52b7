package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.config.Secrets;
import dev.triage.deadletter.recovery.Catalogue.Summary;
import dev.triage.deadletter.recovery.DeadLetterAdmin;
import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.Audit;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.Ledger;
import dev.triage.ledger.sql.SqlDeadLetterIndex;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.messaging.activemq.ActiveMqQueueClient;
import dev.triage.model.DeadLetterDetails;
import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import dev.triage.testing.DeadLetters;
import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.command.ActiveMQMessage;

/** Dead letters on a real broker and ledger, with the test in the feed's place. */
final class DeadLetterFixture implements AutoCloseable {
  static final Audit.Actor ANA = new Audit.Actor("ana", "mapping fixed");
  static final Options FORCED = new Options(0, true, false, null);

  final String source;
  final String dlq;
  final Queues queues;
  final Ledger ledger;
  final Secrets secrets = new Secrets();
  final DeadLetterWriter writer;
  final DeadLetterAdmin admin;
  private final ActiveMqQueueClient client;

  DeadLetterFixture(String brokerUrl, String ledgerUrl, String source) {
    this(brokerUrl, brokerUrl, ledgerUrl, source);
  }

  /** Only Triage's own connections go to {@code viaUrl}. */
  DeadLetterFixture(String brokerUrl, String viaUrl, String ledgerUrl, String source) {
    this.source = source;
    dlq = "DLQ." + source;
    queues = new Queues(brokerUrl);
    ledger = Ledger.open(ledgerUrl, Clock.system());
    Clock clock = Clock.system();
    client = new ActiveMqQueueClient(new ActiveMqBroker(viaUrl, ActiveMqBroker.Access.OPEN), clock);
    admin = DeadLetterAdmin.of(client, ledger, secrets, clock);
    writer = new DeadLetterWriter(new SqlDeadLetterIndex(ledger), client, secrets, clock, admin);
    writer.watch(source, dlq, "JMSXGroupID");
  }

  DeadLetterDetails details(Reason reason, String reply, String key) {
    return new DeadLetterDetails(
        source,
        dlq,
        Bucket.PERMANENT,
        reason,
        "It was refused.",
        "HTTP 400",
        "shop",
        null,
        "http://shop.test/orders",
        "to1",
        1,
        400,
        "POST /orders",
        reply,
        key,
        Instant.now(),
        List.of(
            new DeadLetterDetails.Try(
                System.currentTimeMillis(), 5, 400, "HTTP 400", "permanent", 0)),
        "calls");
  }

  Origin origin(ActiveMQMessage message) {
    return Origin.of(new ActiveMqMessage(message), source);
  }

  static Selection search(String words, String key, int limit) {
    return new Selection(List.of(), "", "", "", "", 0, 0, 0, key, "", words, limit);
  }

  /** Sends "0", "1" and so on, and takes them off the source queue again. */
  List<ActiveMQMessage> numbered(int count) throws JMSException {
    queues.sendAll(source, count, (session, i) -> session.createTextMessage("" + i));
    return take(source, count);
  }

  ActiveMQMessage arrive(Queues.Maker maker) throws JMSException {
    queues.send(source, maker);
    return take();
  }

  ActiveMQMessage arrive(String text) throws JMSException {
    return arrive(session -> session.createTextMessage(text));
  }

  ActiveMQMessage take() throws JMSException {
    return take(source, 1).get(0);
  }

  List<ActiveMQMessage> take(String queue, int count) throws JMSException {
    List<ActiveMQMessage> taken = new ArrayList<>();
    try (Session session = queues.connection().createSession(true, Session.SESSION_TRANSACTED)) {
      MessageConsumer consumer = session.createConsumer(session.createQueue(queue));
      while (taken.size() < count) {
        Message message = consumer.receive(30_000);
        assertThat(message).as("message %d on %s", taken.size(), queue).isNotNull();
        taken.add((ActiveMQMessage) message);
        if (taken.size() % 200 == 0) {
          session.commit();
        }
      }
      session.commit();
    }
    return taken;
  }

  /** Makes the dead letters "0", "1" and so on, and returns their ids. */
  List<String> fill(int count) throws Exception {
    reject(arrive("0"), null);
    DeadLetters.copyFirst(queues, dlq, count - 1, String::valueOf);
    sync();
    return listed();
  }

  /** Returns the dead letter's id. */
  String reject(ActiveMQMessage message, String key) throws BrokerException {
    return deadLetter(message, Reason.REJECTED, key);
  }

  String deadLetter(ActiveMQMessage message, Reason reason, String key) throws BrokerException {
    Origin origin = origin(message);
    writer.deadLetter(origin, details(reason, "No such product", key), null);
    return origin.id();
  }

  /** Returns once the dead letters are on the source queue, without waiting for a feed. */
  Job.Progress replay(Selection selection, Options options) throws InterruptedException {
    return finish(admin.recovery().replay(selection, options, Duration.ZERO, ANA));
  }

  ActiveMQMessage replayOne(String id, Options options) throws Exception {
    assertThat(replay(Selection.of(List.of(id)), options).counts().replayed).isEqualTo(1);
    return take();
  }

  Job.Progress sync() throws InterruptedException {
    return finish(admin.recovery().sync(ANA));
  }

  static Job.Progress finish(Job job) throws InterruptedException {
    Job.Progress progress = job.await(120_000);
    assertThat(progress.state())
        .as(progress.message())
        .isNotIn(Job.State.RUNNING, Job.State.FAILED);
    return progress;
  }

  List<Summary> list() throws IOException {
    List<Summary> all = new ArrayList<>();
    admin.catalogue().each(Selection.ALL, all::add);
    return all;
  }

  List<String> listed() throws IOException {
    return list().stream().map(Summary::id).toList();
  }

  /** The ids that a plain JMS client finds. */
  List<String> queued() throws JMSException {
    List<String> ids = new ArrayList<>();
    for (Message message : queues.peek(dlq)) {
      ids.add(message.getStringProperty("triageId"));
    }
    return ids;
  }

  static List<String> texts(List<? extends Message> messages) throws JMSException {
    List<String> texts = new ArrayList<>();
    for (Message message : messages) {
      texts.add(((TextMessage) message).getText());
    }
    return texts;
  }

  @Override
  public void close() {
    admin.close();
    client.close();
    queues.close();
    ledger.close();
  }
}
