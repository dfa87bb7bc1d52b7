package dev.triage.camel;

import dev.triage.model.Step;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.apache.camel.SafeCopyProperty;

/**
 * Numbers the sends that a bean makes with a feed's exchange. They have no steps of their own, so
 * each would otherwise take the first one's record in the ledger, and be skipped.
 */
final class CodeSends implements SafeCopyProperty {
  private static final String PROPERTY = "TriageCodeSends";

  private final StepPath path;
  private final String stepId;
  private final AtomicInteger count = new AtomicInteger();

  private CodeSends(StepPath path, String stepId) {
    this.path = path;
    this.stepId = stepId;
  }

  /** An attempt at the bean's step begins. */
  static void begin(Exchange exchange, StepPath path, Step step) {
    exchange.getExchangeExtension().setSafeCopyProperty(PROPERTY, new CodeSends(path, step.id()));
  }

  /** The ledger path of a call that is about to be made. One at a step has a path of its own. */
  @SuppressWarnings("ReferenceEquality")
  static String nextLedgerPath(Exchange exchange, StepPath path) {
    CodeSends sends =
        exchange.getExchangeExtension().getSafeCopyProperty(PROPERTY, CodeSends.class);
    String own = path.ledgerPath();
    if (sends == null || sends.path != path) {
      return own;
    }
    String send = Step.IMPLIED + sends.stepId + "." + sends.count.getAndIncrement();
    return own.isEmpty() ? send : own + "/" + send;
  }

  @Override
  public SafeCopyProperty safeCopy() {
    return this;
  }
}
