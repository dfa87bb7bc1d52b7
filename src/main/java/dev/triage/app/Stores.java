package dev.triage.app;

import dev.triage.ledger.sql.Ledger;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqAdapter;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.messaging.activemq.embedded.EmbeddedBroker;
import dev.triage.messaging.artemis.ArtemisAdapter;
import dev.triage.messaging.client.BrokerAdapter;
import dev.triage.messaging.client.BrokerMonitor;
import dev.triage.messaging.client.JmsQueueClient;
import dev.triage.util.Clock;
import java.io.IOException;
import java.net.BindException;
import java.util.Objects;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What keeps an instance's data: the broker and the ledger, opened and reachable. */
record Stores(
    BrokerAdapter broker, BrokerMonitor watch, @Nullable EmbeddedBroker embedded, Ledger ledger) {
  private static final Logger LOG = LoggerFactory.getLogger(Stores.class);

  /** Whatever it opens goes on {@code opened}, also if it then fails. */
  static Stores open(RunOptions options, Clock clock, Closer opened) throws IOException {
    opened.add(DataFolder.take(options.data()));
    if (ledgerUrl(options).startsWith("jdbc:postgresql:")) {
      LOG.info("Connecting to the ledger in PostgreSQL.");
    }
    Ledger ledger = opened.add(Ledger.open(ledgerUrl(options), clock));
    EmbeddedBroker embedded = null;
    String url = options.brokerUrl();
    if (url == null) {
      embedded = opened.add(embed(options, clock));
      url = embedded.ownUrl();
    }
    ActiveMqBroker classic = new ActiveMqBroker(url, options.access());
    if (embedded == null) {
      LOG.info("Connecting to the broker at {}.", classic);
    }
    try {
      BrokerAdapter broker =
          embedded == null ? ArtemisAdapter.orClassic(classic) : new ActiveMqAdapter(classic);
      return new Stores(broker, opened.add(new BrokerMonitor(broker)), embedded, ledger);
    } catch (BrokerException e) {
      throw new IOException(embedded == null ? whyUnusable(classic, e) : whyEmbeddedFails(e), e);
    }
  }

  static String ledgerUrl(RunOptions options) {
    return Objects.requireNonNullElse(options.ledgerUrl(), Ledger.urlIn(options.data()));
  }

  static String whyEmbeddedFails(BrokerException failure) {
    return "The embedded broker started, but does not answer: %s. The machine may be short of CPU or memory. Start Triage again."
        .formatted(BrokerException.describe(failure).replaceFirst("\\.$", ""));
  }

  static String whyUnusable(ActiveMqBroker broker, BrokerException failure) {
    String why = BrokerException.describe(failure).replaceFirst("\\.$", "");
    if (why.startsWith("Wire format negotiation timeout")
        || why.startsWith("Channel was inactive")) {
      return "Cannot reach the broker at %s: the port is open, but no broker answers. Check the port in --broker, and whether it needs tcp:// or ssl://."
          .formatted(broker);
    } else if (!JmsQueueClient.isRefusal(failure)) {
      return "Cannot reach the broker at %s: %s. Check --broker, or leave it out for the embedded one."
          .formatted(broker, why);
    }
    String fix =
        why.contains("not authorized")
            ? "Grant the user that permission on the broker."
            : "Check TRIAGE_BROKER_USER and TRIAGE_BROKER_PASSWORD.";
    return "The broker at %s refuses the login: %s. %s".formatted(broker, why, fix);
  }

  /** What keeps the embedded broker from storing messages, if anything does. */
  @Nullable String storeProblem() {
    return embedded == null ? null : embedded.problem();
  }

  @Nullable String brokerProblem() {
    String store = storeProblem();
    return store != null ? store : watch.problem();
  }

  /** Restarts the embedded broker and connects again if need be, which may take seconds. */
  void checkBroker() {
    if (embedded != null) {
      embedded.check();
    }
    watch.check();
  }

  private static EmbeddedBroker embed(RunOptions options, Clock clock) throws IOException {
    try {
      return EmbeddedBroker.start(
          options.data().resolve("broker"), options.brokerPort(), options.stompPort(), clock);
    } catch (IOException e) {
      if (ObjectHelper.getException(BindException.class, e) == null) {
        throw e;
      }
      boolean stomp = String.valueOf(e.getMessage()).contains("stomp:");
      throw new IOException(
          "Port %d is in use, so the embedded broker cannot start. If that is your broker, name it with --broker; else choose other ports with --broker-port and --stomp-port."
              .formatted(stomp ? options.stompPort() : options.brokerPort()),
          e);
    }
  }
}
