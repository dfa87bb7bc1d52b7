package dev.triage.testing;

import java.util.List;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.command.ConnectionInfo;

/** What runs in a {@link BrokerProcess}: ActiveMQ as it comes, on the connectors given. */
public final class BrokerMain {
  static final String STARTED = "The test broker has started";

  private BrokerMain() {}

  public static void main(String[] connectors) throws Exception {
    BrokerService broker = new BrokerService();
    broker.setUseJmx(false);
    Long memory = Long.getLong("broker.memory");
    if (memory != null) {
      broker.getSystemUsage().getMemoryUsage().setLimit(memory);
    }
    if (Boolean.getBoolean("broker.uncachedWaitQueues")) {
      PolicyEntry waitQueues = new PolicyEntry();
      waitQueues.setQueue("triage.wait.>");
      waitQueues.setUseCache(false);
      broker.setDestinationPolicy(new PolicyMap());
      broker.getDestinationPolicy().setPolicyEntries(List.of(waitQueues));
    }
    String user = System.getProperty("broker.user");
    if (user != null) {
      broker.setPlugins(new BrokerPlugin[] {next -> new Login(next, user)});
    }
    for (String connector : connectors) {
      broker.addConnector(connector);
    }
    broker.start();
    System.out.println(STARTED);
    broker.waitUntilStopped();
  }

  /** ActiveMQ's own plug-in needs its JAAS module, and refuses a login in the same way. */
  private static final class Login extends BrokerFilter {
    private final String user;

    Login(Broker next, String user) {
      super(next);
      this.user = user;
    }

    @Override
    public void addConnection(ConnectionContext context, ConnectionInfo info) throws Exception {
      if (!user.equals(info.getUserName())
          || !System.getProperty("broker.password").equals(info.getPassword())) {
        throw new SecurityException(
            "User name [" + info.getUserName() + "] or password is invalid.");
      }
      super.addConnection(context, info);
    }
  }
}
