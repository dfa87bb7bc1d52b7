package dev.triage.delivery.waiting;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a feed has on its wait queues, apart from the copies that it has read back.
 *
 * @param oldestAt see {@link WaitIndex#oldestAt}
 * @param causes those with the most messages first. After a restart, the counts of causes that
 *     share a queue may be too high.
 */
public record WaitSummary(long messages, long oldestAt, List<Count> causes) {
  public record Count(WaitCause cause, long messages) {}

  static final WaitSummary EMPTY = new WaitSummary(0, 0, List.of());

  static WaitSummary of(WaitIndex index) {
    Map<WaitCause, Long> counts = new LinkedHashMap<>();
    index.spans().forEach(span -> counts.merge(span.cause, index.unreadOf(span), Long::sum));
    return new WaitSummary(
        index.unread(),
        index.oldestAt(),
        counts.entrySet().stream()
            .map(it -> new Count(it.getKey(), it.getValue()))
            .sorted(Comparator.comparingLong(Count::messages).reversed())
            .toList());
  }
}
