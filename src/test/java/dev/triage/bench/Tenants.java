package dev.triage.bench;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * Many tenants, each a host with a token of its own, get messages in turn at a steady rate. Then a
 * fifth of them hang, then those answer 503, and then all go idle.
 */
final class Tenants {
  private static final int SECONDS_A_ROUND = 10;
  private static final int WARM_UP_ROUNDS = 7;

  /** After five, the feed is half full and begins to move messages. */
  private static final int ROUNDS = 10;

  private static final int ONE_DOWN_IN = 5;

  private interface Phase {
    void run() throws Exception;
  }

  private enum Health {
    UP,
    HANGING,
    UNAVAILABLE
  }

  private final Map<Integer, Long> sentAt = new ConcurrentHashMap<>();
  private final Map<Integer, Long> acceptedAt = new ConcurrentHashMap<>();
  private final int tenants;
  private final Path folder;
  private final TriageProcess triage;
  private final Queues queues;

  /** How a fifth of the tenants behave. */
  private volatile Health health = Health.UP;

  private Tenants(int tenants, Path folder, TriageProcess triage, Queues queues) {
    this.tenants = tenants;
    this.folder = folder;
    this.triage = triage;
    this.queues = queues;
  }

  static void run(Bench bench, Path folder) throws Exception {
    HttpServer partner = listen();
    try (BrokerProcess broker =
            BrokerProcess.current(folder).jvm(List.of("-XX:+UseParallelGC")).start();
        TriageProcess triage = new TriageProcess(folder.resolve("triage")).broker(broker.url());
        Queues queues = new Queues(broker.url() + "?jms.useAsyncSend=true")) {
      Tenants run = new Tenants(Math.max(ONE_DOWN_IN, bench.scaled(5_000)), folder, triage, queues);
      partner.createContext("/", run::answer);
      partner.start();
      run.start(bench, partner.getAddress().getPort());
      run.measure();
    } finally {
      partner.stop(0);
    }
  }

  /** One thread serves all hosts. A thread for each connection would cost more than Triage does. */
  private static HttpServer listen() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "100000");
    System.setProperty("sun.net.httpserver.idleInterval", "3600");
    return HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
  }

  private void start(Bench bench, int port) throws IOException {
    triage.write(
        "bench.camel.yaml",
        """
        - from:
            uri: jms:queue:hooks
            steps:
              - toD: http://${header.shop}.shop.test:%s/hook?httpMethod=POST
        """
            .formatted(port));
    triage.write(
        "triage.yaml",
        """
        partners:
          shops:
            url: "http://*.shop.test:%s/"
            idempotent: true
            circuit-after: 3
            tenant: ${header.shop}
            auth: { bearer-file: "../tokens/{tenant}" }
            retry: { attempts: 100, max-wait: 10s }
        feeds:
          hooks: { order: none }
        """
            .formatted(port));
    Path tokens = Files.createDirectory(triage.routes().resolveSibling("tokens"));
    List<String> hosts = new ArrayList<>(List.of("127.0.0.1 localhost"));
    for (int tenant = 0; tenant < tenants; tenant++) {
      hosts.add("127.0.0.1 t" + tenant + ".shop.test");
      Files.writeString(tokens.resolve("t" + tenant), "token-" + UUID.randomUUID());
    }
    List<String> jvm = bench.jvmOf(Rival.TRIAGE);
    jvm.add("-Djdk.net.hosts.file=" + Files.write(folder.resolve("hosts"), hosts));
    // The JVM reads the whole file for each look-up, which is no cost of Triage's.
    jvm.add("-Dsun.net.inetaddr.ttl=3600");
    jvm.add("-Xms512m"); // Or the collection that measures the live heap would shrink it.
    triage.launcher(Path.of("triage")).env("TRIAGE_JAVA_OPTS", String.join(" ", jvm));
    triage.start().awaitReady();
  }

  private void answer(HttpExchange call) throws IOException {
    int message =
        Integer.parseInt(new String(call.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
    Health now = isHealthy(message) ? Health.UP : health;
    if (now == Health.UP) {
      acceptedAt.putIfAbsent(message, System.nanoTime());
    }
    if (now != Health.HANGING) {
      call.sendResponseHeaders(now == Health.UP ? 200 : 503, -1);
      call.close();
    }
  }

  private boolean isHealthy(int message) {
    return message % tenants % ONE_DOWN_IN != 0;
  }

  private void measure() throws Exception {
    System.out.printf(
        "%n%,d tenants, %,d messages a second.%n", tenants, tenants / SECONDS_A_ROUND);
    Table.start(
        "Tenants",
        "p50 of the healthy, ms",
        "p99, ms",
        "Heap, MB",
        "Sockets",
        "Lines of metrics",
        "Alerts",
        "Status");
    report("None called yet", "– | –");
    send(1); // This and the first outage, which reaches the wait queues, warm the JVMs up.
    during(Health.UNAVAILABLE, () -> send(WARM_UP_ROUNDS));
    report("All up", send(ROUNDS));
    during(Health.UNAVAILABLE, () -> report("A fifth answer 503", send(ROUNDS)));
    during(Health.HANGING, () -> report("A fifth hang", send(ROUNDS)));
    await().until(() -> triage.partner("shops").path("why").asText().equals("0 tenants"));
    report("Idle", "– | –");
  }

  private void during(Health outage, Phase phase) throws Exception {
    health = outage;
    phase.run();
    health = Health.UP;
    await().until(() -> acceptedAt.size() == sentAt.size());
  }

  /** Returns the percentiles of the time from send to partner, at the tenants that stay up. */
  private String send(int rounds) throws JMSException {
    int first = sentAt.size();
    int end = first + rounds * tenants;
    long gap = Duration.ofSeconds(SECONDS_A_ROUND).toNanos() / tenants;
    try (Session session = queues.connection().createSession(false, Session.AUTO_ACKNOWLEDGE)) {
      MessageProducer producer = session.createProducer(session.createQueue("hooks"));
      long start = System.nanoTime();
      for (int n = first; n < end; n++) {
        Message message = session.createTextMessage(String.valueOf(n));
        message.setStringProperty("shop", "t" + (n % tenants));
        LockSupport.parkNanos(start + (n - first) * gap - System.nanoTime());
        sentAt.put(n, System.nanoTime());
        producer.send(message);
      }
    }
    List<Integer> healthy = IntStream.range(first, end).filter(this::isHealthy).boxed().toList();
    await().until(() -> acceptedAt.keySet().containsAll(healthy));
    double[] millis =
        healthy.stream()
            .mapToDouble(n -> (acceptedAt.get(n) - sentAt.get(n)) / 1e6)
            .sorted()
            .toArray();
    return String.format(
        Locale.ROOT, "%.1f | %.1f", millis[millis.length / 2], millis[millis.length * 99 / 100]);
  }

  private static ConditionFactory await() {
    return Awaitility.await().pollInterval(Duration.ofSeconds(1)).atMost(Duration.ofMinutes(5));
  }

  private void report(String phase, String percentiles) throws IOException {
    Table.row(
        "%s | %s | %.0f | %,.0f | %,d | %d | %s",
        phase,
        percentiles,
        Usage.liveMegabytes(triage.handle(), folder),
        Usage.sockets(triage.handle()),
        triage.get("/metrics").body().lines().count(),
        triage.status().path("alerts").size(),
        triage.partner("shops").path("why").asText());
  }
}
