package dev.triage.call;

import dev.triage.config.PartnerConfig;
import dev.triage.gate.GateId;
import dev.triage.gate.Probe;
import dev.triage.model.CallId;
import dev.triage.model.Step;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Failure;
import dev.triage.util.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at one endpoint: the part of a call that depends on its protocol. The order is {@link
 * #prepare}, {@link #authorise}, {@link #send}, and then {@link #accept} or {@link #exception}. The
 * first two may come again after a wait.
 */
public interface Transport {
  /**
   * What came of sending.
   *
   * @param failure null for a success that no rule could see otherwise
   * @param arrived false if the partner cannot have seen the request
   */
  record Outcome(@Nullable Failure failure, boolean arrived) {}

  CallId id();

  StepLocation location();

  PartnerConfig partner();

  default GateId gate() {
    return GateId.of(partner());
  }

  /** The URL or endpoint URI. */
  String destination();

  /** Empty if the endpoint is not HTTP. */
  String method();

  Effect effect();

  /** Whether only its idempotency key keeps a repeat of it harmless. */
  boolean needsKey();

  /** The idempotency key that the route has set, which does not go by the step. */
  default @Nullable Object keyOfRoute() {
    return null;
  }

  /** Whether a partner's fallback or verify route makes it, so that it gets no fallback. */
  default boolean isInFallback() {
    return false;
  }

  /** Makes the request from the message. */
  void prepare(String idempotencyKey) throws IOException;

  /** Tells one prepared request from another that shares its key. */
  String fingerprint();

  /** The prepared request for an operator to read, with no more than so much of its body. */
  String describe(int limit);

  /** Gets the credential, which may take a call of its own. Null if that went well. */
  default @Nullable Outcome authorise() {
    return null;
  }

  /** Whether a refused credential has been replaced, so that another try is worth it. */
  default boolean renewCredential() {
    return false;
  }

  /** A harmless way to ask whether the partner is back. Null if the transport has none. */
  default @Nullable Probe probe(Scheduler clock, Executor threads) {
    return null;
  }

  /** Before {@link #send}: the attempt's own {@code traceparent}, or null to keep the message's. */
  default void traceAs(@Nullable String traceparent) {}

  /** After {@link #send}: the status of the response, or 0 if no HTTP response came. */
  default int status() {
    return 0;
  }

  /** Sends once, and calls back once on any thread. */
  void send(boolean repeatable, Consumer<Outcome> then);

  /** How long an unknown outcome waits to be verified; null if it cannot be. */
  default @Nullable Duration verifyAfter() {
    Duration delay = partner().verifyAfter();
    return delay == null || id().isInVerification() ? null : delay;
  }

  /**
   * Runs the partner's verify route on a copy of the message, and calls back once on any thread.
   *
   * @param around gives the route's calls paths, and so keys and attempts, of their own
   * @param idempotencyKey the one that Triage derives for this call
   */
  void verify(Step around, String idempotencyKey, Consumer<VerifyAnswer> then);

  /** The headers of a success whose reply never came. */
  default Map<String, Object> headersOfSuccess() {
    return Map.of();
  }

  /** Whether the route has asked to be given this failure's reply instead of an exception. */
  default boolean routeWantsReply() {
    return false;
  }

  /** Whether the route has also said that this reply means the partner has acted. */
  default boolean routeTakesItForSuccess() {
    return false;
  }

  /** Takes the reply. The message gets it from {@link #apply}. */
  RecordedResponse accept();

  /** Gives the message a reply that is in memory: this call's own, or one from the ledger. */
  void apply(RecordedResponse response);

  /** The exception that the route sees for a failed outcome. */
  Exception exception();

  /** Much the same exception as an earlier run saw, for the sake of the route's onException. */
  Exception exceptionFor(StepFailure failure);
}
