package dev.triage.messaging;

/** The broker, as all of an instance's feeds use it. */
public interface Consumers extends Broker, AutoCloseable {
  /** What the name of a queue's lease begins with. Every release must ask for the same name. */
  String LEASE = "triage.feed.";

  /** How a queue's wait queues stand. */
  enum Backlog {
    /** An instance has the lease, and looks after them. */
    LEASED,
    /** They have messages, and nobody has the lease. */
    UNREAD,
    NONE
  }

  /** Takes the lease for a moment, so it is for a queue that this instance has no feed for. */
  Backlog backlogOf(String queue) throws BrokerException;

  @Override
  void close();
}
