package dev.triage.messaging.activemq.transport;

import java.io.IOException;
import org.apache.activemq.command.RemoveInfo;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFilter;

/**
 * Has the broker flag all that a closing consumer leaves as redelivered, as it does after a kill.
 * On an orderly close the client names the last message that it received. If that one has been
 * acknowledged, the broker flags none, and the next consumer would take them for untried.
 */
public final class FlagOnClose extends TransportFilter {
  public FlagOnClose(Transport next) {
    super(next);
  }

  @Override
  public void oneway(Object command) throws IOException {
    super.oneway(vague(command));
  }

  @Override
  public Object request(Object command) throws IOException {
    return super.request(vague(command));
  }

  @Override
  public Object request(Object command, int timeout) throws IOException {
    return super.request(vague(command), timeout);
  }

  private static Object vague(Object command) {
    if (command instanceof RemoveInfo removal) {
      removal.setLastDeliveredSequenceId(RemoveInfo.LAST_DELIVERED_UNKNOWN);
    }
    return command;
  }
}
