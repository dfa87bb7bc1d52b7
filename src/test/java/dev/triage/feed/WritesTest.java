package dev.triage.feed;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.ledger.sql.Ledger;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import dev.triage.testing.Served;
import dev.triage.util.Clock;
import jakarta.jms.Message;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.ProducerTemplate;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.subethamail.smtp.server.SMTPServer;

/** A route writes to endpoints that are not HTTP, waits at an HTTP call, and runs again. */
class WritesTest extends OnRig {
  private static final String APPEND = "- to: file:FOLDER?fileName=log.txt&fileExist=Append\n";
  private static final String INSERT = "- to: sql:insert into orders (name) values (:#${body})\n";
  private static final String MAIL = "- to: smtp://127.0.0.1:PORT?to=a@example.com\n";
  private static final String SEND = "- to: jms:queue:out\n";
  private static final String FILE = "- to: file:FOLDER/files\n";
  private static final String WAIT = "- to: PARTNER/wait?httpMethod=PUT\n";

  private final AtomicInteger mails = new AtomicInteger();
  private final SMTPServer smtp =
      SMTPServer.port(0)
          .bindAddress(InetAddress.getLoopbackAddress())
          .hostName("localhost")
          .messageHandler((context, from, to, data) -> mails.incrementAndGet())
          .build();
  private Jdbi shop;

  @BeforeEach
  void startEndpoints() {
    smtp.start();
    String url = "jdbc:sqlite:" + folder.resolve("shop.db");
    shop = Jdbi.create(url);
    shop.useHandle(db -> db.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, name TEXT)"));
    rig.write(
        "db.camel.yaml",
        "- beans: [ { name: db, type: org.sqlite.SQLiteDataSource, properties: { url: '%s' } } ]"
            .formatted(url));
    rig.settings(
        "feeds: { in: { order: none, retry: { attempts: 500, first-wait: 50ms, multiplier: 1 } } }");
    answer(503);
  }

  @AfterEach
  void stopMail() {
    smtp.stop();
  }

  @Test
  void noneIsRepeatedByAnEditOrARestartOrAReplay() throws Exception {
    feed("in", APPEND + INSERT + MAIL + SEND + FILE + WAIT);
    startAndWait();
    rig.feed("other", "- log: other");
    until("the edit", () -> rig.triage().status(null, 0).feeds().size() == 2);
    awaitAnotherCall();
    rig.stop();
    answer(400, 200);

    try (Served served = Served.start(rig)) {
      rig.awaitSettled("in", 1);
      assertThat(served.shell().run("dlq", "replay", "--all", "--yes").exit()).isZero();

      assertThat(folder.resolve("log.txt")).hasContent("m");
      assertThat(rows()).isEqualTo(1);
      assertThat(mails).hasValue(1);
      assertThat(rig.queues().peek("out")).hasSize(1);
      assertThat(files()).hasSize(1);
    }
  }

  @Test
  void aReadIsMadeAgainAndSoIsAWriteToAnIdempotentPartner() {
    rig.settings(
        """
        partners: { out: { url: "jms:queue:out", idempotent: true } }
        feeds: { in: { order: none, retry: { first-wait: 50ms } } }
        """);
    feed(
        "in",
        SEND
            + "- to: sql:select count(*) as n from orders?outputType=SelectOne\n"
            + "- convertBodyTo: { type: String }\n"
            + WAIT);
    startAndWait();
    rig.stop();
    shop.useHandle(db -> db.execute("INSERT INTO orders (name) VALUES ('new')"));

    finish();

    assertThat(bodies()).startsWith("0").endsWith("1");
    assertThat(rig.queues().peek("out")).hasSize(2);
  }

  @Test
  void aRerunGetsTheRowsThatAnInsertReturned() {
    feed(
        "in",
        """
        - to: sql:insert into orders (name) values (:#${body}) returning id, name
        - setBody: { simple: "${body[0][ID]} ${body[0][name]} ${header.CamelSqlRowCount}" }
        """
            + WAIT);
    startAndWait();
    rig.stop();

    finish();

    assertThat(bodies()).containsOnly("1 m 1");
    assertThat(rows()).isEqualTo(1);
  }

