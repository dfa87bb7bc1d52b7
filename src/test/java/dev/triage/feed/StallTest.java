package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.alert.Alert;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.PolicyBroker;
import dev.triage.testing.Rig;
import dev.triage.util.Threads;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.MessageDispatch;
import org.apache.camel.Body;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** A feed that makes no progress says so, and one that waits for a reason does not. */
class StallTest extends OnRig {
  private static final String BEAN =
      "- bean: { beanType: \"" + Beans.class.getName() + "\", method: step }\n";
  private static final String KEY = "key: '${bean:type:" + Beans.class.getName() + "?method=key}'";
  private static final Map<String, Object> ONE_KEY = Map.of("JMSXGroupID", "k");

  private static volatile CountDownLatch released = new CountDownLatch(0);

  private final StringBuilder feeds = new StringBuilder();

  /** They do what the message's body says, until released. */
  public static final class Beans {
    public void step(@Body String body) throws InterruptedException {
      if (body.equals("hang")) {
        released.await();
      }
    }

    public Object key(@Body String body) throws InterruptedException {
      step(body);
      return new Object() {
        @Override
        public String toString() {
          if (body.equals("error")) {
            throw new NoClassDefFoundError("Missing");
          } else if (body.equals("too big") && released.getCount() > 0) {
            throw new OutOfMemoryError("no room");
          }
          return body;
        }
      };
    }
  }

  @Test
  void eachKindOfStallIsReportedUntilItEndsAndNoNamedWaitIs() throws Exception {
    released = new CountDownLatch(1);
    rig.partner.answer(StallTest::putOffOrHang);
    try (PolicyBroker broker = new PolicyBroker(policy -> policy.setUsePrefetchExtension(false))) {
      List<String> waiting = writeFeedsThatWait();
      feed("bean", BEAN + TO_PARTNER, "");
      feed("sql", "- to: sql:insert into t values (1)?dataSource=#db", "");
      feed("receiver", TO_PARTNER, KEY);
      feed("relinking", TO_PARTNER, KEY);
      feed("unsent", TO_PARTNER, "");
      feed("window", TO_PARTNER, "");
      rig.write(
          "beans.camel.yaml",
          "- beans: [ { name: db, type: '%s' }, { name: timer, type: '%s' } ]"
              .formatted(HangingDatabase.class.getName(), Timer.class.getName()));
      start(
          broker,
          """
          slow: { url: PARTNER/slow, timeout: 1h }
          limited: { url: PARTNER/limited, rate: 1/h }
          db: { url: "sql:", timeout: 100ms }
          """);
      try {
        makeThemWait();
        Rig.until("readiness", () -> rig.triage().ready());

        broker.queue("unsent").pauseDispatch();
        rig.queues().send("unsent", "fine");
        rig.queues().send("bean", "hang", ONE_KEY);
        rig.queues().send("bean", "fine", Map.of("JMSXGroupID", "other"));
        rig.queues().send("sql", "fine");
        rig.queues().send("receiver", "hang");
        for (int i = 0; i < 210; i++) {
          rig.queues().send("window", "later", ONE_KEY);
        }
        // This stall ends by itself, when its message is set aside after four crashes.
        rig.queues().send("relinking", "too big");
        awaitStall("relinking", "The latest failure: no room");

        awaitStall("bean", "of the key k has been in the step bean");
        rig.awaitSettled("bean", 1);
        awaitStall("sql", "a call to db");
        awaitStall("receiver", "The thread that receives");
        awaitStall("unsent", "whether the queue is paused");
        awaitStall("window", "usePrefetchExtension=\"false\"");
        assertThat(rig.triage().ready()).isFalse();
        // These have stood still for longer.
        assertThat(waiting)
            .allSatisfy(
                name -> assertThat(rig.status(name).state()).as(name).isIn("running", "paused"));
      } finally {
        released.countDown();
      }
      broker.queue("unsent").resumeDispatch();
      rig.triage().controls().pause("window", Rig.TESTER);
      Rig.until("readiness", () -> rig.triage().ready());
      List.of("unsent", "receiver", "relinking").forEach(name -> rig.awaitSettled(name, 1));
      rig.stop();
    }
  }

  private List<String> writeFeedsThatWait() {
    feed("retry", TO_PARTNER, "");
    feed("calling", "- to: PARTNER/slow", "");
    feed("gated", "- to: PARTNER/limited", "");
    feed("paused", TO_PARTNER, "");
    feed(
        "delayed", "- delay: { constant: \"3600000\", executorService: timer }\n" + TO_PARTNER, "");
    feed(
        "throttled",
        "- throttle: { constant: \"1\", mode: ConcurrentRequests }\n- to: PARTNER/slow",
        "");
    feed("completing", "- onCompletion: { steps: [ to: PARTNER/slow ] }\n" + TO_PARTNER, "");
    feed("selective", TO_PARTNER, "");
    rig.write(
        "selective.camel.yaml", Rig.route("jms:queue:selective?selector=mine=true", TO_PARTNER));
    feed("idle", TO_PARTNER, "");
    return List.of(
        "retry",
        "calling",
        "gated",
        "paused",
        "delayed",
        "throttled",
        "completing",
        "selective",
        "idle");
  }

