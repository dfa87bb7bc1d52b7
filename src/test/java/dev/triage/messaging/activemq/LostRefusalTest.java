package dev.triage.messaging.activemq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.activemq.ActiveMqBroker.Access;
import dev.triage.testing.PolicyBroker;
import dev.triage.testing.Proxy;
import jakarta.jms.Connection;
import jakarta.jms.JMSSecurityException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.security.SimpleAuthenticationBroker;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A busy Classic can close the socket of a connection that it refuses, before it has said why. */
class LostRefusalTest {
  private final AtomicInteger refusals = new AtomicInteger();
  private PolicyBroker server;
  private Proxy proxy;

  @BeforeEach
  void start() throws Exception {
    server =
        new PolicyBroker(
            policy -> {},
            next -> new SimpleAuthenticationBroker(next, Map.of("triage", "secret"), Map.of()),
            LosesTheFirstRefusal::new);
    proxy = Proxy.to(URI.create(server.url()).getPort());
  }

  @AfterEach
  void stop() throws Exception {
    proxy.close();
    server.close();
  }

  @Test
  void aHeldLeaseIsStillReportedAsHeld() throws Exception {
    try (Connection held = broker(server.url(), "secret").lease("in", UnaryOperator.identity())) {
      assertThat(held).isNotNull();
      assertThat(throughProxy("secret").lease("in", UnaryOperator.identity())).isNull();
    }
    assertThat(refusals).hasValueGreaterThan(1);
  }

  @Test
  void aWrongPasswordIsStillReportedAsOne() {
    assertThatThrownBy(throughProxy("wrong")::connect).isInstanceOf(JMSSecurityException.class);
    assertThat(refusals).hasValueGreaterThan(1);
  }

  private ActiveMqBroker throughProxy(String password) {
    return broker("tcp://127.0.0.1:" + proxy.port(), password);
  }

  private static ActiveMqBroker broker(String url, String password) {
    return new ActiveMqBroker(url, new Access("triage", password, null, null));
  }

  private final class LosesTheFirstRefusal extends BrokerFilter {
    LosesTheFirstRefusal(Broker next) {
      super(next);
    }

    @Override
    public void addConnection(ConnectionContext context, ConnectionInfo info) throws Exception {
      try {
        super.addConnection(context, info);
      } catch (Exception refusal) {
        if (refusals.incrementAndGet() == 1) {
          proxy.cut();
        }
        throw refusal;
      }
    }
  }
}
