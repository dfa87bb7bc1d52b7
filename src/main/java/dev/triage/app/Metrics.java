package dev.triage.app;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.DeliveryListener;
import dev.triage.delivery.FeedPlan;
import dev.triage.model.DeadLetterDetails;
import dev.triage.model.MessageKeys;
import dev.triage.policy.Bucket;
import dev.triage.policy.Reason;
import dev.triage.util.Clock;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What this instance has done since it started. */
public final class Metrics implements DeliveryListener {
  private record Call(String feed, String partner) {}

  private record CallMeters(Timer time, Counter ok, Map<Bucket, Counter> failed) {}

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
  public Run runBegan(FeedPlan plan, Origin origin, MessageKeys keys) {
    String feed = plan.name();
    return new Run() {
      @Override
      public Attempt attemptBegan(Target target) {
        return result -> countCall(feed, target.partner(), result.bucket(), result.nanos());
      }

      @Override
      public void delivered() {
        countDelivery(feed);
      }

      @Override
      public void deadLettered(DeadLetterDetails details) {
        countDeadLetter(feed, details.bucket(), details.reason());
      }
    };
  }

  private void countCall(String feed, String partner, @Nullable Bucket bucket, long nanos) {
    CallMeters meters = calls.computeIfAbsent(new Call(feed, partner), this::register);
    meters.time().record(nanos, TimeUnit.NANOSECONDS);
    meters.failed().getOrDefault(bucket, meters.ok()).increment();
    if (bucket != null) {
      recent.count(RecentCounts.FAILED, clock.millis());
    }
  }

  private void countDelivery(String feed) {
    deliveries.computeIfAbsent(feed, this::deliveredCounter).increment();
    recent.count(RecentCounts.DELIVERED, clock.millis());
  }

  private void countDeadLetter(String feed, Bucket bucket, Reason reason) {
    Tags tags = Tags.of("feed", feed, "bucket", bucket.toString(), "reason", reason.toString());
    counter("triage.dead.lettered", "Messages moved to a dead-letter queue", tags).increment();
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
    return counter("triage.delivered", "Messages delivered", Tags.of("feed", feed));
  }

  /** Every outcome starts at zero, or Prometheus's rate() would miss the first failure. */
  private CallMeters register(Call call) {
    Tags tags = Tags.of("feed", call.feed(), "partner", call.partner());
    Map<Bucket, Counter> failed = new EnumMap<>(Bucket.class);
    for (Bucket bucket : Bucket.values()) {
      failed.put(bucket, attempts(tags.and("outcome", bucket.toString())));
    }
    Timer time =
        Timer.builder("triage.call")
            .description("The time that calls to partners take")
            .tags(tags)
            .serviceLevelObjectives(CALL_TIMES)
            .register(registry);
    return new CallMeters(time, attempts(tags.and("outcome", "ok")), failed);
  }

  private Counter attempts(Tags tags) {
    return counter("triage.attempts", "Calls to partners, by outcome", tags);
  }

  private Counter counter(String name, String help, Tags tags) {
    return Counter.builder(name).description(help).tags(tags).register(registry);
  }
}
