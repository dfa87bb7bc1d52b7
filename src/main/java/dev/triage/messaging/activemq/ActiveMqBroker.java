package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.lease.LeaseProbe;
import dev.triage.messaging.activemq.transport.AckBatchingTransport;
import dev.triage.messaging.activemq.transport.HandshakeFailure;
import dev.triage.messaging.activemq.transport.RequestTimeout;
import dev.triage.messaging.client.Connector;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.io.EOFException;
import java.net.SocketException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.activemq.ActiveMQConnection;
import org.apache.activemq.ActiveMQSslConnectionFactory;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.WireFormatNegotiator;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jms.support.JmsUtils;

/** Makes connections on which the client neither reconnects, redelivers nor drops by itself. */
public final class ActiveMqBroker {
  /** How to log in, and whom to trust over TLS. Any part may be absent. */
  public record Access(
      @Nullable String user,
      @Nullable String password,
      @Nullable Path trustStore,
      @Nullable String trustStorePassword) {
    public static final Access OPEN = new Access(null, null, null, null);

    @Override
    public String toString() {
      return "Access[user=" + user + "]";
    }
  }

  /** Above 400, a consumer that holds its messages gets one page of them and then stalls. */
  public static final int PREFETCH = 200;

  /** What the embedded broker's id begins with. */
  public static final String EMBEDDED_ID = "ID:triage-embedded-";

  private static final int TIMEOUT_MILLIS = 10_000;
  private static final int HANDSHAKE_MILLIS = 4_000;
  private static final int TRIES_FOR_A_REASON = 4;

  private interface Dial {
    @Nullable ActiveMQConnection to(URI broker) throws JMSException;
  }

  private final LeaseProbe probe = new LeaseProbe();
  private final BrokerAddress address;
  private final Duration answerLimit;
  private final Access access;

  /** Connects to nothing yet. A URL that cannot work is an IllegalArgumentException. */
  public ActiveMqBroker(String url, Access access) {
    this(url, access, RequestTimeout.DEFAULT);
  }

  ActiveMqBroker(String url, Access access, Duration answerLimit) {
    this.answerLimit = answerLimit;
    this.address = BrokerAddress.parse(url);
    this.access = access;
  }

  /** Throws IllegalArgumentException, with what to write instead, for a URL that cannot work. */
  public static void check(String url) {
    Objects.requireNonNull(BrokerAddress.parse(url));
  }

  /** In the order in which to try them. */
  public List<URI> brokers() {
    return address.brokers();
  }

  public Access access() {
    return access;
  }

  /** Connects once. False for a broker whose id is not of the form that Classic makes up. */
  public boolean isSurelyClassic() throws JMSException {
    ActiveMQConnection connection = connect();
    BrokerInfo info = connection.getBrokerInfo();
    close(connection);
    return String.valueOf(info.getBrokerId()).startsWith("ID:");
  }

  static boolean isEmbedded(ActiveMQConnection connection) {
    return String.valueOf(connection.getBrokerInfo().getBrokerId()).startsWith(EMBEDDED_ID);
  }

  /** A started connection to the first broker that answers. Once it fails, it stays failed. */
  public ActiveMQConnection connect() throws JMSException {
    return connect(UnaryOperator.identity());
  }

  /** As {@link #connect}, under a client id. Null while another connection has that id. */
  public @Nullable ActiveMQConnection lease(String clientId, UnaryOperator<Transport> filter)
      throws BrokerException {
    try {
      return first(uri -> isHeld(uri, clientId) ? null : take(uri, clientId, filter));
    } catch (JMSException e) {
      throw new BrokerException(e);
    }
  }

  private boolean isHeld(URI uri, String clientId) throws JMSException {
    if (!probe.isDue(clientId)) {
      return false;
    }
    ActiveMQConnection asking = open(uri, null, UnaryOperator.identity());
    try {
      return probe.isHeld(asking, clientId);
    } finally {
      close(asking);
    }
  }

  private @Nullable ActiveMQConnection take(
      URI uri, String clientId, UnaryOperator<Transport> filter) throws JMSException {
    try {
      ActiveMQConnection leased = open(uri, clientId, filter);
      probe.granted(leased, clientId);
      return leased;
    } catch (JMSException e) {
      if (!isTaken(e)) {
        throw e;
      }
      probe.refused(clientId);
      return null;
    }
  }

  ActiveMQConnection connect(UnaryOperator<Transport> filter) throws JMSException {
    return Objects.requireNonNull(first(uri -> open(uri, null, filter)));
  }

  private @Nullable ActiveMQConnection first(Dial dial) throws JMSException {
    JMSException last = null;
    for (URI uri : address.brokers()) {
      try {
        return dial.to(uri);
      } catch (JMSSecurityException e) {
        throw e;
      } catch (JMSException e) {
        last = e;
      }
    }
    throw Objects.requireNonNull(last);
  }

