package dev.triage.testing;

import static org.awaitility.Awaitility.await;

import dev.triage.app.RunOptions;
import dev.triage.app.Triage;
import dev.triage.config.Secrets;
import dev.triage.gate.PartnerStatus;
import dev.triage.ledger.Audit;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.status.FeedStatus;
import dev.triage.util.Clock;
import jakarta.jms.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/**
 * The whole app in this process, on a real broker with a real partner. The broker outlasts {@link
 * #restart}. In the files written, PARTNER stands for the partner's URL.
 */
public final class Rig implements AutoCloseable {
  public static final Audit.Actor TESTER = new Audit.Actor("tester", "");

  public final Partner partner = Partner.start();
  public final Map<String, String> env = new HashMap<>();
  private final Path folder;
  private EmbeddedBroker broker;
  private String brokerUrl;
  private ActiveMqBroker.Access access = ActiveMqBroker.Access.OPEN;
  private String ledgerUrl;
  private Clock clock = Clock.system();
  private Queues queues;
  private Triage triage;

  public Rig(Path folder) {
    this.folder = folder;
  }

  public Rig write(String name, String text) {
    try {
      Path file = routes().resolve(name);
      Files.createDirectories(file.getParent());
      Files.writeString(file, text.replace("PARTNER", partner.url()));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a route from the queue of this name, given the YAML list of its steps. */
  public Rig feed(String name, String steps) {
    return write(name + ".camel.yaml", route("jms:queue:" + name, steps));
  }

  public static String route(String from, String steps) {
    return "- from:\n    uri: " + from + "\n    steps:\n" + steps.indent(6);
  }

  public Rig settings(String yaml) {
    return write("triage.yaml", yaml);
  }

  /** Uses this broker in place of an embedded one. */
  public Rig broker(String url, ActiveMqBroker.Access login) {
    brokerUrl = url;
    access = login;
    return this;
  }

  /** Uses this client in place of one over OpenWire. */
  public Rig queues(Queues client) {
    queues = client;
    return this;
  }

  public Rig ledger(String jdbcUrl) {
    ledgerUrl = jdbcUrl;
    return this;
  }

  /** Sets Triage's clock, which runs on from there. The broker keeps the real time. */
  public Rig at(Instant time) {
    long ahead = time.toEpochMilli() - System.currentTimeMillis();
    clock =
        new Clock() {
          @Override
          public long millis() {
            return System.currentTimeMillis() + ahead;
          }

          @Override
          public long nanos() {
            return System.nanoTime();
          }
        };
    return this;
  }

  public Rig start() {
    try {
      triage =
          Triage.start(
              new RunOptions(routes(), data(), brokerUrl(), access, ledgerUrl, 0, 0, env),
              new Secrets(),
              clock);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void stop() {
    if (triage != null) {
      triage.close();
      triage = null;
    }
  }

  public void restart() {
    stop();
    start();
  }

  public Triage triage() {
    return triage;
  }

  public Path routes() {
    return folder.resolve("routes");
  }

  public Path data() {
    return folder.resolve("data");
  }

  public String brokerUrl() {
    if (brokerUrl == null) {
      try {
        broker = EmbeddedBroker.start(folder.resolve("broker"), 0, 0, Clock.system());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      brokerUrl = broker.url();
    }
    return brokerUrl;
  }

  public Queues queues() {
    if (queues == null) {
      queues = new Queues(brokerUrl(), access.user(), access.password());
    }
    return queues;
  }

  public FeedStatus status(String feed) {
    return triage.status(null, 100).feeds().stream()
        .filter(status -> status.name().equals(feed))
        .findFirst()
        .orElseThrow();
  }

  public PartnerStatus gate(String name) {
    return triage.status(null, 0).partners().stream()
        .filter(status -> status.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Waits until the feed has delivered or dead-lettered so many since the last start. */
  public void awaitSettled(String feed, int count) {
    until(
        count + " settled on " + feed,
        () -> {
          FeedStatus status = status(feed);
          return status.delivered() + status.deadLettered() >= count;
        });
  }

  public List<Call> awaitCalls(int count) {
    until(count + " calls", () -> partner.calls().size() >= count);
    return partner.calls();
  }

  /** What a plain JMS client finds on DLQ.feed. */
  public List<Message> deadLetters(String feed) {
    return queues().peek("DLQ." + feed);
  }

  public static void until(String what, Callable<Boolean> condition) {
    await(what)
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .pollInSameThread()
        .until(condition);
  }

  @Override
  public void close() throws IOException {
    stop();
    partner.close();
    if (queues != null) {
      queues.close();
    }
    if (broker != null) {
      broker.close();
    }
  }
}
