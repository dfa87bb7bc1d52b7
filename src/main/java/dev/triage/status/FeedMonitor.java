package dev.triage.status;

import dev.triage.alert.AlertCondition;
import dev.triage.delivery.Feed;
import dev.triage.delivery.Feeds;
import dev.triage.delivery.Workers;
import dev.triage.gate.GateId;
import dev.triage.gate.PartnerStatus;
import dev.triage.gate.Pauses;
import dev.triage.ledger.DeliveryLedger;
import dev.triage.messaging.QueueProbe;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches every feed for stalls, and reports how each is doing. */
public final class FeedMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(FeedMonitor.class);

  private final Feeds feeds;
  private final Pauses pauses;
  private final Workers workers;
  private final Function<Feed, StallWatch> newWatch;
  private final Map<Feed, StallWatch> watches = new ConcurrentHashMap<>();

  public FeedMonitor(
      Feeds feeds, Pauses pauses, DeliveryLedger ledger, QueueProbe probe, Workers workers) {
    this.feeds = feeds;
    this.pauses = pauses;
    this.workers = workers;
    this.newWatch =
        feed ->
            new StallWatch(
                feed,
                new BacklogCheck(feed, probe, ledger, workers),
                feeds.ledgerOutage(),
                workers);
  }

  /** Once a second, on a thread that no route can take. It waits for nothing. */
  public void look() {
    watches.keySet().removeIf(feed -> !feeds.all().contains(feed));
    forEachFeed(StallWatch::look);
  }

  /** Once a second, on a thread that may wait for the broker and the ledger. */
  public void checkBacklogs() {
    forEachFeed(watch -> watch.backlog.tick(watch.stall() != null));
  }

  private void forEachFeed(Consumer<StallWatch> check) {
    for (Feed feed : feeds.all()) {
      try {
        check.accept(watches.computeIfAbsent(feed, newWatch));
      } catch (RuntimeException | Error e) {
        LOG.error("A check of feed {} failed. It will run again.", feed.name(), e);
      }
    }
  }

  /** Whether any feed has work and makes no progress, for no known reason. */
  public boolean anyStalled() {
    return reports().anyMatch(report -> report.stall() != null);
  }

  /** Whether the broker is known to have a message that it does not send to this feed. */
  public boolean isOverdue(Feed feed) {
    return watches.computeIfAbsent(feed, newWatch).backlog.overdue() != null;
  }

  public List<FeedStatus> status(List<PartnerStatus> partners, Search search) {
    return reports().map(report -> report.status(partners, search)).toList();
  }

  /** {@code explained} leaves out what follows from an unavailable broker or ledger. */
  public List<AlertCondition> conditions(boolean explained, List<PartnerStatus> gates) {
    Set<String> inTrouble =
        gates.stream()
            .filter(gate -> gate.state() != PartnerStatus.State.OK)
            .flatMap(gate -> Stream.of(gate.name(), GateId.named(gate.name()).partner()))
            .collect(Collectors.toSet());
    return reports()
        .flatMap(report -> report.conditions(explained, inTrouble, workers.nanos()))
        .toList();
  }

  private Stream<FeedReport> reports() {
    return feeds.all().stream()
        .map(
            feed ->
                new FeedReport(
                    feed,
                    watches.computeIfAbsent(feed, newWatch).stall(),
                    pauses.find(Pauses.ofFeed(feed.name()))));
  }
}
