package dev.triage.app;

import dev.triage.delivery.DeliveryMetrics;
import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What this instance has done since it started. */
public final class Metrics implements DeliveryMetrics {
  private record Call(String feed, String partner) {}

  /** The counters are by bucket, and the last is for success. */
  @SuppressWarnings("ArrayRecordComponent")
  private record CallMeters(Timer time, Counter[] outcomes) {}

  private static final Duration[] CALL_TIMES =
      IntStream.of(5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 30_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  // Micrometer's own look-up sorts the tags and builds an id on every use.
  private final Map<Call, CallMeters> calls = new ConcurrentHashMap<>();
  private final Map<String, Counter> deliveries = new ConcurrentHashMap<>();
  private final RecentCounts recent = new RecentCounts();
  private final Clock clock;

  Metrics(Clock clock) {
    this.clock = clock;
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public void called(String feed, String partner, @Nullable Bucket bucket, long nanos) {
    CallMeters meters = calls.computeIfAbsent(new Call(feed, partner), this::register);
    meters.time().record(nanos, TimeUnit.NANOSECONDS);
    meters.outcomes()[bucket == null ? meters.outcomes().length - 1 : bucket.ordinal()].increment();
    if (bucket != null) {
      recent.count(RecentCounts.FAILED, clock.millis());
    }
  }

  @Override
  public void delivered(String feed) {
    deliveries.computeIfAbsent(feed, this::deliveredCounter).increment();
    recent.count(RecentCounts.DELIVERED, clock.millis());
  }

  @Override
  public void deadLettered(String feed, Bucket bucket, Reason reason) {
    Counter.builder("triage.dead.lettered")
        .description("Messages moved to a dead-letter queue")
        .tags("feed", feed, "bucket", bucket.toString(), "reason", reason.toString())
        .register(registry)
        .increment();
    recent.count(RecentCounts.DEAD_LETTERED, clock.millis());
  }

  public List<RecentCounts.Step> recent() {
    return recent.steps(clock.millis());
  }

  /** The counters and call times, in Prometheus's text format. */
  public String scrape(List<String> feeds) {
    feeds.forEach(feed -> deliveries.computeIfAbsent(feed, this::deliveredCounter));
    return registry.scrape();
  }

  private Counter deliveredCounter(String feed) {
    return Counter.builder("triage.delivered")
        .description("Messages delivered")
        .tag("feed", feed)
        .register(registry);
  }

  /** Every outcome starts at zero, or Prometheus's rate() would miss the first failure. */
  private CallMeters register(Call call) {
    Bucket[] buckets = Bucket.values();
    Counter[] outcomes = new Counter[buckets.length + 1];
    for (int i = 0; i < outcomes.length; i++) {
      outcomes[i] =
          Counter.builder("triage.attempts")
              .description("Calls to partners, by outcome")
              .tags("feed", call.feed(), "partner", call.partner())
              .tag("outcome", i < buckets.length ? buckets[i].toString() : "ok")
              .register(registry);
    }
    Timer time =
        Timer.builder("triage.call")
            .description("The time that calls to partners take")
            .tags("feed", call.feed(), "partner", call.partner())
            .serviceLevelObjectives(CALL_TIMES)
            .register(registry);
    return new CallMeters(time, outcomes);
  }
}
