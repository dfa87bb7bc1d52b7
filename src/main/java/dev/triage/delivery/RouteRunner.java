package dev.triage.delivery;

import dev.triage.deadletter.Origin;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import java.time.Duration;

/** One version of one feed's route. Thread-safe, and never called under the feed's lock. */
public interface RouteRunner {
  FeedPlan plan();

  MessageKeys keysOf(InboundMessage message, Origin origin);

  /**
   * Starts the route. When that ends, on any thread, it calls one of {@link RouteRun#succeeded},
   * {@link RouteRun#failed} and {@link RouteRun#interrupted}.
   */
  void run(RouteRun run);

  /** Tells the message's requester, if it has one, why it gets no result. */
  void answerFailure(PendingMessage message, DeadLetterDetails deadLetter);

  /** The longest timeout of a call that the route may have made. */
  Duration longestCall();
}
