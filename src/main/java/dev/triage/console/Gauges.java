package dev.triage.console;

import dev.triage.alert.Alerts;
import dev.triage.app.Status;
import dev.triage.deadletter.recovery.DeadLetterCounts;
import dev.triage.gate.PartnerStatus;
import dev.triage.gate.TenantsStatus;
import dev.triage.status.Backlog;
import dev.triage.status.FeedStatus;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The state of things as metrics. Built anew for each scrape, so a removed feed leaves nothing. */
final class Gauges {
  private static final List<String> FEED_STATES =
      List.of("running", "full", "paused", "standby", "disconnected", "stalled");

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  private Gauges() {}

  /** Dead letters or a backlog that are not known are left out: a zero would read as all clear. */
  static String scrape(
      Status status,
      Function<String, Backlog> backlogs,
      @Nullable List<DeadLetterCounts.Backlog> letters,
      Alerts alerts,
      long now) {
    Gauges gauges = new Gauges();
    status.feeds().forEach(gauges::feed);
    status.feeds().forEach(feed -> gauges.backlog(feed.name(), backlogs.apply(feed.name())));
    status.partners().forEach(gauges::partner);
    status.tenants().forEach(gauges::tenants);
    if (letters != null) {
      Map<String, DeadLetterCounts.Backlog> byFeed = new HashMap<>();
      status
          .feeds()
          .forEach(
              feed -> byFeed.put(feed.name(), new DeadLetterCounts.Backlog(feed.name(), 0, 0)));
      letters.forEach(dead -> byFeed.put(dead.feed(), dead));
      byFeed.values().forEach(dead -> gauges.deadLetters(dead, now));
    }
    gauges.flag("broker.up", "1 if the broker can be reached", status.brokerProblem() == null);
    gauges.flag("ledger.up", "1 if the ledger can be reached", letters != null);
    gauges.flag("routes.ok", "0 if the latest edit was refused", status.routesProblem() == null);
    gauges.add("alerts.open", "Causes that need an operator", alerts.open().size());
    gauges.add("alerts.failing", "Destinations whose last alert failed", alerts.failures().size());
    return gauges.registry.scrape();
  }

  private void feed(FeedStatus feed) {
    String name = feed.name();
    add("held.messages", "Messages received and not yet settled", feed.held(), "feed", name);
    add("held.bytes", "The size of the unacknowledged messages", feed.heldBytes(), "feed", name);
    add(
        "waiting.messages",
        "Messages that wait, in memory or not",
        feed.waitingCount(),
        "feed",
        name);
    add("wait.queue.messages", "Messages on the wait queues", feed.onWaitQueues(), "feed", name);
    add("holds", "Dead letters that hold a key", feed.holdCount(), "feed", name);
    add(
        "behind.holds.messages",
        "Messages that wait behind them",
        feed.behindHolds(),
        "feed",
        name);
    states("feed", name, FEED_STATES, feed.state());
  }

  private void backlog(String feed, Backlog backlog) {
    Long messages = backlog.messages();
    flag(
        "backlog.exact",
        "0 if it is unknown or may be too low",
        backlog.note() == null,
        "feed",
        feed);
    if (messages != null) {
      add("backlog.messages", "Messages not yet settled", messages, "feed", feed);
      Long age = messages == 0 ? messages : backlog.ageSeconds();
      if (age != null) {
        add("backlog.age.seconds", "Of the oldest, or 0 if there is none", age, "feed", feed);
      }
    }
  }

  private void partner(PartnerStatus partner) {
    String name = partner.name();
    add("partner.in.flight", "Calls in flight", partner.inFlight(), "partner", name);
    add("partner.waiting", "Messages that wait for it", partner.waiting(), "partner", name);
    add(
        "partner.behind.messages",
        "Those of them that have no call at its gate",
        partner.behind(),
        "partner",
        name);
    states("partner", name, List.of(PartnerStatus.State.values()), partner.state());
  }

  private void tenants(TenantsStatus tenants) {
    String help = "Tenants that have a gate, by its state";
    tenants
        .states()
        .forEach(
            (state, count) ->
                add(
                    "partner.tenants",
                    help,
                    count,
                    "partner",
                    tenants.partner(),
                    "state",
                    state.toString()));
  }

  private void states(String kind, String name, List<?> states, Object current) {
    for (Object state : states) {
      flag(
          kind + ".state",
          "1 for its state",
          state.equals(current),
          kind,
          name,
          "state",
          state.toString());
    }
  }

  private void deadLetters(DeadLetterCounts.Backlog dead, long now) {
    long age = dead.count() == 0 ? 0 : now - dead.oldestAt();
    add("dead.letters", "Open dead letters", dead.count(), "feed", dead.feed());
    add("oldest.dead.letter.age.seconds", "0 if there is none", age / 1e3, "feed", dead.feed());
  }

  private void flag(String name, String help, boolean value, String... tags) {
    add(name, help, value ? 1 : 0, tags);
  }

  private void add(String name, String help, Number value, String... tags) {
    Gauge.builder("triage." + name, () -> value).description(help).tags(tags).register(registry);
  }
}
