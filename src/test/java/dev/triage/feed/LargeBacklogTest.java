package dev.triage.feed;

import static dev.triage.testing.Rig.TESTER;
import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.MemoryBudget;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.testing.PolicyBroker;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.TransactionId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A backlog whose prefetch is larger than a feed reads ahead, so its socket is often not read. */
@Tag("system")
class LargeBacklogTest extends OnRig {
  private static final int BACKLOG = 700;
  private static final String BODY = "x".repeat((int) MemoryBudget.FEED_BYTES / 200);

  private final AtomicInteger leases = new AtomicInteger();

  private final BrokerPlugin slowCommits =
      next ->
          new BrokerFilter(next) {
            @Override
            public void addConnection(ConnectionContext context, ConnectionInfo info)
                throws Exception {
              leases.addAndGet("triage.feed.in".equals(info.getClientId()) ? 1 : 0);
              super.addConnection(context, info);
            }

            @Override
            public void commitTransaction(
                ConnectionContext context, TransactionId id, boolean onePhase) throws Exception {
              super.commitTransaction(context, id, onePhase);
              if ("triage.feed.in".equals(context.getClientId())) {
                Thread.sleep(500); // The feed fills up again before the answer is sent.
              }
            }
          };

  @Test
  void aSlowCommitDoesNotCostTheFeedItsConnection() throws Exception {
    try (PolicyBroker broker = new PolicyBroker(policy -> {}, slowCommits)) {
      rig.broker(broker.url(), ActiveMqBroker.Access.OPEN);
      start(TO_PARTNER, IDEMPOTENT, UNORDERED);
      rig.triage().controls().pause("shop", TESTER);
      rig.stop();
      leases.set(0);
      rig.queues().sendAll("in", BACKLOG, (session, i) -> session.createTextMessage(BODY));

      rig.start();
      until("the moves", () -> rig.status("in").waitingCount() == BACKLOG || leases.get() > 1);

      assertThat(leases).hasValue(1);
      rig.stop();
    }
  }
}
