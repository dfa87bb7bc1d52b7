package dev.triage.testing;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.Queue;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.command.ActiveMQQueue;

/** ActiveMQ in this process, without a store, under a policy and plug-ins that a test chooses. */
public final class PolicyBroker implements AutoCloseable {
  private final BrokerService service = new BrokerService();
  private final String url;

  /** The policy is for all queues. */
  public PolicyBroker(Consumer<PolicyEntry> policy, BrokerPlugin... plugins) throws Exception {
    this(true, policy, plugins);
  }

  public PolicyBroker(boolean advisories, Consumer<PolicyEntry> policy, BrokerPlugin... plugins)
      throws Exception {
    service.setAdvisorySupport(advisories);
    PolicyEntry entry = new PolicyEntry();
    policy.accept(entry);
    PolicyMap policies = new PolicyMap();
    policies.setDefaultEntry(entry);
    service.setDestinationPolicy(policies);
    service.setPersistent(false);
    service.setUseJmx(false);
    service.setUseShutdownHook(false);
    service.setPlugins(plugins);
    var connector = service.addConnector("tcp://127.0.0.1:0");
    service.start();
    url = "tcp://127.0.0.1:" + connector.getServer().getSocketAddress().getPort();
  }

  public String url() {
    return url;
  }

  /** The broker's own side of a queue. */
  public Queue queue(String name) throws Exception {
    return (Queue) service.getDestination(new ActiveMQQueue(name));
  }

  /** The names of its queues and topics, without the temporary ones and the advisories. */
  public List<String> destinations() throws Exception {
    return Stream.of(service.getBroker().getDestinations())
        .filter(it -> !it.isTemporary() && !AdvisorySupport.isAdvisoryTopic(it))
        .map(it -> it.getPhysicalName())
        .toList();
  }

  @Override
  public void close() throws Exception {
    service.stop();
  }
}
