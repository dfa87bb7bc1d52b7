package dev.triage.crash;

import static dev.triage.testing.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Call;
import dev.triage.testing.Child;
import dev.triage.testing.Partner;
import dev.triage.testing.Proxy;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class ExternalBrokerIT {
  private static final String PASSWORD = "pw-6b1d9e4f";

  @TempDir Path folder;
  private final Partner partner = Partner.start();
  private TriageProcess triage;

  @BeforeEach
  void prepare() {
    triage = Shop.in(folder.resolve("triage"), partner);
  }

  @AfterEach
  void stop() {
    triage.close();
    partner.close();
  }

  @Test
  void theBrokerRestartsBetweenACallAndItsReply() throws Exception {
    restartBetweenCallAndReply(BrokerProcess.current(folder));
  }

  @Test
  void debiansBrokerRestartsBetweenACallAndItsReply() throws Exception {
    restartBetweenCallAndReply(BrokerProcess.debian(folder));
  }

  private void restartBetweenCallAndReply(BrokerProcess broker) throws Exception {
    CompletableFuture<Answer> reply = new CompletableFuture<>();
    partner.answer(call -> reply.join());
    try (broker;
        Queues queues = new Queues(broker.start().url())) {
      // With ActiveMQ's own failover transport, the held ones would end on ActiveMQ.DLQ.
      triage.broker("failover:(" + broker.url() + ")").start().awaitReady();
      queues.sendAll("orders", 1500, (session, i) -> session.createTextMessage("order " + i));
      queues.sendAll("charges", 30, (session, i) -> session.createTextMessage("charge " + i));
      Wait.until("both partners' calls", () -> partner.atOnce() == 32);

      broker.restart();
      reply.complete(Answer.status(200));
      Wait.until("1,530 calls", () -> partner.calls().size() >= 1530);
      Shop.awaitEmpty(queues, "orders", "charges");

      var keys =
          partner.calls().stream()
              .collect(
                  Collectors.groupingBy(
                      Call::body, Collectors.mapping(Call::key, Collectors.toSet())));
      assertThat(keys.values()).hasSize(1530).allMatch(ofOne -> ofOne.size() == 1);
      assertThat(Shop.bodies(partner, "/charges")).hasSize(30);
      for (String dead : List.of("DLQ.orders", "DLQ.charges", "ActiveMQ.DLQ")) {
        assertThat(queues.peek(dead)).as(dead).isEmpty();
      }
    }
  }

  @Test
  void aFailoverListMovesOnWhenItsFirstAddressGoesAway() {
    try (BrokerProcess broker = BrokerProcess.current(folder).start();
        Proxy first = Proxy.to(broker.port());
        Proxy second = Proxy.to(broker.port());
        Queues queues = new Queues(broker.url())) {
      String list = "failover:(tcp://127.0.0.1:%d,tcp://127.0.0.1:%d)?randomize=true";
      triage.broker(list.formatted(first.port(), second.port())).start().awaitReady();
      queues.send("orders", "before");
      Shop.awaitEmpty(queues, "orders");
      assertThat(second.accepted()).isZero();

      first.stop();
      queues.send("orders", "after");
      Shop.awaitEmpty(queues, "orders");

      assertThat(Shop.bodies(partner, "/orders")).containsExactly("before", "after");
    }
  }

  @Test
  void overTlsOnlyTheRightPasswordAndATrustedCertificateWillDo() throws Exception {
    connectOverTls(BrokerProcess.current(folder));
  }

  @Test
  void theSameGoesForArtemis() throws Exception {
    connectOverTls(BrokerProcess.artemis(folder));
  }

  private void connectOverTls(BrokerProcess unstarted) throws Exception {
    Path store = selfSigned();
    Path passwordFile = Files.writeString(folder.resolve("password"), "wrong-" + PASSWORD);
    try (BrokerProcess broker = unstarted.login("ada", PASSWORD).tls(store, PASSWORD).start();
        Queues queues = new Queues(broker.url(), "ada", PASSWORD)) {
      triage
          .broker(broker.tlsUrl())
          .env("TRIAGE_BROKER_USER", "ada")
          .env("TRIAGE_BROKER_PASSWORD_FILE", passwordFile.toString());
      assertThat(StartUpIT.refusal(triage)).containsIgnoringCase("certifica");

      triage
          .env("TRIAGE_BROKER_TRUST_STORE", store.toString())
          .env("TRIAGE_BROKER_TRUST_STORE_PASSWORD", PASSWORD);
      assertThat(StartUpIT.refusal(triage)).containsIgnoringCase("password");

      Files.writeString(passwordFile, "\uFEFF" + PASSWORD + "\r\n");
      triage.start().awaitReady();
      queues.send("orders", "over TLS");
      until("the call", () -> !partner.calls().isEmpty());
      Shop.awaitEmpty(queues, "orders");

      assertThat(Shop.bodies(partner, "/orders")).containsExactly("over TLS");
      assertThat(triage.log()).doesNotContain(PASSWORD);
    }
  }

  private Path selfSigned() {
    List<String> keytool = new ArrayList<>();
    keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    String options = "-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1";
    keytool.addAll(List.of((options + " -keystore broker.p12 -storepass " + PASSWORD).split(" ")));
    assertThat(new Child(keytool, Map.of(), folder.resolve("keytool.log")).awaitExit()).isZero();
    return folder.resolve("broker.p12");
  }
}
