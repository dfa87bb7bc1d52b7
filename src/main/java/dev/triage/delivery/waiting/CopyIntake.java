package dev.triage.delivery.waiting;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.PendingMessage;
import dev.triage.messaging.BrokerException;

/** Makes a copy from a wait queue one of the feed's pending messages. */
public interface CopyIntake {
  void add(Origin copy, WaitState state, PendingMessage.Past past) throws BrokerException;
}
