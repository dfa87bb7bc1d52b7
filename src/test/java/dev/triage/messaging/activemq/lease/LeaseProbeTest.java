package dev.triage.messaging.activemq.lease;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqBroker.Access;
import dev.triage.testing.PolicyBroker;
import jakarta.jms.Connection;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.Session;
import java.security.Principal;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.TransportConnection;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.ActiveMQTopic;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.DestinationInfo;
import org.apache.activemq.filter.DestinationMap;
import org.apache.activemq.security.AuthorizationBroker;
import org.apache.activemq.security.SimpleAuthenticationBroker;
import org.apache.activemq.security.SimpleAuthorizationMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a broker with ActiveMQ's own authorization. It logs a warning for each refusal. */
class LeaseProbeTest {
  private static final String LEASE = "triage.feed.in";
  private static final String DOCUMENTED = "triage.owner.>";
  private static final Principal GROUP = () -> "triage";

  private final AtomicInteger refusals = new AtomicInteger();
  private final AtomicInteger probes = new AtomicInteger();
  private PolicyBroker server;
  private ActiveMqBroker owner;
  private ActiveMqBroker standby;

  private void start(boolean advisories, String allowedQueues) throws Exception {
    DestinationMap rights = new DestinationMap();
    rights.put(new ActiveMQQueue(allowedQueues), GROUP);
    if (advisories) {
      rights.put(new ActiveMQTopic("ActiveMQ.Advisory.>"), GROUP);
    }
    server =
        new PolicyBroker(
            advisories,
            policy -> {},
            next ->
                new AuthorizationBroker(next, new SimpleAuthorizationMap(rights, rights, rights)),
            next ->
                new SimpleAuthenticationBroker(
                    next, Map.of("triage", "secret"), Map.of("triage", Set.of(GROUP))),
            Counting::new);
    Access login = new Access("triage", "secret", null, null);
    owner = new ActiveMqBroker(server.url(), login);
    standby = new ActiveMqBroker(server.url(), login);
  }

  @AfterEach
  void stop() throws Exception {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStandbyIsRefusedOnceAndGetsAFreeLeaseAtItsNextTry(boolean advisories) throws Exception {
    start(advisories, DOCUMENTED);
    try (Connection unused = lease(owner)) {
      assertThat(server.destinations()).isEmpty();
      standBy(8);
    }
    assertTakesOver();
    assertThat(refusals).hasValue(1);
  }

  @Test
  void aPlainClientIdAsInTheFirstReleaseExcludesAndIsExcluded() throws Exception {
    start(true, DOCUMENTED);
    try (Connection unused = plain()) {
      standBy(10);
      assertThat(probes).hasValue(4);
    }
    try (Connection unused = lease(standby)) {
      assertThatThrownBy(this::plain).isInstanceOf(InvalidClientIDException.class);
    }
  }

  @Test
  void aStandbyFallsSilentOnceItsOwnerHasBeenUpgraded() throws Exception {
    start(true, DOCUMENTED);
    try (Connection unused = plain()) {
      standBy(6);
    }
    try (Connection unused = lease(owner)) {
      standBy(18);
    }
    assertThat(refusals).hasValue(20);
  }

  @Test
  void aUserWithoutTheRightsStillHoldsAndTakesOver() throws Exception {
    start(true, "in");
    try (Connection held = lease(owner)) {
      standBy(3);
      Session session = held.createSession();
      assertThat(session.createConsumer(session.createQueue("in")).receiveNoWait()).isNull();
    }
    assertTakesOver();
  }

  @Test
  void anotherProgramsWildcardConsumerIsNotTakenForTheHolder() throws Exception {
    start(true, DOCUMENTED);
    try (Connection other = owner.connect()) {
      Session session = other.createSession();
      session.createConsumer(session.createQueue(DOCUMENTED));
      try (Connection unused = lease(owner)) {
        standBy(2);
      }
      assertTakesOver();
    }
  }

  private void standBy(int tries) throws Exception {
    for (int i = 0; i < tries; i++) {
      assertThat(lease(standby)).isNull();
    }
  }

  private void assertTakesOver() throws Exception {
    try (Connection taken = lease(standby)) {
      assertThat(taken).isNotNull();
    }
  }

  private static Connection lease(ActiveMqBroker instance) throws Exception {
    return instance.lease(LEASE, UnaryOperator.identity());
  }

  private Connection plain() throws Exception {
    Connection connection =
        new ActiveMQConnectionFactory(server.url()).createConnection("triage", "secret");
    try {
      connection.setClientID(LEASE);
      return connection;
    } catch (InvalidClientIDException e) {
      connection.close();
      throw e;
    }
  }

  private final class Counting extends BrokerFilter {
    Counting(Broker next) {
      super(next);
    }

    @Override
    public void addConnection(ConnectionContext context, ConnectionInfo info) throws Exception {
      // An earlier refusal could be lost, and the client's next try would be counted too.
      var connection = (TransportConnection) context.getConnection();
      until("the connection's start", () -> !connection.isStarting());
      try {
        super.addConnection(context, info);
      } catch (InvalidClientIDException e) {
        refusals.incrementAndGet();
        throw e;
      }
    }

    @Override
    public void addDestinationInfo(ConnectionContext context, DestinationInfo info)
        throws Exception {
      probes.incrementAndGet();
      super.addDestinationInfo(context, info);
    }
  }
}
