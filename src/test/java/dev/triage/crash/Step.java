package dev.triage.crash;

import java.util.Locale;
import java.util.stream.Stream;

/** One call of a route. Each goes to a partner of its own, which has its name. */
public enum Step {
  PRICE,
  ORDER,
  CHARGE,
  RECEIPT;

  Feed feed() {
    return Stream.of(Feed.values()).filter(it -> it.steps().contains(this)).findAny().orElseThrow();
  }

  public String partner() {
    return name().toLowerCase(Locale.ROOT);
  }
}