  /**
   * If Classic refuses a login or a client id while it is still starting the connection, it closes
   * the socket at once, and its reason may be lost. So a closed socket is worth another try.
   */
  private ActiveMQConnection open(
      URI uri, @Nullable String clientId, UnaryOperator<Transport> filter) throws JMSException {
    for (int tries = 1; ; tries++) {
      var connection = (ActiveMQConnection) factory(uri, clientId, filter).createConnection();
      try {
        connection.start();
        refuseArtemis(awaitInfo(connection));
        return connection;
      } catch (JMSException e) {
        close(connection);
        if (tries == TRIES_FOR_A_REASON || !isClosedByPeer(e)) {
          throw e;
        }
      }
    }
  }

  private static boolean isClosedByPeer(JMSException e) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
    return cause instanceof EOFException || cause instanceof SocketException;
  }

  /** The broker describes itself from a thread of its own, perhaps after its first answers. */
  private static BrokerInfo awaitInfo(ActiveMQConnection connection) throws JMSException {
    var unused = connection.getBrokerName(); // Only this getter waits, for up to 5 s.
    BrokerInfo info = connection.getBrokerInfo();
    if (info == null) {
      throw new JMSException("it did not say which broker it is");
    }
    return info;
  }

  /** Artemis speaks OpenWire too, but not so that the guarantees would hold. */
  private static void refuseArtemis(BrokerInfo info) throws JMSException {
    if (String.valueOf(info.getBrokerId()).matches("[0-9a-f-]{36}")
        && String.valueOf(info.getBrokerURL()).contains(":///")) {
      throw new JMSException(
          "it is ActiveMQ Artemis. Triage must be started while its acceptor takes the protocol CORE");
    }
  }

  /** Whether another connection has the client id. That sometimes comes as a plain exception. */
  private static boolean isTaken(JMSException e) {
    return e instanceof InvalidClientIDException
        || String.valueOf(e.getMessage()).contains("already connected");
  }

  Connector<ActiveMQConnection> connector() {
    return new Connector<>(
        this::connect, it -> !it.isTransportFailed() && !it.isClosed(), ActiveMqBroker::close);
  }

  /** For Spring and Camel, which want a factory. */
  public ConnectionFactory asFactory() {
    return new ActiveMQSslConnectionFactory() {
      @Override
      public ActiveMQConnection createConnection() throws JMSException {
        return connect();
      }
    };
  }

  private ConnectionFactory factory(
      URI uri, @Nullable String clientId, UnaryOperator<Transport> filter) throws JMSException {
    ActiveMQSslConnectionFactory factory =
        new ActiveMQSslConnectionFactory(uri) {
          @Override
          protected Transport createTransport() throws JMSException {
            Transport transport =
                uri.getScheme().equals("tcp")
                    ? AckBatchingTransport.to(brokerURL)
                    : super.createTransport();
            // The client would allow only the short initial delay that BrokerAddress forces.
            transport.narrow(WireFormatNegotiator.class).setNegotiateTimeout(HANDSHAKE_MILLIS);
            return filter.apply(new RequestTimeout(new HandshakeFailure(transport), answerLimit));
          }
        };
    if (access.user() != null) {
      factory.setUserName(access.user());
      factory.setPassword(access.password());
    }
    if (access.trustStore() != null) {
      try {
        factory.setTrustStore(access.trustStore().toUri().toString());
      } catch (Exception e) {
        throw new JMSException("Cannot use the trust store " + access.trustStore() + ": " + e);
      }
      factory.setTrustStorePassword(access.trustStorePassword());
    }
    factory.setClientID(clientId);
    // Past its limit of redeliveries the client sends what it holds to ActiveMQ.DLQ.
    factory.getRedeliveryPolicy().setMaximumRedeliveries(-1);
    factory.getRedeliveryPolicy().setInitialRedeliveryDelay(0);
    factory.getRedeliveryPolicy().setRedeliveryDelay(0);
    factory.getPrefetchPolicy().setQueuePrefetch(PREFETCH);
    // Otherwise the client drops an expired message, or one that it takes for a duplicate.
    factory.setConsumerExpiryCheckEnabled(false);
    factory.setCheckForDuplicates(false);
    factory.setOptimizeAcknowledge(false);
    factory.setMessagePrioritySupported(false);
    // A send that is not confirmed would let a refusal pass for success.
    factory.setUseAsyncSend(false);
    factory.setAlwaysSyncSend(true);
    // While a feed's socket is not read, an acknowledgement must not wait for an answer, and the
    // broker's thread that takes it must not be writing a message.
    factory.setSendAcksAsync(true);
    factory.setDispatchAsync(true);
    factory.setAlwaysSessionAsync(false);
    factory.setWatchTopicAdvisories(false);
    factory.setSendTimeout(TIMEOUT_MILLIS);
    factory.setRequestTimeout(0); // RequestTimeout sets the limit.
    factory.setConnectResponseTimeout(TIMEOUT_MILLIS);
    factory.setCloseTimeout(3_000);
    return factory;
  }

  /** Closes a connection that may have failed already, in which case there is nothing to say. */
  public static void close(@Nullable ActiveMQConnection connection) {
    if (connection != null) {
      JmsUtils.closeConnection(connection);
    }
  }

  /** Hosts and ports only, fit for a log. */
  @Override
  public String toString() {
    return address.toString();
  }
}
