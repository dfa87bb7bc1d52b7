package dev.triage.messaging;

/** Puts a received message on another queue. Thread-safe. */
public interface QueueSender {
  /**
   * Returns when the broker has stored it, with a new id and no expiry. Give a copy if the message
   * is still needed.
   */
  void send(String queue, InboundMessage message) throws BrokerException;
}
