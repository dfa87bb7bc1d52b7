package dev.triage.messaging.activemq;

import dev.triage.messaging.BrokerContract;
import dev.triage.messaging.client.BrokerAdapter;
import dev.triage.testing.Child;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.activemq.broker.BrokerService;

class ClassicContractTest extends BrokerContract {
  private final BrokerService server = new BrokerService();

  @Override
  protected ActiveMqBroker start(Path folder) throws Exception {
    server.setBrokerName("contract");
    server.setBrokerId(UUID.randomUUID().toString()); // As Artemis's are.
    server.setUseJmx(false);
    server.setDataDirectoryFile(folder.toFile());
    String url = "tcp://127.0.0.1:" + Child.freePort();
    server.addConnector(url);
    server.start();
    return new ActiveMqBroker(url, ActiveMqBroker.Access.OPEN);
  }

  @Override
  protected void stop() throws Exception {
    server.stop();
  }

  @Override
  protected boolean looksUp() {
    return false;
  }

  @Override
  protected Class<? extends BrokerAdapter> expectedAdapter() {
    return ActiveMqAdapter.class;
  }
}
