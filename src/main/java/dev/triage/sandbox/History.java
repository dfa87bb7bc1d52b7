package dev.triage.sandbox;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.DeliveryListener;
import dev.triage.delivery.FeedPlan;
import dev.triage.ledger.AttemptStore;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import dev.triage.model.RetryState;
import dev.triage.model.StoredRetryState;
import dev.triage.policy.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Keeps a sandbox's events, and makes events of what the engine reports and saves. */
final class History implements DeliveryListener {
  private final ManualClock clock;
  private final List<Event> events = new ArrayList<>();

  History(ManualClock clock) {
    this.clock = clock;
  }

  synchronized void add(Event event) {
    events.add(event);
  }

  void note(String summary) {
    add(new Event.Note(clock.elapsed(), summary));
  }

  synchronized <T extends Event> List<T> of(Class<T> kind) {
    return events.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  @Override
  public Run runBegan(FeedPlan plan, Origin origin, MessageKeys keys) {
    return new Run() {
      @Override
      public void delivered() {
        note("A message of " + plan.name() + " is delivered.");
      }

      @Override
      public void deadLettered(DeadLetterDetails details) {
        note("A message of " + plan.name() + " becomes a dead letter: " + details.reason() + ".");
      }
    };
  }

  /** The engine saves each failed attempt, with the wait that follows it. */
  AttemptStore watching(AttemptStore store) {
    Set<String> inDoubt = ConcurrentHashMap.newKeySet();
    return new AttemptStore() {
      @Override
      public void save(String queue, String messageId, String step, String progress) {
        store.save(queue, messageId, step, progress);
        RetryState state = StoredRetryState.read(progress);
        if (state.doubt() != null) {
          inDoubt.add(messageId + step);
          Duration wait = Duration.ofMillis(Math.max(0, state.dueAt() - 1 - clock.millis()));
          note(
              "The outcome at "
                  + state.partner()
                  + " is unknown, and is verified in "
                  + Durations.text(wait)
                  + ".");
        } else if (inDoubt.remove(messageId + step)) {
          if (state.failure() == null) {
            note("The verify route says that " + state.partner() + " has not acted.");
          }
        } else if (state.failure() == null) {
          DeadLetterDetails.Try last = state.history().get(state.history().size() - 1);
          Duration wait = Duration.ofMillis(last.waitMillis());
          add(
              new Event.Retry(
                  clock.elapsed(),
                  state.partner(),
                  state.attempts(),
                  state.allowed(),
                  last.error(),
                  wait));
        }
      }

      @Override
      public Map<String, String> of(String queue, String messageId) {
        return store.of(queue, messageId);
      }

      @Override
      public void forEachMessageOn(String queue, Consumer<String> action) {
        store.forEachMessageOn(queue, action);
      }

      @Override
      public void forget(String queue, Collection<String> messageIds) {
        store.forget(queue, messageIds);
      }

      @Override
      public void prune(long untouchedSince) {
        store.prune(untouchedSince);
      }
    };
  }
}
