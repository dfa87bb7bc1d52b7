package dev.triage.messaging.topics;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.DurableSubscription;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.messaging.artemis.ArtemisAdapter;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.PolicyBroker;
import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.transport.stomp.StompConnection;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A relay on real brokers, without a feed. Messages are numbered from 0. */
class RelayTest {
  private static final String QUEUE = "triage.topic.news";
  private static final int EDITS = Integer.getInteger("edits", 10);

  /** A change of selector reads the record once, and then writes it three times for each switch. */
  private static final int USES_OF_RECORD = 7;

  private static final int ONLY_THE_BRIDGE_EXISTS = 5;

  private final AtomicInteger usesUntilFailure = new AtomicInteger();

  @TempDir Path folder;
  private TopicBroker topics;
  private TopicRelays relays;
  private Queues queues;

  private void connect(String url) throws Exception {
    var broker = ArtemisAdapter.orClassic(new ActiveMqBroker(url, ActiveMqBroker.Access.OPEN));
    topics = broker.topics();
    relays = new TopicRelays(failing(topics), Clock.system());
    queues = new Queues(broker.asFactory());
  }

  /** Closes a relay's connection when it is about to read or write its record. */
  private TopicBroker failing(TopicBroker real) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("browse")
              && Thread.currentThread().getName().startsWith("triage-relay")
              && usesUntilFailure.decrementAndGet() == 0) {
            ((Connection) arguments[0]).close();
          }
          try {
            return method.invoke(real, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (TopicBroker)
        Proxy.newProxyInstance(
            getClass().getClassLoader(), new Class<?>[] {TopicBroker.class}, handler);
  }

  private boolean isSettled() throws Exception {
    try (Connection own = new ClientIds(topics).any();
        var session = new SubscriptionSession(topics, own, QUEUE)) {
      SubscriptionRecord found = session.recorded();
      return found != null && found.equals(new SubscriptionRecord(found.subscription()));
    }
  }

  private void start(String selector) {
    relays.start(new DurableSubscription("news", selector, false, "news", null));
  }

  private void awaitRunning(String selector) {
    start(selector);
    until(
        selector,
        () -> {
          DurableSubscription found = relays.find(QUEUE);
          return found != null && selector.equals(found.selector()) && relays.areReady();
        });
  }

  private int publishWhile(IntPredicate more) throws JMSException {
    try (Session session = queues.connection().createSession()) {
      MessageProducer producer = session.createProducer(session.createTopic("news"));
      int count = 0;
      while (more.test(count)) {
        var message = session.createMessage();
        message.setIntProperty("n", count++);
        producer.send(message);
      }
      return count;
    }
  }

  private void assertMovedOnceAndInOrder(int count) throws Exception {
    var jumps = new ArrayList<String>();
    try (Session session = queues.connection().createSession()) {
      var consumer = session.createConsumer(session.createQueue(QUEUE));
      for (int last = -1; last < count - 1; ) {
        var message = consumer.receive(30_000);
        assertThat(message).as("the message after %d, of %d", last, count).isNotNull();
        int number = message.getIntProperty("n");
        if (number != last + 1) {
          jumps.add(last + " to " + number);
        }
        last = number;
      }
    }
    relays.keepOnly(Set.of());
    assertThat(jumps).isEmpty();
    assertThat(queues.browse(QUEUE)).isEmpty();
    queues.close();
  }

  @Test
  void aCopyThatTheBrokerRefusesLeavesItsMessageOnTheSubscription() throws Exception {
    AtomicBoolean refusing = new AtomicBoolean(true);
    try (var broker =
        new PolicyBroker(
            policy -> {},
            next ->
                new BrokerFilter(next) {
                  @Override
                  public void send(ProducerBrokerExchange exchange, Message message)
                      throws Exception {
                    if (refusing.get()
                        && message.getDestination().getPhysicalName().equals(QUEUE)
                        && Integer.valueOf(1).equals(message.getProperty("n"))) {
                      throw new SecurityException("not authorized");
                    }
                    super.send(exchange, message);
                  }
                })) {
      connect(broker.url());
      awaitRunning("n >= 0");

      publishWhile(count -> count < 3);
      until("the refusal", () -> !relays.areReady());
      assertThat(relays.problem(QUEUE, false)).contains("not authorized");
      refusing.set(false);

      assertMovedOnceAndInOrder(3);
    }
  }

  @Test
  void aBrokerThatStandsStillIsNotTakenToHaveNoBacklog() throws Exception {
    try (var broker = new PolicyBroker(policy -> {}, RelayTest::slowFirstDispatch)) {
      connect(broker.url());
      awaitRunning("n >= 0");
      relays.keepOnly(Set.of());
      publishWhile(count -> count < 1);

      assertThat(relays.remove(QUEUE, false)).isEqualTo(TopicRelays.Removal.HAS_BACKLOG);

      awaitRunning("n >= 0");
      assertMovedOnceAndInOrder(1);
    }
  }

  @Test
  void aSelectorEditWaitsForALateMessageThatOnlyTheOldSubscriptionHas() throws Exception {
    BrokerPlugin publishesJustBeforeTheBridge =
        next ->
            new BrokerFilter(slowFirstDispatch(next)) {
              @Override
              public Subscription addConsumer(ConnectionContext context, ConsumerInfo info)
                  throws Exception {
                if ("triage.bridge.news".equals(info.getSubscriptionName())) {
                  publishWhile(count -> count < 1);
                }
                return super.addConsumer(context, info);
              }
            };
    try (var broker = new PolicyBroker(policy -> {}, publishesJustBeforeTheBridge)) {
      connect(broker.url());
      awaitRunning("n >= 0");

      awaitRunning("n >= -1");

      assertMovedOnceAndInOrder(1);
    }
  }

  /** Takes 3 s to send the topic's first message. */
  private static Broker slowFirstDispatch(Broker next) {
    AtomicBoolean first = new AtomicBoolean(true);
    return new BrokerFilter(next) {
      @Override
      public void preProcessDispatch(MessageDispatch dispatch) {
        if (new ActiveMQTopic("news").equals(dispatch.getDestination()) && first.getAndSet(false)) {
          LockSupport.parkNanos(Duration.ofSeconds(3).toNanos());
        }
        super.preProcessDispatch(dispatch);
      }
    };
  }

  private BrokerProcess external(String kind) {
    return (kind.equals("artemis") ? BrokerProcess.artemis(folder) : BrokerProcess.debian(folder))
        .start();
  }

  /** Classic describes a subscription only while its subscriber is connected. */
  @Tag("system")
  @ParameterizedTest
  @ValueSource(strings = {"debian", "artemis"})
  void anotherProgramsSelectorStaysUntilItsBacklogIsMoved(String kind) throws Exception {
    try (BrokerProcess broker = external(kind)) {
      connect(broker.url());
      var edited = new DurableSubscription("news", "n > 100", false, "s", "old");
      try (Connection old = topics.connect("old")) {
        Session session = old.createSession();
        session.createDurableSubscriber(
            session.createTopic("news"), "s", "n < 3 AND JMSPriority = 4", false);
        publishWhile(count -> count < 5);
        if (kind.equals("debian")) {
          relays.start(edited);
          until("its record", () -> relays.find(edited.queue()) != null);
        }
      }
      relays.start(edited);

      until("the edit", () -> edited.equals(relays.find(edited.queue())));
      relays.keepOnly(Set.of());
      assertThat(queues.browse(edited.queue()))
          .extracting(it -> it.getIntProperty("n"))
          .containsExactly(0, 1, 2);
      queues.close();
    }
  }

  @Test
  void aStompSubscribersBacklogIsKeptToo() throws Exception {
    try (var broker = EmbeddedBroker.start(folder, 0, 0, Clock.system())) {
      connect(broker.url());
      var edited = new DurableSubscription("news", null, false, "s", "old");
      var old = new StompConnection();
      old.open("127.0.0.1", URI.create(broker.stompUrl()).getPort());
      old.connect("", "", "old");
      old.subscribe(
          "/topic/news",
          "client",
          new HashMap<>(
              Map.of("activemq.subscriptionName", "s", "selector", "n < 3", "receipt", "1")));
      old.receive();
      publishWhile(count -> count < 5);
      relays.start(edited);
      until("its record", () -> relays.find(edited.queue()) != null);
      old.close();

      until("the backlog", () -> queues.browse(edited.queue()).size() == 3);
      relays.keepOnly(Set.of());
      queues.close();
    }
  }

  @Test
  void editsFailuresAndRestartsUnderLoadMissAndRepeatNothing() throws Exception {
    try (var broker = EmbeddedBroker.start(folder, 0, 0, Clock.system())) {
      editAndRestartUnderLoad(broker.url(), 3, edit -> edit == 1 ? ONLY_THE_BRIDGE_EXISTS : 0);
    }
  }

  @Tag("system")
  @ParameterizedTest
  @ValueSource(strings = {"debian", "artemis"})
  void norDoTheyOnAnExternalBroker(String kind) throws Exception {
    try (BrokerProcess broker = external(kind)) {
      editAndRestartUnderLoad(broker.url(), EDITS, edit -> edit < USES_OF_RECORD ? edit + 1 : 0);
    }
  }

  /** For each edit, {@code failingUse} says which use of the record fails, or 0 for none. */
  private void editAndRestartUnderLoad(String url, int edits, IntUnaryOperator failingUse)
      throws Exception {
    connect(url);
    awaitRunning("n >= 0");
    AtomicBoolean publishing = new AtomicBoolean(true);
    var published = new FutureTask<>(() -> publishWhile(count -> publishing.get()));
    new Thread(published).start();
    try {
      start("n IN IN");
      until("the refusal of that selector", () -> !relays.areReady());
      assertThat(relays.problem(QUEUE, false)).startsWith("the route's selector is invalid");
      for (int edit = 1; edit <= edits; edit++) {
        String selector = "n >= -" + edit;
        usesUntilFailure.set(failingUse.applyAsInt(edit));
        start(selector);
        until("the failure", () -> usesUntilFailure.get() <= 0);
        awaitRunning(selector);
        relays.keepOnly(Set.of());
        awaitRunning(selector);
        until("the end of the change", this::isSettled);
      }
    } finally {
      publishing.set(false);
    }
    assertMovedOnceAndInOrder(published.get());
  }
}
