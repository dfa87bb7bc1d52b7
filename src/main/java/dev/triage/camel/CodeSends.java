package dev.triage.camel;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.apache.camel.SafeCopyProperty;

/**
 * Numbers the sends that a bean makes with a feed's exchange. They have no steps of their own, so
 * each would otherwise take the first one's row in the ledger, and be skipped.
 */
public final class CodeSends implements SafeCopyProperty {
  private static final String PROPERTY = "TriageCodeSends";

  private final StepPath trail;
  private final String stepId;
  private final AtomicInteger count = new AtomicInteger();

  private CodeSends(StepPath trail, String stepId) {
    this.trail = trail;
    this.stepId = stepId;
  }

  /** An attempt at the bean's step begins. */
  static void begin(Exchange exchange, StepPath trail, Step step) {
    exchange.getExchangeExtension().setSafeCopyProperty(PROPERTY, new CodeSends(trail, step.id()));
  }

  /** The ledger path of a call that is about to be made. One at a step has a trail of its own. */
  @SuppressWarnings("ReferenceEquality")
  public static String nextLedgerPath(Exchange exchange, StepPath trail) {
    CodeSends sends =
        exchange.getExchangeExtension().getSafeCopyProperty(PROPERTY, CodeSends.class);
    String path = trail.ledgerPath();
    if (sends == null || sends.trail != trail) {
      return path;
    }
    String send = Step.IMPLIED + sends.stepId + "." + sends.count.getAndIncrement();
    return path.isEmpty() ? send : path + "/" + send;
  }

  @Override
  public SafeCopyProperty safeCopy() {
    return this;
  }
}
