package dev.triage.messaging.activemq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.testing.Proxy;
import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.activemq.command.BrokerInfo;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFilter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerTest {
  @TempDir Path folder;

  @Test
  void aStompMessageThatDidNotAskToBeKeptSurvivesARestart() throws Exception {
    try (EmbeddedBroker broker = EmbeddedBroker.start(folder, 0, 0, Clock.system());
        Socket socket =
            new Socket(InetAddress.getLoopbackAddress(), URI.create(broker.stompUrl()).getPort())) {
      String frames = "CONNECT\n\n\0SEND\ndestination:/queue/in\nreceipt:1\n\nhello\0";
      socket.getOutputStream().write(frames.getBytes(UTF_8));
      StringBuilder heard = new StringBuilder();
      while (heard.indexOf("receipt-id:1") < 0) {
        int next = socket.getInputStream().read();
        assertThat(next).as(heard.toString()).isNotNegative();
        heard.append((char) next);
      }
    }
    try (EmbeddedBroker broker = EmbeddedBroker.start(folder, 0, 0, Clock.system());
        Queues queues = new Queues(broker.url())) {
      assertThat(queues.peek("in"))
          .extracting(m -> m.getBody(String.class))
          .containsExactly("hello");
    }
  }

  @Test
  void aQueueHasOneLeaseAtATime() throws Exception {
    try (EmbeddedBroker embedded = EmbeddedBroker.start(folder, 0, 0, Clock.system())) {
      ActiveMqBroker broker = new ActiveMqBroker(embedded.url(), ActiveMqBroker.Access.OPEN);
      try (ActiveMqSubscription owner = new ActiveMqConsumers(broker, Clock.system()).lease("in")) {
        assertThat(owner).isNotNull();
        assertThat(new ActiveMqConsumers(broker, Clock.system()).lease("in")).isNull();
      }
      try (ActiveMqSubscription next = new ActiveMqConsumers(broker, Clock.system()).lease("in")) {
        assertThat(next).isNotNull();
      }
    }
  }

  @Test
  void aBusyBrokerMayTakeMoreThanASecondToGreet() throws Exception {
    try (EmbeddedBroker embedded = EmbeddedBroker.start(folder, 0, 0, Clock.system());
        Proxy slow = Proxy.to(URI.create(embedded.url()).getPort(), Duration.ofMillis(1_300))) {
      var broker = new ActiveMqBroker("tcp://127.0.0.1:" + slow.port(), ActiveMqBroker.Access.OPEN);
      try (ActiveMqSubscription owner = new ActiveMqConsumers(broker, Clock.system()).lease("in")) {
        assertThat(owner).isNotNull();
      }
    }
  }

  @Test
  void aBrokerIsKnownAlthoughItDescribesItselfLate() throws Exception {
    Executor later = CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS);
    UnaryOperator<Transport> lateInfo =
        next ->
            new TransportFilter(next) {
              @Override
              public void onCommand(Object command) {
                Executor when = command instanceof BrokerInfo ? later : Runnable::run;
                when.execute(() -> super.onCommand(command));
              }
            };
    try (EmbeddedBroker embedded = EmbeddedBroker.start(folder, 0, 0, Clock.system());
        var connection =
            new ActiveMqBroker(embedded.url(), ActiveMqBroker.Access.OPEN).connect(lateInfo)) {
      assertThat(ActiveMqBroker.isEmbedded(connection)).isTrue();
    }
  }

  @Test
  void aFailoverListIsTriedByTriageAndNeverGivenToTheClient() {
    BrokerAddress address =
        BrokerAddress.parse(
            "failover:(tcp://a:1, nio+ssl://b:2)?maxReconnectAttempts=-1&nested.wireFormat.maxInactivityDuration=0&jms.password=secret");
    assertThat(address).hasToString("tcp://a:1, ssl://b:2");
    assertThat(address.brokers())
        .extracting(URI::getQuery)
        .allSatisfy(
            query ->
                assertThat(query)
                    .contains("wireFormat.maxInactivityDuration=4000", "jms.password=secret")
                    .doesNotContain("Reconnect"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost:61616",
        "tcp://host",
        "amqp://host:5672",
        "failover:()",
        "tcp://me:secret@host:1"
      })
  void aUrlThatCannotWorkIsRefusedWithoutBeingRepeated(String url) {
    assertThatThrownBy(() -> ActiveMqBroker.check(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContaining("secret");
  }
}