  private void makeThemWait() {
    rig.triage().controls().pause("paused", Rig.TESTER);
    rig.queues().send("retry", "later", ONE_KEY);
    rig.queues().send("retry", "behind", ONE_KEY);
    for (String feed :
        List.of(
            "calling",
            "gated",
            "gated",
            "paused",
            "delayed",
            "throttled",
            "throttled",
            "completing",
            "selective")) {
      rig.queues().send(feed, "fine");
    }
    rig.awaitSettled("gated", 1);
    Rig.until("the slow calls", () -> rig.gate("slow").inFlight() == 3);
  }

  @Test
  void anErrorInAKeyCostsOnlyItsMessage() throws Exception {
    start(TO_PARTNER, IDEMPOTENT, KEY);
    sendAndSettle("error", "fine");

    assertThat(onlyDeadLetter("unreadable").getStringProperty("triageWhy")).contains("Missing");
    assertThat(bodies()).containsExactly("fine");
  }

  @Test
  void prioritiesAreUndoneInABacklogAtTheStartAndReportedWhereTheyCannotBe() throws Exception {
    AtomicInteger dispatched = new AtomicInteger();
    BrokerPlugin slowSecond =
        next ->
            new BrokerFilter(next) {
              @Override
              public void preProcessDispatch(MessageDispatch dispatch) {
                if (new ActiveMQQueue("in").equals(dispatch.getDestination())
                    && dispatched.incrementAndGet() == 2) {
                  LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
                }
                super.preProcessDispatch(dispatch);
              }
            };
    try (PolicyBroker broker =
        new PolicyBroker(policy -> policy.setPrioritizedMessages(true), slowSecond)) {
      rig.broker(broker.url(), ActiveMqBroker.Access.OPEN);
      sendWithPriorities("a", "b", "c");
      start(TO_PARTNER, IDEMPOTENT, "order: key");
      rig.awaitSettled("in", 3);
      assertThat(bodies()).containsExactly("a", "b", "c");

      broker.queue("in").pauseDispatch();
      sendWithPriorities("d", "e", "f");
      broker.queue("in").resumeDispatch();
      Alert alert = alertOf("in", "out-of-order");
      assertThat(alert.detail()).contains("prioritizedMessages");
      rig.stop();
    }
  }

  private void sendWithPriorities(String... bodies) throws JMSException {
    try (Session session = rig.queues().connection().createSession()) {
      for (int i = 0; i < bodies.length; i++) {
        Message message = session.createTextMessage(bodies[i]);
        message.setStringProperty("JMSXGroupID", "k");
        session
            .createProducer(session.createQueue("in"))
            .send(message, DeliveryMode.PERSISTENT, i == bodies.length - 1 ? 9 : 4, 0);
      }
    }
  }

  /** A pool whose connections never come. */
  public static final class HangingDatabase extends SimpleDriverDataSource {
    @Override
    public Connection getConnection() throws SQLException {
      awaitRelease();
      throw new SQLException("gone", "42000");
    }
  }

  /** Ends a delay of any length on release. */
  public static final class Timer extends ScheduledThreadPoolExecutor {
    public Timer() {
      super(1, Threads.daemon("test-timer"));
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
      return super.schedule(
          () -> {
            awaitRelease();
            task.run();
          },
          0,
          unit);
    }
  }

  private static Answer putOffOrHang(Call call) {
    if (call.path().equals("/slow")) {
      awaitRelease();
    }
    return call.body().equals("later")
        ? Answer.status(429).header("Retry-After", "3600")
        : Answer.status(200);
  }

  private static void awaitRelease() {
    try {
      released.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void feed(String name, String steps, String setting) {
    rig.feed(name, steps);
    feeds.append("  %s:\n    stall-after: 2s\n    %s\n".formatted(name, setting));
  }

  private void start(PolicyBroker broker, String partners) {
    rig.broker(broker.url(), ActiveMqBroker.Access.OPEN)
        .settings(
            "partners:\n  shop: { url: PARTNER/orders }\n"
                + partners.indent(2)
                + "feeds:\n"
                + feeds)
        .start();
  }

  private void awaitStall(String feed, String why) {
    Rig.until(feed + ": " + why, () -> String.valueOf(rig.status(feed).why()).contains(why));
    assertThat(rig.status(feed).state()).isEqualTo("stalled");
    assertThat(alertOf(feed, "stalled").title()).startsWith(feed + " is stalled");
  }

  private Alert alertOf(String feed, String reason) {
    Rig.until(reason + " on " + feed, () -> !alerts(feed, reason).isEmpty());
    return alerts(feed, reason).get(0);
  }

  private List<Alert> alerts(String feed, String reason) {
    return rig.triage().alerts().open().stream()
        .filter(alert -> alert.feed().equals(feed) && alert.reason().equals(reason))
        .toList();
  }
}
