package dev.triage.messaging.activemq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.testing.PolicyBroker;
import dev.triage.testing.Queues;
import dev.triage.testing.Rig;
import dev.triage.testing.SuppliedClock;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ConsumerBrokerExchange;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessageDispatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** No wait for the broker's answer lasts for ever, or depends on a reader that is held back. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SubscriptionTest {
  private static final String MEGABYTE = "x".repeat(1 << 20);
  private static final int BACKLOG = 12;

  @Test
  void aSubscriptionWhoseAnswerComesBehindALargeBacklogReceivesAllOfIt() throws Exception {
    try (PolicyBroker server = new PolicyBroker(policy -> {}, AnswersLast::new);
        ActiveMqSubscription subscription = joinBacklog(server, "")) {
      subscription.subscribe(null, false);

      assertThat(receive(subscription, BACKLOG))
          .extracting(message -> Integer.valueOf(message.getText().substring(1 << 20)))
          .isSorted();
    }
  }

  @Test
  void subscribingDoesNotForgetAFreezeThatCameAfterTheWaitQueuesWereOpened() throws Exception {
    AtomicLong millis = new AtomicLong();
    try (PolicyBroker server = new PolicyBroker(policy -> {});
        ActiveMqSubscription subscription =
            new ActiveMqConsumers(
                    new ActiveMqBroker(server.url(), ActiveMqBroker.Access.OPEN),
                    new SuppliedClock(millis::get))
                .lease("in")) {
      millis.addAndGet(60_000);
      subscription.openWaitQueues();
      assertThat(subscription.isAlive()).isTrue();

      millis.addAndGet(60_000);
      subscription.subscribe(null, false);

      assertThat(subscription.isAlive()).isFalse();
    }
  }

  @Test
  void anAcknowledgementNeedsNoAnswerWhateverTheUrlAsksFor() throws Exception {
    String options = "?jms.sendAcksAsync=false&jms.dispatchAsync=false";
    CountDownLatch written = new CountDownLatch(BACKLOG - 1);
    try (PolicyBroker server = new PolicyBroker(policy -> {}, countsDispatches(written));
        ActiveMqSubscription subscription = joinBacklog(server, options)) {
      subscription.subscribe(null, false);
      ActiveMQMessage first = receive(subscription, 1).get(0);
      written.await();

      assertThat(subscription.acknowledge(new ActiveMqMessage(first))).isTrue();
      var left = server.queue("in").getDestinationStatistics().getMessages();
      Rig.until("the acknowledgement", () -> left.getCount() == BACKLOG - 1);
    }
  }

  @Test
  void acknowledgementsAreConfirmedBehindALargeBacklog() throws Exception {
    CountDownLatch written = new CountDownLatch(BACKLOG - 1);
    try (PolicyBroker server = new PolicyBroker(policy -> {}, countsDispatches(written));
        ActiveMqSubscription subscription = joinBacklog(server, "")) {
      subscription.subscribe(null, false);
      ActiveMQMessage first = receive(subscription, 1).get(0);
      written.await();
      subscription.acknowledge(new ActiveMqMessage(first));

      assertThat(subscription.confirmAcknowledgements()).isTrue();
      assertThat(server.queue("in").getDestinationStatistics().getMessages().getCount())
          .isEqualTo(BACKLOG - 1);
    }
  }

  @Test
  void anAcknowledgementThatTheBrokerHasNotTakenIsNotConfirmed() throws Exception {
    CountDownLatch over = new CountDownLatch(1);
    BrokerPlugin hangs =
        next ->
            new BrokerFilter(next) {
              @Override
              public void acknowledge(ConsumerBrokerExchange exchange, MessageAck ack)
                  throws Exception {
                over.await();
              }
            };
    try (PolicyBroker server = new PolicyBroker(policy -> {}, hangs);
        ActiveMqSubscription subscription = joinBacklog(server, "")) {
      try {
        subscription.subscribe(null, false);
        subscription.acknowledge(new ActiveMqMessage(receive(subscription, 1).get(0)));

        assertThat(subscription.isAlive()).isTrue();
        assertThat(subscription.confirmAcknowledgements()).isFalse();
      } finally {
        over.countDown();
      }
    }
  }

  @Test
  void aRefusedSubscriptionFailsAtOnce() throws Exception {
    BrokerPlugin refuses =
        onSubscribe(
            info -> {
              throw new SecurityException("not for you");
            });
    try (PolicyBroker server = new PolicyBroker(policy -> {}, refuses);
        ActiveMqSubscription subscription =
            new ActiveMqConsumers(
                    new ActiveMqBroker(server.url(), ActiveMqBroker.Access.OPEN), Clock.system())
                .join("in")) {
      assertThatThrownBy(() -> subscription.subscribe(null, false))
          .hasCauseInstanceOf(JMSSecurityException.class);
    }
  }

  @Test
  void aRequestThatIsNeverAnsweredFailsItsConnection() throws Exception {
    CountDownLatch over = new CountDownLatch(1);
    Duration limit = Duration.ofMillis(300);
    try (PolicyBroker server = new PolicyBroker(policy -> {}, onSubscribe(info -> over.await()));
        ActiveMqSubscription subscription =
            new ActiveMqConsumers(
                    new ActiveMqBroker(server.url(), ActiveMqBroker.Access.OPEN, limit),
                    Clock.system())
                .join("in")) {
      try {
        assertThatThrownBy(() -> subscription.subscribe(null, false))
            .hasCauseInstanceOf(JMSException.class);
        Rig.until("the connection's end", () -> !subscription.isAlive());
      } finally {
        over.countDown();
      }
    }
  }

  @Test
  void aBrowseThatNeverEndsOrLosesItsConnectionIsNotTakenForAnEmptyQueue() throws Exception {
    BrokerPlugin neverEnds = onSubscribe(info -> info.setBrowser(false));
    try (PolicyBroker server = new PolicyBroker(policy -> {}, neverEnds)) {
      ActiveMQConnection connection =
          new ActiveMqBroker(server.url(), ActiveMqBroker.Access.OPEN).connect();
      assertThatThrownBy(() -> Browse.first(1, connection, "in", null, Duration.ofMillis(200)))
          .hasMessageContaining("did not answer");

      var browse =
          new FutureTask<>(() -> Browse.first(1, connection, "cut", null, Duration.ofDays(1)));
      new Thread(browse).start();
      Rig.until("the browser", () -> !server.queue("cut").getConsumers().isEmpty());
      connection.onException(new IOException("cut"));
      assertThatThrownBy(browse::get).hasCauseInstanceOf(JMSException.class);
      ActiveMqBroker.close(connection); // Its own close may throw while it is still failing.
    }
  }

  private static ActiveMqSubscription joinBacklog(PolicyBroker server, String options)
      throws Exception {
    try (Queues queues = new Queues(server.url())) {
      queues.sendAll("in", BACKLOG, (session, i) -> session.createTextMessage(MEGABYTE + i));
    }
    return new ActiveMqConsumers(
            new ActiveMqBroker(server.url() + options, ActiveMqBroker.Access.OPEN), Clock.system())
        .join("in");
  }

  private static List<ActiveMQTextMessage> receive(ActiveMqSubscription subscription, int count)
      throws Exception {
    List<ActiveMQTextMessage> received = new ArrayList<>();
    while (received.size() < count) {
      if (subscription.next(100) instanceof ActiveMQTextMessage message) {
        received.add(message);
      }
    }
    return received;
  }

  private static BrokerPlugin countsDispatches(CountDownLatch written) {
    return next ->
        new BrokerFilter(next) {
          @Override
          public void preProcessDispatch(MessageDispatch dispatch) {
            written.countDown();
            super.preProcessDispatch(dispatch);
          }
        };
  }

  private interface Hook {
    void run(ConsumerInfo info) throws Exception;
  }

  private static BrokerPlugin onSubscribe(Hook hook) {
    return next ->
        new BrokerFilter(next) {
          @Override
          public Subscription addConsumer(ConnectionContext context, ConsumerInfo info)
              throws Exception {
            hook.run(info);
            return super.addConsumer(context, info);
          }
        };
  }

  /** Confirms a subscription only after 10 MB of messages, if its prefetch allows any. */
  private static final class AnswersLast extends BrokerFilter {
    private final CountDownLatch written = new CountDownLatch(10);

    AnswersLast(org.apache.activemq.broker.Broker next) {
      super(next);
    }

    @Override
    public Subscription addConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
      Subscription subscription = super.addConsumer(context, info);
      if (info.getPrefetchSize() > 0) {
        written.await();
      }
      return subscription;
    }

    @Override
    public void preProcessDispatch(MessageDispatch dispatch) {
      written.countDown();
      super.preProcessDispatch(dispatch);
    }
  }
}
