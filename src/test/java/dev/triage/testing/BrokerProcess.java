package dev.triage.testing;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A persistent broker with default settings in its own JVM. It restarts on the same port. */
public final class BrokerProcess implements AutoCloseable {
  private static final String DEBIAN_HOME = "/usr/share/activemq";

  /** The build copies these here. Their classes clash with those that Triage uses. */
  private static final Path OPENWIRE = Path.of("target", "artemis-openwire").toAbsolutePath();

  private enum Kind {
    CURRENT,
    DEBIAN,
    ARTEMIS
  }

  private final Path folder;
  private final Kind kind;
  private final int port = Child.freePort();
  private final List<String> properties = new ArrayList<>();
  private List<String> jvm = Child.SHORT_LIVED;
  private Map<String, String> environment = Map.of();
  private int tlsPort;
  private volatile Child child;

  private BrokerProcess(Path folder, Kind kind) {
    this.folder = folder.toAbsolutePath();
    this.kind = kind;
  }

  /** The version that Triage is built with. Not started yet. */
  public static BrokerProcess current(Path folder) {
    return new BrokerProcess(folder, Kind.CURRENT);
  }

  /** Debian's package, for tests tagged {@code system}. It takes no memory limit or login. */
  public static BrokerProcess debian(Path folder) {
    return new BrokerProcess(folder, Kind.DEBIAN);
  }

  /** Artemis as {@code artemis create} sets it up, with Core, OpenWire and STOMP on one port. */
  public static BrokerProcess artemis(Path folder) {
    return new BrokerProcess(folder, Kind.ARTEMIS);
  }

  /** Limits the memory for messages. */
  public BrokerProcess memory(int megabytes) {
    properties.add("-Dbroker.memory=" + ((long) megabytes << 20));
    return this;
  }

  /** As the manual recommends. Otherwise one deep wait queue takes 70% of the memory. */
  public BrokerProcess uncachedWaitQueues() {
    properties.add("-Dbroker.uncachedWaitQueues=true");
    return this;
  }

  /** Lets nobody else in. */
  public BrokerProcess login(String user, String password) {
    properties.addAll(List.of("-Dbroker.user=" + user, "-Dbroker.password=" + password));
    return this;
  }

  /** Also listens on {@link #tlsUrl()}. */
  public BrokerProcess tls(Path keyStore, String password) {
    tlsPort = Child.freePort();
    properties.add("-Djavax.net.ssl.keyStore=" + keyStore);
    properties.add("-Djavax.net.ssl.keyStorePassword=" + password);
    return this;
  }

  /** Replaces the JVM options, which otherwise favour a quick start. */
  public BrokerProcess jvm(List<String> options) {
    jvm = List.copyOf(options);
    return this;
  }

  public BrokerProcess environment(Map<String, String> variables) {
    environment = Map.copyOf(variables);
    return this;
  }

  /** Returns when it takes connections. */
  public BrokerProcess start() {
    List<String> options = new ArrayList<>(List.of("-Xmx1g"));
    options.addAll(jvm);
    options.addAll(properties);
    List<String> connectors = tlsPort == 0 ? List.of(url()) : List.of(url(), tlsUrl());
    List<String> command =
        switch (kind) {
          case CURRENT -> Child.java(options, BrokerMain.class, connectors.toArray(String[]::new));
          case DEBIAN -> debianCommand(options, connectors);
          case ARTEMIS -> artemisCommand(options, connectors);
        };
    int before = log().length();
    child = new Child(command, environment, folder.resolve("broker.log"));
    // The port is bound before the store is recovered, so it says nothing about readiness.
    child.await(
        "the broker",
        () -> (kind == Kind.DEBIAN || startedAfter(before)) && (kind == Kind.ARTEMIS || greets()));
    return this;
  }

  /** Classic speaks first. Triage allows it a second, which a broker that is starting can miss. */
  private boolean greets() {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.setSoTimeout(5000);
      return socket.getInputStream().read() >= 0;
    } catch (IOException e) {
      return false;
    }
  }

  private boolean startedAfter(int offset) {
    return log().indexOf(BrokerMain.STARTED, offset) >= 0;
  }

  private static List<String> artemisCommand(List<String> options, List<String> connectors) {
    String path = OPENWIRE + File.separator + "*" + File.pathSeparator;
    options.addAll(List.of("-cp", path + System.getProperty("java.class.path")));
    options.add(ArtemisServer.class.getName());
    return Child.java(options, connectors.toArray(String[]::new));
  }

  private List<String> debianCommand(List<String> options, List<String> connectors) {
    options.add("-Dactivemq.home=" + DEBIAN_HOME);
    for (String name : List.of("base", "conf", "data")) {
      options.add("-Dactivemq." + name + "=" + folder);
    }
    String broker = "broker:(" + String.join(",", connectors) + ")?useJmx=false";
    return Child.java(options, "-jar", DEBIAN_HOME + "/bin/activemq.jar", "start", broker);
  }

  /** SIGKILL. Returns the exit status, which is 137 if it was still running. */
  public int kill() {
    return child.kill();
  }

  /** Kills it if it runs, and starts it on the same store. */
  public void restart() {
    kill();
    start();
  }

  public ProcessHandle handle() {
    return child.handle();
  }

  public int port() {
    return port;
  }

  public String url() {
    return "tcp://127.0.0.1:" + port;
  }

  public String tlsUrl() {
    return "ssl://127.0.0.1:" + tlsPort;
  }

  public String log() {
    return Child.read(folder.resolve("broker.log"));
  }

  @Override
  public void close() {
    if (child != null) {
      child.close();
    }
  }
}
