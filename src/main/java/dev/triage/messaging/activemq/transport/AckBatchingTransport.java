package dev.triage.messaging.activemq.transport;

import dev.triage.util.Threads;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.SocketFactory;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.tcp.TcpTransport;
import org.apache.activemq.transport.tcp.TcpTransportFactory;
import org.apache.activemq.util.JMSExceptionSupport;
import org.apache.activemq.wireformat.WireFormat;

/**
 * A TCP transport on which a busy feed's acknowledgements share a write, since each write wakes the
 * broker. The first goes at once. Those that follow within 2 ms go together at the end of that
 * time, or ahead of the next other command. So the broker still gets all commands in order.
 */
public final class AckBatchingTransport extends TcpTransport {
  /** A write can block, so the timer hands it to another thread. */
  private static final Executor LATER =
      CompletableFuture.delayedExecutor(
          2, TimeUnit.MILLISECONDS, Executors.newCachedThreadPool(Threads.daemon("triage-acks")));

  private final Executor later;
  private final Object writing = new Object();
  private boolean gathering;

  private AckBatchingTransport(
      WireFormat format, SocketFactory sockets, URI remote, URI local, Executor later)
      throws IOException {
    super(format, sockets, remote, local);
    this.later = later;
  }

  /** What ActiveMQ's own factory makes of a {@code tcp:} URI, around this transport. */
  public static Transport to(URI broker) throws JMSException {
    return to(broker, LATER);
  }

  static Transport to(URI broker, Executor later) throws JMSException {
    try {
      return new TcpTransportFactory() {
        @Override
        protected TcpTransport createTcpTransport(
            WireFormat format, SocketFactory sockets, URI remote, URI local) throws IOException {
          return new AckBatchingTransport(format, sockets, remote, local, later);
        }
      }.doConnect(broker);
    } catch (Exception e) {
      throw JMSExceptionSupport.create("Could not create Transport. Reason: " + e, e);
    }
  }

  @Override
  public void oneway(Object command) throws IOException {
    boolean mayWait =
        command instanceof MessageAck ack && ack.isIndividualAck() && !ack.isResponseRequired();
    synchronized (writing) {
      if (mayWait && gathering) {
        checkStarted();
        wireFormat.marshal(command, dataOut);
        return;
      }
      super.oneway(command);
      if (mayWait) {
        gathering = true;
        later.execute(this::flush);
      }
    }
  }

  private void flush() {
    try {
      synchronized (writing) {
        gathering = false;
        dataOut.flush();
      }
    } catch (IOException e) {
      if (!isStopping() && !isStopped()) {
        onException(e);
      }
    }
  }
}
