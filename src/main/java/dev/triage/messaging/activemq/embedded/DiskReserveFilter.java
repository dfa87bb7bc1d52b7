package dev.triage.messaging.activemq.embedded;

import jakarta.jms.ResourceAllocationException;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.ProducerBrokerExchange;
import org.apache.activemq.command.Message;

/**
 * Keeps senders from the last of the disk. ActiveMQ's own store limit would not do: it is fixed at
 * start, and also blocks the dead letters whose acknowledgements free the disk.
 */
final class DiskReserveFilter extends BrokerFilter {
  /** Begins the client id of each of Triage's own connections, leases included. */
  static final String OWN_CLIENTS = "triage";

  private static final long WAIT_MILLIS = 200;

  private final StoreDisk disk;

  DiskReserveFilter(org.apache.activemq.broker.Broker next, StoreDisk disk) {
    super(next);
    this.disk = disk;
  }

  @Override
  public void send(ProducerBrokerExchange exchange, Message message) throws Exception {
    ConnectionContext sender = exchange.getConnectionContext();
    if (message.isPersistent() && !String.valueOf(sender.getClientId()).startsWith(OWN_CLIENTS)) {
      while (disk.isNearlyFull()) {
        // A sender that waits for no answer would miss a refusal, so it is held up instead.
        if (message.isResponseRequired() || sender.getStopping().get()) {
          throw new ResourceAllocationException(disk.describeNearlyFull());
        }
        Thread.sleep(WAIT_MILLIS);
      }
    }
    super.send(exchange, message);
  }
}
