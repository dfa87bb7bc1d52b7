package dev.triage.messaging.client;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The JMS selector with which a scan asks for dead letters by their ids. */
public final class IdSelector {
  public static final String PROPERTY = "triageId";

  private static final Pattern ID = Pattern.compile("'(\\w+)'");

  private IdSelector() {}

  public static String of(Collection<String> ids) {
    return of(PROPERTY, ids);
  }

  public static String of(String property, Collection<String> values) {
    return values.stream()
        .map(value -> value.replace("'", "''"))
        .collect(Collectors.joining("','", property + " IN ('", "')"));
  }

  /** In a set that the caller may change. */
  public static Set<String> idsIn(String selector) {
    return ID.matcher(selector)
        .results()
        .map(match -> match.group(1))
        .collect(Collectors.toCollection(HashSet::new));
  }
}
