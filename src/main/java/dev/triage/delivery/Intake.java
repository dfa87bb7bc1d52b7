package dev.triage.delivery;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.PendingMessage.Past;
import dev.triage.delivery.ownership.Ownership;
import dev.triage.delivery.waiting.Overflow;
import dev.triage.delivery.waiting.WaitState;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.InboundMessage;
import dev.triage.messaging.Subscription;
import dev.triage.model.MessageKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Gives each message of one subscription its past and its keys, and hands it to the dispatcher.
 *
 * @param triedBefore says which JMSMessageIDs may have a history, whatever the broker has flagged
 * @param onProgress is run for each key that is read
 */
record Intake(
    Subscription from,
    long subscribedAt,
    Dispatcher dispatcher,
    Ownership ownership,
    Overflow overflow,
    MessageLoader loader,
    Predicate<String> triedBefore,
    Runnable onProgress) {

  /** For a message from the feed's own queue. Returns whether a later one of its key came first. */
  boolean add(InboundMessage received) throws BrokerException {
    Origin origin = Origin.of(received, dispatcher.plan().queue());
    Past past = received.redelivered() ? Past.IN_LEDGER : Past.NONE;
    if (ownership.mayHaveUnknownPast(origin.id(), received.redelivered(), received.receivedAt())) {
      past = Past.UNKNOWN;
    }
    String line = add(origin, new WaitState(), past).keys.line();
    return line != null && from.wasOvertaken(line, received);
  }

  PendingMessage add(Origin origin, WaitState state, Past past) throws BrokerException {
    boolean inLedger =
        past == Past.NONE && (origin.isReplay() || triedBefore.test(origin.messageId()));
    PendingMessage message =
        new PendingMessage(from, subscribedAt, origin, inLedger ? Past.IN_LEDGER : past, state);
    RouteRunner runner;
    do {
      runner = dispatcher.runner();
      MessageKeys keys = keysOf(message, runner);
      message.keys =
          state.key() == null
              ? keys
              : new MessageKeys(state.key(), keys.entity(), keys.unreadable());
      overflow.received(message);
    } while (!dispatcher.add(message, runner));
    return message;
  }

  /** Reading thousands of keys in one step may take longer than the lease lasts. */
  private MessageKeys keysOf(PendingMessage message, RouteRunner runner) throws BrokerException {
    from.heartbeat();
    onProgress.run();
    return loader.keysOf(message, runner);
  }

  /** After an edit of the keys. */
  void rekeyIfDue() throws BrokerException {
    RouteRunner runner = dispatcher.runner();
    List<PendingMessage> messages = dispatcher.dueForRekeying();
    if (messages != null && !overflow.isOutdated()) {
      List<MessageKeys> keys = new ArrayList<>();
      for (PendingMessage message : messages) {
        keys.add(keysOf(message, runner));
      }
      dispatcher.rekey(keys, runner);
    }
  }
}