  @Test
  void inDoubtOnlyAQueueSendAndAWholeFileAreRepeatedAndUnderTheirKeys() throws Exception {
    List<String> neverRepeated = List.of("append", "insert", "mail");
    feed("in", SEND + FILE + WAIT);
    feed("append", APPEND + WAIT);
    feed("insert", INSERT + WAIT);
    feed("mail", MAIL + WAIT);
    rig.start();
    for (String feed : List.of("in", "append", "insert", "mail")) {
      rig.queues().send(feed, feed);
      until("a call of " + feed, () -> bodies().contains(feed));
    }
    rig.stop();
    try (Ledger ledger = Ledger.open(Ledger.urlIn(rig.data()), Clock.system())) {
      ledger.write(db -> db.execute("UPDATE calls SET reply = NULL")); // As a kill leaves them.
    }

    finish();

    for (String feed : neverRepeated) {
      rig.awaitSettled(feed, 1);
      assertThat(rig.deadLetters(feed).get(0).getStringProperty("triageReason"))
          .isEqualTo("outcome-unknown");
    }
    assertThat(folder.resolve("log.txt")).hasContent("append");
    assertThat(rows()).isEqualTo(1);
    assertThat(mails).hasValue(1);
    List<Message> sent = rig.queues().peek("out");
    assertThat(sent).hasSize(2);
    assertThat(sent.get(1).getStringProperty("Idempotency-Key"))
        .isNotNull()
        .isEqualTo(sent.get(0).getStringProperty("Idempotency-Key"));
    assertThat(files()).hasSize(1);
  }

  @Test
  void anEditedWriteCastsDoubtOnlyOnWritesToTheSamePlace() throws Exception {
    rig.partner.answer(call -> Answer.status(call.path().equals("/wait") ? 503 : 200));
    feed("in", SEND + WAIT + "- to: PARTNER/charge");
    feed("insert", INSERT + WAIT);
    startAndWait();
    rig.queues().send("insert", "row");
    until("the insert", () -> bodies().contains("row"));
    rig.stop();
    feed("in", INSERT + SEND.replace("out", "next") + WAIT + "- to: PARTNER/charge");
    feed("insert", INSERT.replace(":#${body}", "upper(:#${body})") + WAIT);

    finish();

    assertThat(calls()).extracting(Call::path).containsOnlyOnce("/charge");
    assertThat(rig.queues().peek("next")).hasSize(1);
    rig.awaitSettled("insert", 1);
    assertThat(rig.deadLetters("insert").get(0).getStringProperty("triageWhy")).contains("edited");
    assertThat(rows()).isEqualTo(2);
  }

  /** Sends each word of the body on, with the feed's own exchange. */
  public static final class Forwarder implements Processor {
    @Override
    public void process(Exchange exchange) throws Exception {
      try (ProducerTemplate template = exchange.getContext().createProducerTemplate()) {
        for (String word : List.of("one", "two")) {
          Exchange copy = exchange.copy();
          copy.getMessage().setBody(word);
          template.send("jms:queue:out", copy);
        }
      }
    }
  }

  @Test
  void eachSendOfABeanHasARecordOfItsOwn() {
    String bean = "- process: { ref: '#class:" + Forwarder.class.getName() + "' }\n";
    feed("in", bean + bean + WAIT);
    startAndWait();
    rig.stop();

    finish();

    assertThat(rig.queues().peek("out")).hasSize(4);
  }

  @Test
  void anEndpointThatAValuePicksOrAnInterceptorWrapsIsTreatedAsItself() {
    rig.settings(
        """
        partners: { again: { url: "jms:queue:again", idempotent: true } }
        feeds: { in: { order: none, retry: { first-wait: 50ms } } }
        """);
    String steps =
        """
        - setHeader: { name: queue, constant: again }
        - toD: jms:queue:${header.queue}
        - to: sql:select count(*) as n from orders?outputType=SelectOne
        - convertBodyTo: { type: String }
        """;
    rig.write(
        "in.camel.yaml",
        "- interceptSendToEndpoint: { uri: 'sql:*', steps: [ log: sql ] }\n"
            + Rig.route("jms:queue:in", steps + WAIT));
    startAndWait();
    rig.stop();
    shop.useHandle(db -> db.execute("INSERT INTO orders (name) VALUES ('new')"));

    finish();

    assertThat(bodies()).startsWith("0").endsWith("1");
    assertThat(rig.queues().peek("again")).hasSize(2);
  }

  private void feed(String name, String steps) {
    rig.feed(
        name,
        steps.replace("FOLDER", folder.toString()).replace("PORT", "" + smtp.getPortAllocated()));
  }

  private void startAndWait() {
    rig.start().queues().send("in", "m");
    awaitAnotherCall();
  }

  private void awaitAnotherCall() {
    rig.awaitCalls(calls().size() + 2);
  }

  private void finish() {
    answer(200);
    rig.start().awaitSettled("in", 1);
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  private int rows() {
    return shop.withHandle(db -> db.select("SELECT count(*) FROM orders").mapTo(int.class).one());
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("files"))) {
      return files.toList();
    }
  }
}
