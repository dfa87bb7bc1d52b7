package dev.triage.messaging.artemis;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQNotConnectedException;
import org.apache.activemq.artemis.api.core.Interceptor;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.core.client.impl.ClientSessionInternal;
import org.apache.activemq.artemis.core.protocol.core.Packet;
import org.apache.activemq.artemis.core.protocol.core.impl.ActiveMQSessionContext;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.ActiveMQExceptionMessage;
import org.apache.activemq.artemis.core.protocol.core.impl.wireformat.SessionSendMessage_V3;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.jspecify.annotations.Nullable;

/**
 * Sends that each ask for an answer, and do not wait for it. The client can do that only with a
 * confirmation window, and with one the broker keeps a killed process's session, and its lease.
 */
final class PendingSends implements Interceptor {
  /** The client's own requests count from zero, in either direction. */
  private static final long CORRELATION = Long.MAX_VALUE;

  private static final int ANSWER_SECONDS = 30;

  private final Semaphore answers = new Semaphore(0);
  private final AtomicReference<@Nullable ActiveMQException> refusal = new AtomicReference<>();
  private int asked;

  /** False if it is not sent, because it is a stream, or the broker is too old. */
  boolean trySend(ClientSession session, ClientMessage message, int producer) {
    var context = (ActiveMQSessionContext) ((ClientSessionInternal) session).getSessionContext();
    if (message.getBodyInputStream() != null
        || context.getSessionChannel().getConnection().isBeforeProducerMetricsChanged()) {
      return false;
    }
    Packet send = new SessionSendMessage_V3(message, /* requiresResponse= */ true, null, producer);
    send.setCorrelationID(CORRELATION);
    asked++;
    context.getSessionChannel().send(send);
    return true;
  }

  @Override
  public boolean intercept(Packet packet, RemotingConnection connection) {
    if (!packet.isResponse() || packet.getCorrelationID() != CORRELATION) {
      return true;
    }
    if (packet instanceof ActiveMQExceptionMessage refused) {
      refusal.compareAndSet(null, refused.getException());
    }
    answers.release();
    return false;
  }

  /** Throws unless the broker has taken them all. */
  void confirm(BooleanSupplier connected) throws ActiveMQException {
    try {
      for (int seconds = 0; !answers.tryAcquire(asked, 1, TimeUnit.SECONDS); seconds++) {
        if (!connected.getAsBoolean() || seconds >= ANSWER_SECONDS) {
          throw new ActiveMQNotConnectedException("the broker did not confirm a send");
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ActiveMQNotConnectedException("Triage is stopping");
    }
    asked = 0;
    ActiveMQException refused = refusal.getAndSet(null);
    if (refused != null) {
      throw refused;
    }
  }
}
