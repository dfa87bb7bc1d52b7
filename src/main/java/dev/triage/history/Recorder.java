package dev.triage.history;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.deadletter.Envelope;
import dev.triage.deadletter.Origin;
import dev.triage.deadletter.OriginalMessage;
import dev.triage.delivery.DeliveryListener;
import dev.triage.delivery.FeedPlan;
import dev.triage.ledger.Audit;
import dev.triage.messaging.Body;
import dev.triage.messaging.InboundMessage;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes events of what happens to messages. No event keeps its message in memory. */
record Recorder(EventBuffer buffer, Secrets secrets, Clock clock) implements DeliveryListener {
  /** Of a key, a correlation id or an explanation. */
  static final int LONGEST_TEXT = 1_000;

  @Override
  public Run runBegan(FeedPlan plan, Origin origin, MessageKeys keys) {
    Config.History settings = plan.config().history();
    if (!settings.enabled()) {
      return Run.NONE;
    }
    UnaryOperator<String> mask = maskFor(origin.message());
    Event.Subject subject =
        new Event.Subject(
            origin.id(),
            plan.name(),
            keyOf(keys.entity(), origin.message(), mask),
            mask.apply(origin.correlationId()),
            origin.replays());
    return new Run() {
      /** Sentences that explain why a failed call was, or was not, made again. */
      private String learnt = "";

      @Override
      public Attempt attemptBegan(Target target) {
        long at = clock.millis();
        return result ->
            buffer.add(
                new Event.Attempted(
                    subject,
                    at,
                    TimeUnit.NANOSECONDS.toMillis(result.nanos()),
                    mask.apply(target.gate()),
                    target.method(),
                    result.status(),
                    Objects.toString(result.bucket(), ""),
                    // A response's words are the start of its body.
                    result.status() == 0 || settings.bodies() ? result.error() : ""));
      }

      @Override
      public synchronized void outcomeLearnt(String partner, boolean acted, String source) {
        String sentence =
            " %s %s on a call of unknown outcome, said %s."
                .formatted(partner, acted ? "had acted" : "had not acted", source);
        learnt = learnt.contains(sentence) ? learnt : learnt + sentence;
      }

      private synchronized String explained(String why) {
        return why.isEmpty() && learnt.isEmpty() ? "" : mask.apply((why + learnt).strip());
      }

      @Override
      public void delivered() {
        settle(Outcome.DELIVERED, "", explained(""));
      }

      @Override
      public void deadLettered(DeadLetterDetails details) {
        settle(Outcome.DEAD_LETTERED, details.reason().toString(), explained(details.why()));
      }

      private void settle(Outcome outcome, String reason, String why) {
        Body body =
            settings.bodies()
                ? OriginalMessage.of(origin.message(), Text.EVIDENCE, secrets).body()
                : null;
        buffer.add(new Event.Settled(subject, clock.millis(), outcome, reason, why, body));
      }
    };
  }

  void discarded(Envelope letter, InboundMessage message, Audit.Actor actor) {
    UnaryOperator<String> mask = maskFor(message);
    Event.Subject subject =
        new Event.Subject(
            letter.id(),
            letter.feed(),
            keyOf(letter.key(), message, mask),
            mask.apply(letter.first().correlationId()),
            letter.replays());
    String why =
        "Discarded by " + actor.who() + (actor.note().isBlank() ? "." : ": " + actor.note());
    buffer.add(
        new Event.Settled(subject, clock.millis(), Outcome.DISCARDED, "", mask.apply(why), null));
  }

  private static @Nullable String keyOf(
      @Nullable String entity, InboundMessage message, UnaryOperator<String> mask) {
    String key = MessageKeys.shown(entity, message.group());
    return key == null ? null : mask.apply(key);
  }

  private UnaryOperator<String> maskFor(InboundMessage message) {
    UnaryOperator<String> mask = OriginalMessage.maskFor(message, secrets);
    return text -> Text.shorten(mask.apply(text), LONGEST_TEXT);
  }
}
