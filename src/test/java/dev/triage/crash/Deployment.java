package dev.triage.crash;

import dev.triage.crash.Scenario.BrokerKind;
import dev.triage.testing.ArtemisConsole;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Child;
import dev.triage.testing.ClassArchive;
import dev.triage.testing.Postgres;
import dev.triage.testing.Proxy;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** The processes of a run. Each instance reaches an external broker through a proxy of its own. */
final class Deployment implements AutoCloseable {
  static final String BROKER_PASSWORD = "broker-91c5e7d3";
  private static final String BROKER_USER = "triage";

  final List<TriageProcess> instances = new ArrayList<>();
  final List<Proxy> proxies = new ArrayList<>();
  final Routes routes;

  /** Null when embedded. */
  BrokerProcess broker;

  /** Null unless the broker is Artemis. */
  ArtemisConsole artemis;

  /** Null with SQLite. */
  Postgres postgres;

  private Path archive;

  Deployment(Routes routes) {
    this.routes = routes;
  }

  void start(Path folder) {
    Scenario scenario = routes.scenario();
    archive = folder.resolve("classes.jsa");
    if (scenario.broker() == BrokerKind.ARTEMIS) {
      broker = BrokerProcess.artemis(folder.resolve("broker"));
      // While it pages, one instance takes a message that waits in another for a stall.
      broker
          .memory(scenario.instances() == 1 ? 16 : 256)
          .login(BROKER_USER, BROKER_PASSWORD)
          .start();
      artemis = new ArtemisConsole(broker.url(), BROKER_USER, BROKER_PASSWORD);
    } else if (scenario.broker() == BrokerKind.DEBIAN) {
      broker = BrokerProcess.debian(folder.resolve("broker"));
      broker.start();
    } else if (scenario.broker() == BrokerKind.DEFAULT) {
      broker = BrokerProcess.current(folder.resolve("broker"));
      if (scenario.has(Feature.WAIT_QUEUES)) {
        broker.uncachedWaitQueues();
      }
      broker.memory(64).login(BROKER_USER, BROKER_PASSWORD).start();
    }
    if (scenario.instances() > 1) {
      postgres = Postgres.start();
    }
    List.of(Step.values()).forEach(this::writeToken);
    for (int i = 0; i < scenario.instances(); i++) {
      TriageProcess triage = new TriageProcess(folder.resolve("instance-" + i));
      instances.add(triage);
      if (broker != null) {
        proxies.add(Proxy.to(broker.port()));
        triage
            .broker("failover:(tcp://127.0.0.1:" + proxies.get(i).port() + ")")
            .env("TRIAGE_BROKER_USER", BROKER_USER)
            .env("TRIAGE_BROKER_PASSWORD", BROKER_PASSWORD);
      }
      triage.jvm(
          i == 0 && archives()
              ? jvm("-XX:ArchiveClassesAtExit=" + archive, "-Xlog:cds=error")
              : jvm());
      if (postgres != null) {
        triage.option("--ledger", postgres.url());
      }
      triage.write("triage.yaml", routes.policy(1)).write("feeds.camel.yaml", routes.camel(i, 1));
      triage.start();
    }
    instances.forEach(TriageProcess::awaitReady);
  }

  /** Unlike the build's archive, a run's own has the classes of its broker and its ledger. */
  boolean archives() {
    return ClassArchive.isPossible() && !ClassArchive.isInUse();
  }

  /** From each instance's next start. The first one must stop cleanly before that. */
  void useArchive() {
    instances.forEach(triage -> triage.jvm(jvm("-XX:SharedArchiveFile=" + archive)));
  }

  private List<String> jvm(String... more) {
    List<String> options = new ArrayList<>(Child.SHORT_LIVED);
    // With the smaller heap, moves begin at 8 MB.
    options.add(routes.scenario().has(Feature.WAIT_QUEUES) ? "-Xmx256m" : "-Xmx512m");
    options.addAll(List.of(more));
    return options;
  }

  void writeToken(Step step) {
    try {
      Path draft = routes.tokens().resolve("draft");
      Files.writeString(draft, routes.partners().token(step) + "\n");
      Files.move(draft, routes.tokenFile(step), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Queues queues(String urlOptions) {
    String url = broker == null ? instances.get(0).brokerUrl() : broker.url();
    return new Queues(url + urlOptions, BROKER_USER, BROKER_PASSWORD);
  }

  String ledgerUrl() {
    return postgres != null
        ? postgres.url()
        : "jdbc:sqlite:" + instances.get(0).data().resolve("ledger.db") + "?busy_timeout=30000";
  }

  @Override
  public void close() {
    instances.forEach(TriageProcess::close);
    proxies.forEach(Proxy::close);
    if (broker != null) {
      broker.close();
    }
    if (postgres != null) {
      postgres.close();
    }
  }
}
