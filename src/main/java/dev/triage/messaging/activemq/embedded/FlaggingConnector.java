package dev.triage.messaging.activemq.embedded;

import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.Connection;
import org.apache.activemq.broker.TransportConnection;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFactorySupport;
import org.jspecify.annotations.Nullable;

/**
 * A connector on which no message leaves before its {@link RedeliveredFlags flag} is on disk. The
 * messages that wait to leave on one connection share the sync. If one cannot be sent, no later one
 * is.
 */
final class FlaggingConnector extends TransportConnector {
  /** A group is written before its first message leaves, so it should not take long. */
  private static final int MOST_BYTES = 1 << 20;

  private final BrokerService service;
  private final HeapFailure heap;

  FlaggingConnector(BrokerService service, String url, HeapFailure heap) throws IOException {
    super(TransportFactorySupport.bind(service, URI.create(url)));
    this.service = service;
    this.heap = heap;
  }

  @Override
  protected Connection createConnection(Transport transport) {
    return new Flagging(transport);
  }

  private final class Flagging extends TransportConnection {
    private final Set<MessageDispatch> storedAhead =
        Collections.newSetFromMap(new IdentityHashMap<>());

    Flagging(Transport transport) {
      super(
          FlaggingConnector.this,
          transport,
          getBroker(),
          service.getTaskRunnerFactory(),
          service.getTaskRunnerFactory());
    }

    @Override
    protected void processDispatch(Command command) throws IOException {
      if (command.isMessageDispatch() && heap.hasHappened()) {
        stopAsync();
      }
      try {
        flagAndSend(command);
      } catch (OutOfMemoryError e) {
        heap.report();
        stopAsync(e);
      } catch (RuntimeException e) {
        stopAsync(e);
        throw e;
      }
    }

    private void flagAndSend(Command command) throws IOException {
      Message flagged = command instanceof MessageDispatch dispatch ? store(dispatch) : null;
      super.processDispatch(command);
      if (flagged != null && !flagged.isRedelivered()) {
        flagged.incrementRedeliveryCounter(); // Memory now agrees with the store.
      }
    }

    private @Nullable Message store(MessageDispatch dispatch) throws IOException {
      Message message = dispatch.getMessage();
      synchronized (storedAhead) {
        if (storedAhead.remove(dispatch)) {
          return message;
        } else if (!needsFlag(dispatch) || isStopping()) {
          return null;
        }
        List<MessageDispatch> group = groupOf(dispatch);
        new RedeliveredFlags(service)
            .store(group.stream().map(MessageDispatch::getMessage).toList());
        storedAhead.addAll(group.subList(1, group.size()));
        return message;
      }
    }

    private List<MessageDispatch> groupOf(MessageDispatch first) {
      List<MessageDispatch> group = new ArrayList<>(List.of(first));
      long bytes = first.getMessage().getSize();
      synchronized (dispatchQueue) {
        for (Command waiting : dispatchQueue) {
          if (bytes > MOST_BYTES) {
            break;
          } else if (waiting instanceof MessageDispatch next
              && needsFlag(next)
              && !storedAhead.contains(next)) {
            group.add(next);
            bytes += next.getMessage().getSize();
          }
        }
      }
      return group;
    }
  }

  private static boolean needsFlag(MessageDispatch dispatch) {
    return dispatch.getMessage() != null && RedeliveredFlags.isNeededBy(dispatch.getMessage());
  }
}
