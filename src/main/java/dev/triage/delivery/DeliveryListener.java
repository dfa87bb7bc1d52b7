package dev.triage.delivery;

import dev.triage.deadletter.Origin;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import dev.triage.model.StepLocation;
import dev.triage.policy.Bucket;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hears what feeds do. It is called on the delivery path, from many threads, and must neither block
 * nor throw.
 */
public interface DeliveryListener {
  DeliveryListener NONE = (plan, origin, keys) -> Run.NONE;

  /** A message may need several runs, as after a pause, a move to a wait queue or a restart. */
  Run runBegan(FeedPlan plan, Origin origin, MessageKeys keys);

  /** Hears one {@link RouteRun}. An attempt may end after its run, and a side call even begin. */
  interface Run {
    Run NONE = new Run() {};

    /** The parts of a split may have several attempts under way at once. */
    default Attempt attemptBegan(Target target) {
      return Attempt.NONE;
    }

    /** A verify route or an operator has said what became of a call of unknown outcome. */
    default void outcomeLearnt(String partner, boolean acted, String source) {}

    default void delivered() {}

    default void deadLettered(DeadLetterDetails details) {}

    /** Comes once. If no outcome came before it, the run has not changed what the message is. */
    default void ended() {}
  }

  /** Hears one attempt of a call. */
  interface Attempt {
    Attempt NONE = result -> {};

    /** What an HTTP request carries in place of its message's {@code traceparent}, if anything. */
    default @Nullable String traceparent() {
      return null;
    }

    void ended(Result result);
  }

  /**
   * Where an attempt goes.
   *
   * @param gate the partner's name, with the tenant if there is one
   * @param method empty if the endpoint is not HTTP
   * @param destination gives the URL or the endpoint's URI, masked
   */
  record Target(
      String partner,
      String gate,
      String method,
      Supplier<String> destination,
      StepLocation step) {}

  /**
   * How an attempt ended.
   *
   * @param status 0 if no HTTP response came
   * @param bucket null if it succeeded
   * @param error masked, and empty if it succeeded
   */
  record Result(long nanos, int status, @Nullable Bucket bucket, String error) {}

  /** Tells this listener and then the other. */
  @SuppressWarnings("ReferenceEquality")
  default DeliveryListener and(DeliveryListener other) {
    return other == NONE
        ? this
        : (plan, origin, keys) ->
            new BothRuns(runBegan(plan, origin, keys), other.runBegan(plan, origin, keys));
  }

  record BothRuns(Run first, Run second) implements Run {
    @Override
    public Attempt attemptBegan(Target target) {
      return new BothAttempts(first.attemptBegan(target), second.attemptBegan(target));
    }

    @Override
    public void outcomeLearnt(String partner, boolean acted, String source) {
      first.outcomeLearnt(partner, acted, source);
      second.outcomeLearnt(partner, acted, source);
    }

    @Override
    public void delivered() {
      first.delivered();
      second.delivered();
    }

    @Override
    public void deadLettered(DeadLetterDetails details) {
      first.deadLettered(details);
      second.deadLettered(details);
    }

    @Override
    public void ended() {
      first.ended();
      second.ended();
    }
  }

  record BothAttempts(Attempt first, Attempt second) implements Attempt {
    @Override
    public @Nullable String traceparent() {
      String given = first.traceparent();
      return given == null ? second.traceparent() : given;
    }

    @Override
    public void ended(Result result) {
      first.ended(result);
      second.ended(result);
    }
  }
}
