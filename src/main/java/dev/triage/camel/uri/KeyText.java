package dev.triage.camel.uri;

import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.support.ExpressionAdapter;
import org.jspecify.annotations.Nullable;

/**
 * An expression that makes an order key or an idempotency key. The ledger and partners keep such
 * keys, so a number in one is spelled as Java spells it, exponent and all: a stored format.
 */
public final class KeyText extends ExpressionAdapter {
  private static final ThreadLocal<Boolean> IN_KEY = ThreadLocal.withInitial(() -> false);

  private final Expression expression;

  public KeyText(Expression expression) {
    this.expression = expression;
  }

  /** The text that Camel is to make of a number on this thread. */
  public static String of(Number number) {
    return IN_KEY.get() ? number.toString() : ValueText.of(number);
  }

  @Override
  public @Nullable Object evaluate(Exchange exchange) {
    boolean outer = IN_KEY.get();
    IN_KEY.set(true);
    try {
      return expression.evaluate(exchange, String.class);
    } finally {
      IN_KEY.set(outer);
    }
  }
}
