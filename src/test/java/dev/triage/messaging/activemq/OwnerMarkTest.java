package dev.triage.messaging.activemq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.messaging.OwnerMark;
import dev.triage.messaging.OwnerMark.CleanStop;
import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Queues;
import dev.triage.util.Clock;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.activemq.ActiveMQConnection;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnerMarkTest {
  @TempDir static Path folder;
  private static EmbeddedBroker broker;
  private static ActiveMQConnection connection;
  private static Queues queues;

  @BeforeAll
  static void start() throws Exception {
    broker = EmbeddedBroker.start(folder, 0, 0, Clock.system());
    connection = new ActiveMqBroker(broker.url(), ActiveMqBroker.Access.OPEN).connect();
    queues = new Queues(broker.url());
  }

  @AfterAll
  static void stop() throws Exception {
    queues.close();
    connection.close();
    broker.close();
  }

  @Test
  void aMarkOfTheFirstReleaseGainsProgressAndKeepsItsDate() throws Exception {
    assertKeepsItsDate(connection, queues);
  }

  @Test
  @Tag("system")
  void debiansBrokerKeepsOneMarkToo(@TempDir Path home) throws Exception {
    try (BrokerProcess debian = BrokerProcess.debian(home).start();
        ActiveMQConnection toDebian =
            new ActiveMqBroker(debian.url(), ActiveMqBroker.Access.OPEN).connect();
        Queues onDebian = new Queues(debian.url())) {
      assertKeepsItsDate(toDebian, onDebian);
    }
  }

  private static void assertKeepsItsDate(ActiveMQConnection connection, Queues queues)
      throws Exception {
    queues.send(
        "triage.owner.old", "", Map.of("ledger", "a", "sharedLedger", false, "tookOver", true));
    MarkQueue marks = new MarkQueue(connection, "old");
    OwnerMark first = marks.read();
    assertThat(first.progress()).isNull();
    assertThat(first.since()).isPositive();

    assertThat(marks.advance(first, "w:1", () -> true)).isTrue();
    assertThat(marks.advance(first, "w:2", () -> true)).isTrue();

    assertThat(marks.read())
        .isEqualTo(new OwnerMark("a", false, true, first.since(), "w:2", null, null));
    assertThat(queues.peek("triage.owner.old")).hasSize(1);
  }

  @Test
  void aMarkCarriesACleanStopOfAnySizeUntilItIsRemoved() throws Exception {
    MarkQueue marks = new MarkQueue(connection, "stopped");
    marks.write("a", false, true, "w:1", 7L);
    OwnerMark serving = marks.read();
    assertThat(serving.unknownUntil()).isEqualTo(7);
    for (int size : List.of(0, 1, 100_000)) {
      CleanStop stop =
          new CleanStop(
              IntStream.range(0, size).mapToObj(i -> "id" + (1_000_000_000 + i)).toList(), 9);
      marks.advance(serving.withStop(stop), "w:1", () -> true);
      assertThat(marks.read()).isEqualTo(serving.withStop(stop));
    }
    marks.advance(serving, "w:1", () -> true);
    assertThat(marks.read()).isEqualTo(serving);
  }

  @Test
  void aFormerOwnerLeavesTheMarkAlone() throws Exception {
    MarkQueue marks = new MarkQueue(connection, "taken");
    marks.write("a", false, false, "w:1", null);
    OwnerMark former = marks.read();
    assertThat(marks.advance(former, "w:2", () -> false)).isFalse();
    assertThat(marks.read()).isEqualTo(former);

    marks.write("b", false, true, "v:1", null);
    assertThat(marks.advance(former, "w:2", () -> true)).isFalse();
    assertThat(marks.read().progress()).isEqualTo("v:1");
  }

  @Test
  void aReaderAlwaysFindsAMarkWhileItIsBeingReplaced() throws Exception {
    MarkQueue marks = new MarkQueue(connection, "busy");
    marks.write("a", false, false, "w:0", null);
    OwnerMark first = marks.read();
    FutureTask<Boolean> writer =
        new FutureTask<>(
            () -> {
              for (int i = 1; i <= 50; i++) {
                marks.advance(first, "w:" + i, () -> true);
              }
              return true;
            });
    new Thread(writer).start();
    do {
      assertThat(marks.read()).extracting(OwnerMark::since).isEqualTo(first.since());
    } while (!writer.isDone());
    writer.get();
    assertThat(marks.read().progress()).isEqualTo("w:50");
  }
}
