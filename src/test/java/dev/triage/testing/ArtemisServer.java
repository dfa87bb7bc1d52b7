package dev.triage.testing;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Set;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.ActiveMQServers;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager2;

/** A persistent Artemis, in this JVM or, through {@link #main}, in a {@link BrokerProcess}. */
public final class ArtemisServer implements AutoCloseable {
  /** Nobody may use the wait queues, the mark or the dead letters of the feed with this name. */
  public static final String FORBIDDEN = "forbidden";

  public final ActiveMQServer server;
  public final int port;

  private ArtemisServer(Configuration settings, int port, String user, String password)
      throws Exception {
    this.port = port;
    this.server =
        ActiveMQServers.newActiveMQServer(settings, null, new Login(user, password), true);
    server.start();
  }

  /** With no address settings at all, and with Core and STOMP. Unused queues go at once. */
  public static ArtemisServer bare(Path folder, String user, String password) throws Exception {
    int port = Child.freePort();
    Configuration settings = settings(folder, "tcp://127.0.0.1:" + port);
    return new ArtemisServer(settings.setAddressQueueScanPeriod(50), port, user, password);
  }

  private static Configuration settings(Path folder, String url) throws Exception {
    Configuration settings =
        new ConfigurationImpl()
            .setJournalType(JournalType.NIO)
            .setJournalFileSize(2 << 20)
            .setMaxDiskUsage(-1)
            .setJMXManagementEnabled(false)
            .addAcceptorConfiguration("artemis", url + "?useEpoll=false");
    settings.setBrokerInstance(folder.toFile());
    return settings;
  }

  /** With the address settings that {@code artemis create} writes. */
  public static void main(String[] urls) throws Exception {
    Configuration settings = settings(Path.of("").toAbsolutePath(), urls[0]);
    if (urls.length > 1) {
      settings.addAcceptorConfiguration(
          "tls",
          "%s?sslEnabled=true;keyStorePath=%s;keyStorePassword=%s"
              .formatted(
                  urls[1].replace("ssl:", "tcp:"),
                  System.getProperty("javax.net.ssl.keyStore"),
                  System.getProperty("javax.net.ssl.keyStorePassword")));
    }
    settings.setGlobalMaxSize(Long.getLong("broker.memory", settings.getGlobalMaxSize()));
    for (String queue : List.of("DLQ", "ExpiryQueue")) {
      settings.addQueueConfiguration(
          QueueConfiguration.of(queue).setRoutingType(RoutingType.ANYCAST));
    }
    settings.addAddressSetting(
        "#",
        new AddressSettings()
            .setDeadLetterAddress(SimpleString.of("DLQ"))
            .setExpiryAddress(SimpleString.of("ExpiryQueue"))
            .setMaxReadPageBytes(20 << 20)
            .setAutoDeleteQueues(false)
            .setAutoDeleteAddresses(false));
    String user = System.getProperty("broker.user");
    settings.setSecurityEnabled(user != null);
    new ArtemisServer(settings, 0, user, System.getProperty("broker.password"));
    System.out.println(BrokerMain.STARTED);
    Thread.currentThread().join();
  }

  public String url() {
    return "tcp://127.0.0.1:" + port;
  }

  /** Counts those that are being delivered too. */
  public long count(String queue) {
    return server.locateQueue(queue) == null ? 0 : server.locateQueue(queue).getMessageCount();
  }

  @Override
  public void close() throws Exception {
    server.stop();
  }

  private record Login(String user, String password) implements ActiveMQSecurityManager2 {
    @Override
    public boolean validateUser(String name, String given) {
      return user.equals(name) && password.equals(given);
    }

    @Override
    public boolean validateUser(String name, String given, X509Certificate[] certificates) {
      return validateUser(name, given);
    }

    @Override
    public boolean validateUserAndRole(String name, String given, Set<Role> roles, CheckType type) {
      return validateUser(name, given);
    }

    @Override
    public boolean validateUserAndRole(
        String name,
        String given,
        Set<Role> roles,
        CheckType type,
        String address,
        RemotingConnection connection) {
      return validateUser(name, given)
          && !address.matches(".*(wait|owner|DLQ)\\." + FORBIDDEN + ".*");
    }
  }
}
