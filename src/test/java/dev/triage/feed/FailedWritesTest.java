package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Child;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.subethamail.smtp.server.SMTPServer;

/** A write that is not safe to repeat fails, with or without proof that nothing was written. */
class FailedWritesTest extends OnRig {
  private Handle shop;

  @BeforeEach
  void makeDatabase() {
    String url = "jdbc:sqlite:" + folder.resolve("shop.db") + "?busy_timeout=1";
    shop = Jdbi.open(url);
    shop.execute("CREATE TABLE orders (name TEXT UNIQUE)");
    rig.write(
        "db.camel.yaml",
        "- beans: [ { name: db, type: org.sqlite.SQLiteDataSource, properties: { url: '%s' } } ]"
            .formatted(url));
  }

  @AfterEach
  void closeDatabase() {
    shop.close();
  }

  private List<String> rows() {
    return shop.select("SELECT name FROM orders").mapTo(String.class).list();
  }

  private boolean hasFailed(String feed) {
    return rig.status(feed).waiting().stream().anyMatch(it -> it.attempts() > 0);
  }

  @Test
  void anOutageOfADatabaseOrAMailServerOrAFolderIsWaitedOut() throws Exception {
    List<String> feeds = List.of("insert", "mail", "append");
    int port = Child.freePort();
    Path mount = folder.resolve("mount");
    rig.feed("insert", "- to: sql:insert into orders values (:#${body})")
        .feed("mail", "- to: smtp://127.0.0.1:" + port + "?to=a@example.com")
        .feed("append", "- to: file:" + mount + "?fileName=log&fileExist=Append&autoCreate=false")
        .start();
    shop.execute("BEGIN EXCLUSIVE");
    feeds.forEach(feed -> rig.queues().send(feed, "m"));
    feeds.forEach(feed -> until("a retry of " + feed, () -> hasFailed(feed)));

    AtomicInteger mails = new AtomicInteger();
    SMTPServer smtp =
        SMTPServer.port(port)
            .bindAddress(InetAddress.getLoopbackAddress())
            .hostName("localhost")
            .messageHandler((context, from, to, data) -> mails.incrementAndGet())
            .build();
    smtp.start();
    try {
      shop.execute("ROLLBACK");
      Files.createDirectory(mount);
      feeds.forEach(feed -> rig.awaitSettled(feed, 1));
    } finally {
      smtp.stop();
    }

    assertThat(rows()).containsExactly("m");
    assertThat(mails).hasValue(1);
    assertThat(mount.resolve("log")).hasContent("m");
  }

  @Test
  void aBatchOutsideATransactionKeepsTheRowsBeforeItsFailure() throws Exception {
    String batch =
        """
        - unmarshal: { json: {} }
        - to: sql:insert into orders values (#)?batch=true
        """;
    rig.feed("whole", batch)
        .feed("in", batch.stripTrailing() + "&batchAutoCommitDisabled=false")
        .start();
    rig.queues().send("whole", "[\"a\", \"a\"]");
    rig.awaitSettled("whole", 1);
    sendAndSettle("[\"b\", \"b\"]");

    assertThat(rows()).containsExactly("b");
    assertThat(rig.deadLetters("whole").get(0).getStringProperty("triageReason"))
        .isEqualTo("rejected");
    onlyDeadLetter("outcome-unknown");
  }
}
