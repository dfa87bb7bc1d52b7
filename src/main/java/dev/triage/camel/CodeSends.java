package dev.triage.camel;

import dev.triage.model.Step;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.Exchange;
import org.apache.camel.SafeCopyProperty;

/**
 * Numbers the sends that a bean makes with a feed's exchange. They have no steps of their own, so
 * each would otherwise take the first one's record in the ledger, and be skipped.
 */
record CodeSends(StepPath path, String stepId, AtomicInteger count) implements SafeCopyProperty {
  private static final String PROPERTY = "TriageCodeSends";

  /** An attempt at the bean's step begins. */
  static void begin(Exchange exchange, StepPath path, Step step) {
    CodeSends none = new CodeSends(path, step.id(), new AtomicInteger());
    exchange.getExchangeExtension().setSafeCopyProperty(PROPERTY, none);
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
