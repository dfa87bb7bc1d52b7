package dev.triage.crash;

import java.util.Locale;

/** One call of a route. Each goes to a partner of its own, which has its name. */
public enum Step {
  PRICE,
  ORDER,
  CHARGE,
  RECEIPT;

  public String partner() {
    return name().toLowerCase(Locale.ROOT);
  }
}
