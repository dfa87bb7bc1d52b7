package dev.triage.messaging.activemq.transport;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFilter;

/**
 * Reports why a TLS handshake failed. The reading thread and the starting one race to begin it. If
 * the reader wins, it alone hears of the certificate, and the other finds only a closed socket.
 */
public final class HandshakeFailure extends TransportFilter {
  private final CompletableFuture<IOException> heardByReader = new CompletableFuture<>();

  public HandshakeFailure(Transport next) {
    super(next);
  }

  @Override
  public void start() throws Exception {
    try {
      super.start();
    } catch (SocketException e) {
      throw e instanceof ConnectException
          ? e
          : heardByReader.completeOnTimeout(e, 1, TimeUnit.SECONDS).join();
    }
  }

  @Override
  public void onException(IOException failure) {
    heardByReader.complete(failure);
    super.onException(failure);
  }
}
