package dev.triage.call;

import dev.triage.model.RetryState;
import dev.triage.model.StepFailure;
import dev.triage.model.StepLocation;
import dev.triage.partner.Partner;
import dev.triage.policy.Decision;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What Triage knows of an exception on an exchange. It is kept beside the exception, so that a
 * route's doCatch and onException see what they would in plain Camel.
 */
public sealed interface Fault {
  /** A step threw, and nobody has judged it yet. */
  record Thrown(StepLocation site) implements Fault {}

  /**
   * An attempt failed and has been judged.
   *
   * @param progress counts it
   * @param brief how the step would end, without the request and the reply
   * @param evidence all of it, which is costly to mask and of no use to a retry
   */
  record Judged(
      @Nullable Partner partner,
      Decision decision,
      RetryState progress,
      StepFailure brief,
      Supplier<StepFailure.Evidence> evidence)
      implements Fault {
    Judged(@Nullable Partner partner, Decision decision, RetryState progress, StepFailure brief) {
      this(partner, decision, progress, brief, brief::evidence);
    }

    Judged with(Supplier<StepFailure.Evidence> whole) {
      return new Judged(partner, decision, progress, brief, whole);
    }

    public StepFailure ending() {
      return new StepFailure(
          brief.site(), brief.bucket(), brief.reason(), brief.why(), evidence.get());
    }
  }

  /** A call was refused for a cause that is mended already. It costs no attempt. */
  record Excused() implements Fault {}

  /** A call ended without a new attempt. */
  record NotMade(Partner partner, StepFailure ending) implements Fault {}

  /** Nothing more will be tried. */
  record Final(StepFailure ending) implements Fault {}
}
