package dev.triage.feed;

import static dev.triage.testing.Rig.TESTER;
import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.triage.app.Closer;
import dev.triage.messaging.MemoryBudget;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqBroker.Access;
import dev.triage.messaging.artemis.ArtemisAdapter;
import dev.triage.status.Backlog;
import dev.triage.testing.ArtemisServer;
import dev.triage.testing.PolicyBroker;
import dev.triage.testing.Queues;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.command.Message;
import org.apache.activemq.plugin.StatisticsBrokerPlugin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The count of a feed's unsettled messages, on each kind of broker. */
class BacklogTest extends OnRig {
  private final Closer opened = new Closer();
  private Access login = Access.OPEN;

  @AfterEach
  void closeOthers() {
    rig.stop();
    opened.close();
  }

  private PolicyBroker classic(BrokerPlugin... plugins) throws Exception {
    PolicyBroker broker = opened.add(new PolicyBroker(policy -> {}, plugins));
    rig.broker(broker.url(), login);
    return broker;
  }

  private void send(int count, String body) {
    rig.queues().sendAll("in", count, (session, n) -> session.createTextMessage(body));
  }

  private static Backlog awaitBacklog(Rig on, String feed, Long messages, boolean atLeast) {
    Backlog[] seen = new Backlog[1];
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () -> {
              seen[0] = on.triage().backlogs().apply(feed);
              assertThat(seen[0])
                  .extracting(Backlog::messages, Backlog::atLeast)
                  .containsExactly(messages, atLeast);
            });
    return seen[0];
  }

  @Test
  void withoutTheBrokersCountAPausedFeedIsBrowsedUpTo400() throws Exception {
    PolicyBroker broker = classic();
    start(TO_PARTNER, IDEMPOTENT, UNORDERED);
    awaitBacklog(rig, "in", 0L, false);

    rig.triage().controls().pause("feed:in", TESTER);
    send(60, "a");
    assertThat(awaitBacklog(rig, "in", 60L, false).ageSeconds()).isNotNull();
    send(339, "b");
    awaitBacklog(rig, "in", 399L, false);
    send(21, "c");
    assertThat(awaitBacklog(rig, "in", 400L, true).note()).contains("statistics plugin");

    rig.triage().controls().resume("feed:in", TESTER);
    rig.awaitSettled("in", 420);
    awaitBacklog(rig, "in", 0L, false);
    assertThat(calls()).hasSize(420);
    assertThat(broker.destinations()).noneMatch(name -> name.contains("Statistics"));
  }

  @Tag("system")
  @ParameterizedTest
  @ValueSource(strings = {"embedded", "plugin", "artemis"})
  void theBrokersCountCoversWaitQueuesTopicsAndStandbys(String kind) throws Exception {
    if (kind.equals("plugin")) {
      classic(new StatisticsBrokerPlugin());
    } else if (kind.equals("artemis")) {
      login = new Access("triage", "secret", null, null);
      var artemis = opened.add(ArtemisServer.bare(folder.resolve("artemis"), "triage", "secret"));
      var adapter = ArtemisAdapter.orClassic(new ActiveMqBroker(artemis.url(), login));
      rig.broker(artemis.url(), login).queues(new Queues(adapter.asFactory()));
    }
    rig.write("news.camel.yaml", Rig.route("jms:topic:news", TO_PARTNER));
    start(TO_PARTNER, IDEMPOTENT, "order: key");
    Rig standby = opened.add(new Rig(folder.resolve("standby"))).broker(rig.brokerUrl(), login);
    standby.feed("in", TO_PARTNER).start();

    rig.triage().controls().pause("feed:news", TESTER);
    try (Session session = rig.queues().connection().createSession()) {
      session.createProducer(session.createTopic("news")).send(session.createTextMessage("n"));
    }
    awaitBacklog(rig, "news", 1L, false);
    until("its age", () -> rig.triage().backlogs().apply("news").ageSeconds() != null);

    rig.triage().controls().pause("shop", TESTER);
    send(110, "x".repeat((int) MemoryBudget.FEED_BYTES / 100));
    until("a move", () -> rig.status("in").onWaitQueues() > 0);
    rig.triage().controls().pause("feed:in", TESTER);
    send(500, "a");
    assertThat(awaitBacklog(rig, "in", 610L, false).ageSeconds()).isNotNull();
    assertThat(awaitBacklog(standby, "in", 610L, false).ageSeconds()).isNotNull();

    rig.triage().controls().resume("feed:in", TESTER);
    rig.triage().controls().resume("shop", TESTER);
    rig.awaitSettled("in", 610);
    awaitBacklog(rig, "in", 0L, false);
    assertThat(calls()).hasSize(610);
  }

  @Tag("system")
  @Test
  void aRefusalIsMetOnceAndAStandbyThenKnowsNothing() throws Exception {
    AtomicInteger refusals = new AtomicInteger();
    classic(
        new StatisticsBrokerPlugin(),
        beforeEachQuestion(
            () -> {
              refusals.incrementAndGet();
              throw new SecurityException("not authorized");
            }));
    start(TO_PARTNER, IDEMPOTENT, "order: key");
    rig.triage().controls().pause("shop", TESTER);
    rig.queues().send("in", "a", Map.of("JMSXGroupID", "k"));
    awaitBacklog(rig, "in", 1L, false);
    rig.queues().send("in", "b", Map.of("JMSXGroupID", "k"));
    awaitBacklog(rig, "in", 2L, false);
    assertThat(refusals).hasValue(1);

    Rig standby = new Rig(folder.resolve("standby")).broker(rig.brokerUrl(), login);
    Served served = opened.add(Served.start(standby.feed("in", TO_PARTNER)));
    assertThat(served.shell().run("status", "--json").json().at("/feeds/0/backlog").isNull())
        .isTrue();
    assertThat(served.shell().run("status").out())
        .containsPattern("key +unknown")
        .contains("The backlog of in: ");
  }

  @Tag("system")
  @Test
  void aBrokerThatDoesNotAnswerGivesNoCountAndHoldsUpNobody() throws Exception {
    CountDownLatch answer = new CountDownLatch(1);
    classic(new StatisticsBrokerPlugin(), beforeEachQuestion(answer::await));
    start(TO_PARTNER, IDEMPOTENT, UNORDERED);

    assertThat(rig.triage().backlogs().apply("in")).isEqualTo(Backlog.NO_ANSWER);
    sendAndSettle("a");
    answer.countDown();
    awaitBacklog(rig, "in", 0L, false);
  }

  private interface Step {
    void take() throws Exception;
  }

  private static BrokerPlugin beforeEachQuestion(Step step) {
    return next ->
        new BrokerFilter(next) {
          @Override
          public void send(ProducerBrokerExchange from, Message message) throws Exception {
            if (message.getDestination().getPhysicalName().contains("Statistics.Destination")) {
              step.take();
            }
            super.send(from, message);
          }
        };
  }
}
