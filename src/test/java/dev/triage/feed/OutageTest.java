package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.alert.Alert;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.command.Message;
import org.junit.jupiter.api.Test;

/** Triage's own broker or ledger lets it down. */
class OutageTest extends OnRig {
  @Test
  void aDeadLetterThatMayNotBeWrittenStaysQueuedAndIsWrittenOnceWithNoNewCall() throws Exception {
    AtomicBoolean denied = new AtomicBoolean(true);
    BrokerService broker = new BrokerService();
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setPlugins(
        new BrokerPlugin[] {
          next ->
              new BrokerFilter(next) {
                @Override
                public void send(ProducerBrokerExchange exchange, Message message)
                    throws Exception {
                  if (denied.get()
                      && message.getDestination().getPhysicalName().startsWith("DLQ.")) {
                    throw new SecurityException(
                        "User triage is not authorized to write to: DLQ.in");
                  }
                  super.send(exchange, message);
                }
              }
        });
    var connector = broker.addConnector("tcp://127.0.0.1:0");
    broker.start();
    try {
      rig.broker(
          "tcp://127.0.0.1:" + connector.getServer().getSocketAddress().getPort(),
          ActiveMqBroker.Access.OPEN);
      rig.partner.answer(call -> Answer.status(call.body().equals("bad") ? 400 : 200));
      start(TO_PARTNER, IDEMPOTENT, "order: none");
      rig.queues().send("in", "bad");
      assertThat(awaitAlert("cannot-settle").text()).contains("not authorized", "DLQ.in");
      sendAndSettle("good");
      rig.stop();
      assertThat(rig.queues().peek("in")).hasSize(1);

      rig.start();
      until("the wait", () -> rig.status("in").waitingCount() == 1);
      denied.set(false);
      rig.awaitSettled("in", 1);
      assertThat(bodies()).containsExactly("bad", "good");
      assertThat(onlyDeadLetter("rejected").getBody(String.class)).isEqualTo("bad");
    } finally {
      rig.stop();
      broker.stop();
    }
  }

  @Test
  void whileTheLedgerCannotBeWrittenNoChargeStartsAndNoResultIsLost() throws Exception {
    Semaphore reply = new Semaphore(0);
    rig.partner.answer(
        call -> {
          if (call.body().equals("in flight")) {
            reply.acquireUninterruptibly();
          }
          return Answer.status(200);
        });
    rig.feed("safe", "- to: PARTNER/prices?httpMethod=PUT");
    start(TO_PARTNER, UNSAFE, "order: none");
    rig.queues().send("in", "in flight");
    rig.awaitCalls(1);

    onLedger(
        "CREATE TRIGGER full_1 BEFORE INSERT ON calls BEGIN SELECT RAISE(ABORT, 'disk is full'); END",
        "CREATE TRIGGER full_2 BEFORE UPDATE ON calls BEGIN SELECT RAISE(ABORT, 'disk is full'); END");
    reply.release();
    rig.queues().send("in", "not yet");
    assertThat(awaitAlert("ledger-away").text()).contains("disk is full");
    rig.queues().send("safe", "needs no ledger");
    rig.awaitSettled("safe", 1);
    assertThat(bodies()).containsExactly("in flight", "needs no ledger");
    assertThat(rig.status("in").delivered()).isZero();

    onLedger("DROP TRIGGER full_1", "DROP TRIGGER full_2");
    rig.awaitSettled("in", 2);
    assertThat(calls())
        .extracting(Call::body)
        .containsExactly("in flight", "needs no ledger", "not yet");
    assertThat(rig.deadLetters("in")).isEmpty();
    until("readiness", rig.triage()::ready);
  }

  private void onLedger(String... sql) throws SQLException {
    try (Connection ledger =
            DriverManager.getConnection("jdbc:sqlite:" + rig.data().resolve("ledger.db"));
        Statement statement = ledger.createStatement()) {
      for (String line : sql) {
        statement.execute(line);
      }
    }
  }

  private Alert awaitAlert(String reason) {
    until(
        reason,
        () -> rig.triage().alerts().open().stream().anyMatch(a -> a.reason().equals(reason)));
    return rig.triage().alerts().open().stream()
        .filter(a -> a.reason().equals(reason))
        .findFirst()
        .orElseThrow();
  }
}
