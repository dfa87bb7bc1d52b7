package dev.triage.messaging.activemq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.QueueProbe.Unsent;
import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Queues;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueueProbeTest {
  private static final long ANY_AGE = Long.MAX_VALUE;

  @TempDir Path folder;

  @Test
  void theEmbeddedBrokerTellsUnsentMessagesFromUnacknowledgedOnes() throws Exception {
    try (EmbeddedBroker broker = EmbeddedBroker.start(folder, 0, 0, Clock.system())) {
      tellsUnsentFromUnacknowledged(broker.url());
    }
  }

  @Test
  @Tag("system")
  void soDoesDebians() throws Exception {
    try (BrokerProcess broker = BrokerProcess.debian(folder)) {
      broker.start();
      tellsUnsentFromUnacknowledged(broker.url());
    }
  }

  private static void tellsUnsentFromUnacknowledged(String url) throws Exception {
    ActiveMqBroker broker = new ActiveMqBroker(url, ActiveMqBroker.Access.OPEN);
    try (Queues queues = new Queues(url);
        ActiveMqProbe probe = new ActiveMqProbe(broker);
        ActiveMqSubscription holder = new ActiveMqConsumers(broker, Clock.system()).join("in");
        ActiveMqSubscription late = new ActiveMqConsumers(broker, Clock.system()).join("in")) {
      // More than a browser is shown under a queue policy.
      queues.sendAll("in", 450, (session, i) -> session.createTextMessage("held"));
      holder.subscribe("mine IS NULL", false);
      Rig.until("all to be held", () -> holder.next(10) == null && holder.received() == 450);
      assertThat(probe.find("in", null, ANY_AGE, null)).isNull();
      assertThat(probe.find("in", null, ANY_AGE, holder.latestReceivedAt())).isNull();

      String id = queues.send("in", "unsent", Map.of("mine", true));
      assertThat(probe.find("in", "mine = false OR mine IS NULL", ANY_AGE, null)).isNull();
      assertThat(probe.find("in", null, holder.latestReceivedAt(), null)).as("too young").isNull();
      Unsent found = probe.find("in", null, ANY_AGE, null);
      assertThat(found.id()).isEqualTo(id);
      Unsent again = probe.findAgain("in", null, found);
      assertThat(again.id()).isEqualTo(id);

      Rig.until("the next millisecond", () -> System.currentTimeMillis() > again.outTime());
      late.subscribe(null, false);
      Rig.until("its receipt", () -> late.next(10) != null);
      assertThat(probe.findAgain("in", null, again)).isNull();
    }
  }
}
