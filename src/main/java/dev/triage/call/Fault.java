package dev.triage.call;

import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.policy.Decision;
import java.util.function.Supplier;

/**
 * What Triage knows of an exception in a route. It is kept beside the exception, so that a route's
 * doCatch and onException see what they would in plain Camel.
 */
sealed interface Fault {
  /** A step threw, and the policy has not been asked yet. */
  record Thrown(StepLocation location) implements Fault {}

  /**
   * An attempt failed, and the policy has decided.
   *
   * @param state counts the attempt
   * @param brief how the step would end, without the request and the reply
   * @param evidence all of it, which is costly to mask and of no use to a retry
   */
  record Decided(
      Decision decision,
      RetryState state,
      StepFailure brief,
      Supplier<StepFailure.Evidence> evidence)
      implements Fault {
    StepFailure failure() {
      return brief.with(evidence.get());
    }
  }

  /** A credential was refused that has been replaced since. It costs no attempt. */
  record StaleCredential() implements Fault {}

  /** A call ended without a new attempt. */
  record NotMade(String partner, StepFailure failure) implements Fault {}

  /** Nothing more will be tried. */
  record Final(StepFailure failure) implements Fault {}
}
