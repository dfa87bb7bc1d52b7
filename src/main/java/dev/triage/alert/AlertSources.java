package dev.triage.alert;

import dev.triage.ledger.sql.Ledger;
import dev.triage.util.Printable;
import dev.triage.util.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks each source what is wrong now, and makes the answers fit to store and show. */
final class AlertSources {
  private static final Logger LOG = LoggerFactory.getLogger(Alerts.class);
  private static final int MAX_TEXT = 1_500;

  private final List<Supplier<List<AlertCondition>>> sources = new CopyOnWriteArrayList<>();
  private final Map<Object, List<AlertCondition>> answers = new HashMap<>();
  private final UnaryOperator<String> mask;
  private final Map<String, Long> goneAt = new HashMap<>();
  private volatile Map<String, AlertCondition> current = Map.of();

  AlertSources(UnaryOperator<String> mask) {
    this.mask = mask;
  }

  void add(Supplier<List<AlertCondition>> source) {
    sources.add(source);
  }

  /** The conditions by cause, as of the last poll. */
  Map<String, AlertCondition> current() {
    return current;
  }

  /** Until every source has answered once, a condition's absence proves nothing. */
  boolean complete() {
    return sources.stream().allMatch(answers::containsKey);
  }

  void poll(long now) {
    Map<String, AlertCondition> found = new TreeMap<>();
    for (Supplier<List<AlertCondition>> source : sources) {
      try {
        answers.put(source, List.copyOf(source.get()));
      } catch (RuntimeException e) {
        LOG.debug("A source of alerts failed, so its last answer stands", e);
      }
      answers.getOrDefault(source, List.of()).stream()
          .map(this::clean)
          .forEach(c -> found.merge(c.cause(), c, AlertSources::sum));
    }
    goneAt.values().removeIf(at -> now - at > NotificationState.LOCAL_QUIET);
    for (String cause : current.keySet()) {
      if (!found.containsKey(cause)) {
        goneAt.put(cause, now);
      }
    }
    found.replaceAll(
        (cause, c) -> with(c, c.count(), Math.max(c.since(), goneAt.getOrDefault(cause, 0L))));
    current = found;
  }

  private AlertCondition clean(AlertCondition c) {
    return new AlertCondition(
        Printable.line(c.feed()),
        Printable.line(mask.apply(c.partner())),
        Ledger.storable(c.reason()),
        c.status(),
        c.count(),
        Text.shorten(Printable.line(mask.apply(c.text()).replaceAll("\\s+", " ")), MAX_TEXT),
        c.since());
  }

  private static AlertCondition sum(AlertCondition a, AlertCondition b) {
    return with(a, a.count() + b.count(), Math.min(a.since(), b.since()));
  }

  private static AlertCondition with(AlertCondition c, long count, long since) {
    return new AlertCondition(
        c.feed(), c.partner(), c.reason(), c.status(), count, c.text(), since);
  }
}
