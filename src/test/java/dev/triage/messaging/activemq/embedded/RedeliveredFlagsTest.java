package dev.triage.messaging.activemq.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedeliveredFlagsTest {
  private static final int PREFETCH = 200;
  private static final int SENT = PREFETCH + 50;

  /** The journal is copied while the broker runs, so it is what a kill would leave. */
  @Test
  void whatHasLeftTheBrokerIsFlaggedAfterAKillAndKeepsItsPlace(
      @TempDir Path store, @TempDir Path afterKill) throws Exception {
    try (EmbeddedBroker broker = EmbeddedBroker.start(store, 0, 0, Clock.system());
        Queues queues = new Queues(broker.url())) {
      queues.sendAll("in", SENT, (session, n) -> session.createTextMessage("é" + n));
      Session session = queues.connection().createSession(Session.CLIENT_ACKNOWLEDGE);
      // The client asks for more once half of its prefetch has been received.
      assertThat(receive(session, PREFETCH / 2 - 1)).noneMatch(it -> it.endsWith("again"));

      Path journal = Path.of("kahadb", "db-1.log");
      Files.createDirectory(afterKill.resolve("kahadb"));
      Files.copy(store.resolve(journal), afterKill.resolve(journal));
    }

    try (EmbeddedBroker broker = EmbeddedBroker.start(afterKill, 0, 0, Clock.system());
        Queues queues = new Queues(broker.url())) {
      List<String> all = receive(queues.connection().createSession(), SENT);

      assertThat(all.subList(0, PREFETCH / 2 - 1)).allMatch(it -> it.endsWith("again"));
      assertThat(all.subList(PREFETCH, SENT)).noneMatch(it -> it.endsWith("again"));
      assertThat(all.stream().map(it -> it.replace(" again", "")))
          .isEqualTo(IntStream.range(0, SENT).mapToObj(n -> "é" + n).toList());
    }
  }

  private static List<String> receive(Session session, int count) throws JMSException {
    MessageConsumer consumer = session.createConsumer(session.createQueue("in"));
    List<String> received = new ArrayList<>();
    while (received.size() < count) {
      Message message = consumer.receive(30_000);
      received.add(message.getBody(String.class) + (message.getJMSRedelivered() ? " again" : ""));
    }
    return received;
  }
}
