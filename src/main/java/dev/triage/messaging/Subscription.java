package dev.triage.messaging;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a queue. One thread receives, and any thread may acknowledge. The messages that
 * are not acknowledged go back to the queue when it ends. Once it has failed, it stays failed.
 */
public interface Subscription extends AutoCloseable {
  /** The broker's user may not use the owner mark. */
  final class MarkForbiddenException extends BrokerException {
    private static final long serialVersionUID = 1L;

    public MarkForbiddenException(Throwable cause) {
      super(cause);
    }
  }

  boolean isLeased();

  /** Only before {@link #subscribe}. Null if the queue has no mark. */
  @Nullable OwnerMark readMark() throws BrokerException;

  /** Replaces the mark with one that dates from now. Only with the lease, before subscribing. */
  void writeMark(
      String ledger,
      boolean sharedLedger,
      boolean tookOver,
      String progress,
      @Nullable Long inheritedUntil)
      throws BrokerException;

  /** Only with the lease, once, and before {@link #subscribe}. */
  WaitQueues openWaitQueues() throws BrokerException;

  /** With {@code ordered}, redelivered messages must come in the order in which they were sent. */
  void subscribe(@Nullable String selector, boolean ordered) throws BrokerException;

  /**
   * The next message, or several if they had to be sorted. If there is none, it may wait for one
   * for so long.
   */
  List<InboundMessage> receive(long waitMillis) throws BrokerException;

  /** Whether the broker sent a later message of this key first. Ask once, in order of receipt. */
  boolean wasOvertaken(String key, InboundMessage message);

  /** Keeps the lease, if it is called several times a second. Throws if it is not alive. */
  void heartbeat() throws BrokerException;

  /**
   * Whether the messages received are still ours. A process that wakes from a freeze has not yet
   * heard that its connection is gone, and another instance may have delivered past them.
   */
  boolean isAlive();

  /** False if the subscription has failed, in which case the message may or may not come back. */
  boolean acknowledge(InboundMessage message);

  /**
   * Only just before {@link #close}. Waits until the broker has read every acknowledgement so far.
   * False if it may not have. {@link #isAlive} cannot tell, since a connection may have broken
   * unnoticed.
   */
  boolean confirmAcknowledgements();

  /** How many messages have come from the broker. */
  long received();

  /** The greatest {@link InboundMessage#receivedAt} among them; 0 if there is none. */
  long latestReceivedAt();

  /** Since when, at least, a message has been prefetched and not received; 0 if none is known. */
  default long prefetchedSince() {
    return 0;
  }

  /** May be called again. */
  @Override
  void close();
}
