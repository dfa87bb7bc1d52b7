package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.deadletter.recovery.Job;
import dev.triage.deadletter.recovery.Recovery.Options;
import dev.triage.ledger.Selection;
import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.BrokerException;
import dev.triage.policy.Reason;
import dev.triage.testing.Rig;
import jakarta.jms.ResourceAllocationException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RefusingBrokerTest {
  private final BrokerService broker = new BrokerService();
  private final AtomicInteger sendsUntilRefusal = new AtomicInteger(-1);
  private DeadLetterFixture fixture;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    broker.setPersistent(false);
    broker.setUseJmx(false);
    broker.setAdvisorySupport(false);
    broker.setUseShutdownHook(false);
    BrokerPlugin refuses =
        next ->
            new BrokerFilter(next) {
              @Override
              public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
                if (sendsUntilRefusal.decrementAndGet() == 0) {
                  throw new ResourceAllocationException("No room");
                }
                refuseMarkers(message.getDestination());
                super.send(exchange, message);
              }

              @Override
              public Subscription addConsumer(ConnectionContext context, ConsumerInfo info)
                  throws Exception {
                refuseMarkers(info.getDestination());
                return super.addConsumer(context, info);
              }
            };
    broker.setPlugins(new BrokerPlugin[] {refuses});
    int port = broker.addConnector("tcp://127.0.0.1:0").getServer().getSocketAddress().getPort();
    broker.start();
    fixture = new DeadLetterFixture("tcp://127.0.0.1:" + port, Ledger.urlIn(folder), "orders");
    fixture.sync();
  }

  private static void refuseMarkers(ActiveMQDestination queue) {
    if (queue.getPhysicalName().startsWith("triage.holds.")) {
      throw new SecurityException("Not authorized");
    }
  }

  @AfterEach
  void stop() throws Exception {
    fixture.close();
    broker.stop();
  }

  @Test
  void aUserWhoMayNotUseTheMarkersCanStillConnectHoldAndReplay() throws Exception {
    Rig.until("the holds", () -> fixture.writer.rebuildHolds("orders", "DLQ.orders"));
    Holds holds = fixture.writer.holdsOf("orders");
    holds.allow(line -> true);
    Origin origin = fixture.origin(fixture.arrive("one"));
    fixture.writer.deadLetter(origin, fixture.details(Reason.REJECTED, "", "k"), "k");
    assertThat(holds.holderOf("k")).isEqualTo(origin.id());

    Origin replay = fixture.origin(fixture.replayOne(origin.id(), Options.PLAIN));
    assertThat(holds.isHeldBy("k", replay)).isTrue();
    fixture.writer.delivered(replay, "k");
    assertThat(holds.holderOf("k")).isNull();
  }

  @Test
  void aRefusedDeadLetterSaysWhyAndIsWrittenOnceLater() throws Exception {
    ActiveMQMessage message = fixture.arrive("one");
    sendsUntilRefusal.set(1);

    assertThatThrownBy(() -> fixture.reject(message, null))
        .isInstanceOf(BrokerException.class)
        .hasMessageContaining("No room");

    assertThat(fixture.queued()).isEmpty();
    String id = fixture.reject(message, null);
    assertThat(fixture.queued()).containsExactly(id);
  }

  @Test
  void oneRefusalInTheMiddleOfAReplayUndoesItsWholeTransaction() throws Exception {
    for (ActiveMQMessage message : fixture.numbered(20)) {
      fixture.reject(message, null);
    }
    sendsUntilRefusal.set(7);

    Job job =
        fixture
            .admin
            .recovery()
            .replay(Selection.ALL, DeadLetterFixture.FORCED, Duration.ZERO, DeadLetterFixture.ANA);

    assertThat(job.await(60_000).state()).hasToString("failed");
    fixture.replay(Selection.ALL, DeadLetterFixture.FORCED);
    assertThat(DeadLetterFixture.texts(fixture.queues.peek(fixture.source)))
        .isEqualTo(ReplayTest.numbers(20));
  }
}
