package dev.triage.deadletter;

import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One broker for a test class, and a queue and a ledger for each test. */
abstract class OnEmbeddedBroker {
  private static final AtomicInteger QUEUES = new AtomicInteger();
  static EmbeddedBroker broker;

  @TempDir Path folder;
  DeadLetterFixture fixture;

  @BeforeAll
  static void startBroker(@TempDir Path store) throws IOException {
    broker = EmbeddedBroker.start(store, 0, 0, Clock.system());
  }

  @AfterAll
  static void stopBroker() throws IOException {
    broker.close();
  }

  @BeforeEach
  void open() {
    fixture =
        new DeadLetterFixture(
            broker.url(), Ledger.urlIn(folder), "orders" + QUEUES.incrementAndGet());
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  void restart() {
    restartVia(broker.url());
  }

  void restartVia(String url) {
    fixture.close();
    fixture = new DeadLetterFixture(broker.url(), url, Ledger.urlIn(folder), fixture.source);
  }

  void loseLedger() throws IOException {
    fixture.close();
    folder = Files.createTempDirectory(folder, "new");
    fixture = new DeadLetterFixture(broker.url(), Ledger.urlIn(folder), fixture.source);
  }
}
