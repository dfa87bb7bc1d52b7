package dev.triage.messaging.artemis;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.ActiveMqBroker.Access;
import dev.triage.messaging.client.Connector;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import java.net.ConnectException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.TransportConfiguration;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.activemq.artemis.core.remoting.impl.netty.NettyConnectorFactory;
import org.apache.activemq.artemis.core.remoting.impl.netty.TransportConstants;
import org.apache.activemq.artemis.jms.client.ActiveMQConnection;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.jms.client.JMSExceptionHelper;
import org.apache.activemq.util.JMSExceptionSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.jms.connection.DelegatingConnectionFactory;

/** Makes Core connections on which the client neither reconnects nor follows a cluster. */
public final class ArtemisBroker {
  /** The broker ends a connection that has been silent for so long, and with it the lease. */
  private static final int TTL_MILLIS = 6_000;

  private static final int PING_MILLIS = 1_000;

  /** How long a route's send, or its connecting, may take. */
  private static final int SEND_MILLIS = 10_000;

  private interface Dial<C> {
    C to(URI broker) throws Exception;
  }

  /** Of this process's open subscriptions, by their queues. */
  final Map<String, Inbox> inboxes = new ConcurrentHashMap<>();

  private final ActiveMqBroker settings;

  /** Connects to nothing yet. It has the URL and the login of {@code settings}. */
  public ArtemisBroker(ActiveMqBroker settings) {
    this.settings = settings;
  }

  CoreSession connect() throws BrokerException {
    return CoreSession.from(() -> first(uri -> new CoreSession(locator(uri), settings.access())));
  }

  /** Null while another connection has the lease. */
  @Nullable CoreSession lease(String name) throws BrokerException {
    CoreSession session = connect();
    boolean leased = false;
    try {
      leased = Leases.take(session.core, name);
      return leased ? session : null;
    } finally {
      if (!leased) {
        session.close();
      }
    }
  }

  private <C> C first(Dial<C> dial) throws JMSException {
    Exception last = null;
    for (URI uri : settings.brokers()) {
      try {
        return dial.to(uri);
      } catch (ActiveMQSecurityException e) {
        throw JMSExceptionHelper.convertFromActiveMQException(e);
      } catch (JMSSecurityException e) {
        throw e;
      } catch (Exception e) {
        last = e;
      }
    }
    // The client's own exception does not show a route that nothing has been sent.
    ConnectException failure = new ConnectException("no connection to " + this);
    failure.addSuppressed(Objects.requireNonNull(last));
    throw JMSExceptionSupport.create(failure);
  }

  private ServerLocator locator(URI uri) {
    Map<String, Object> options = new HashMap<>();
    options.put(TransportConstants.HOST_PROP_NAME, uri.getHost().replaceAll("[\\[\\]]", ""));
    options.put(TransportConstants.PORT_PROP_NAME, uri.getPort());
    options.put(TransportConstants.NETTY_CONNECT_TIMEOUT, 3_000);
    options.put(TransportConstants.USE_EPOLL_PROP_NAME, false);
    options.put(TransportConstants.USE_KQUEUE_PROP_NAME, false);
    options.put(TransportConstants.SSL_ENABLED_PROP_NAME, uri.getScheme().equals("ssl"));
    Access access = settings.access();
    if (access.trustStore() != null) {
      options.put(TransportConstants.TRUSTSTORE_PATH_PROP_NAME, access.trustStore().toString());
      options.put(TransportConstants.TRUSTSTORE_PASSWORD_PROP_NAME, access.trustStorePassword());
    }
    var transport = new TransportConfiguration(NettyConnectorFactory.class.getName(), options);
    return ActiveMQClient.createServerLocatorWithoutHA(transport)
        .setUseTopologyForLoadBalancing(false)
        .setConnectionTTL(TTL_MILLIS)
        .setClientFailureCheckPeriod(PING_MILLIS)
        .setBlockOnNonDurableSend(true);
  }

  /** A JMS connection that has not been started. */
  ActiveMQConnection connectForJms() throws JMSException {
    Access access = settings.access();
    return first(
        uri ->
            (ActiveMQConnection)
                new ActiveMQConnectionFactory(locator(uri).setCallTimeout(SEND_MILLIS))
                    .createConnection(access.user(), access.password()));
  }

  ConnectionFactory asFactory() {
    return new DelegatingConnectionFactory() {
      @Override
      public Connection createConnection() throws JMSException {
        return AnyPropertyName.on(connectForJms());
      }
    };
  }

  Connector<CoreSession> connector() {
    return new Connector<>(this::connect, it -> it.failure() == null, CoreSession::close);
  }

  @Override
  public String toString() {
    return settings.toString();
  }
}
