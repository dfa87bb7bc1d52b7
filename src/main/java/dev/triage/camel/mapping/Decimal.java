package dev.triage.camel.mapping;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A number from JSON, as routes see it. Simple compares with {@code equals} and prints with {@code
 * toString}, and to a plain BigDecimal 10.5 is not 10.50, and 0.00000001 is 1E-8.
 */
final class Decimal extends BigDecimal {
  private static final long serialVersionUID = 1L;

  /** Written out or added to, 1e999999999 would fill the heap. */
  private static final int LARGEST_SCALE = 1000;

  Decimal(BigDecimal value) {
    super(value.unscaledValue(), value.scale());
    if (scale() > LARGEST_SCALE || scale() < -LARGEST_SCALE) {
      throw new NumberFormatException(value + " has an exponent beyond " + LARGEST_SCALE);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof BigDecimal number && compareTo(number) == 0;
  }

  @Override
  public int hashCode() {
    return Double.hashCode(doubleValue());
  }

  @Override
  public String toString() {
    return toPlainString();
  }
}
