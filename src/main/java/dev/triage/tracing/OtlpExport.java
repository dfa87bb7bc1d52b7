package dev.triage.tracing;

import dev.triage.delivery.DeliveryListener;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.resources.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The SDK, for traces alone. It exports from a thread of its own, and drops spans when its queue is
 * full, so no delivery waits for the collector.
 */
final class OtlpExport implements AutoCloseable {
  private static final AttributeKey<String> SERVICE = AttributeKey.stringKey("service.name");
  private static final long FLUSH_SECONDS = 5;

  /** Held here, since the JDK forgets the settings of a logger that nothing refers to. */
  private static final Logger SDK_LOG = Logger.getLogger("io.opentelemetry");

  private final TraceIds ids = new TraceIds();
  private final OpenTelemetrySdk sdk;

  static {
    SDK_LOG.setUseParentHandlers(false);
    SDK_LOG.addHandler(new ToTriagesLog());
  }

  /** The SDK reads the variables itself too, and would refuse an empty one unless it is unset. */
  OtlpExport(Map<String, String> settings, List<String> variables) {
    Map<String, @Nullable String> all = new HashMap<>(settings);
    variables.forEach(name -> all.putIfAbsent(name, null));
    all.put("otel.metrics.exporter", "none");
    all.put("otel.logs.exporter", "none");
    all.put("otel.propagators", "tracecontext");
    this.sdk =
        AutoConfiguredOpenTelemetrySdk.builder()
            .disableShutdownHook()
            .addPropertiesCustomizer(found -> all)
            .addResourceCustomizer((resource, config) -> named(resource))
            .addTracerProviderCustomizer((provider, config) -> provider.setIdGenerator(ids))
            .build()
            .getOpenTelemetrySdk();
  }

  private static Resource named(Resource resource) {
    return Objects.equals(
            resource.getAttribute(SERVICE), Resource.getDefault().getAttribute(SERVICE))
        ? resource.toBuilder().put(SERVICE, "triage").build()
        : resource;
  }

  DeliveryListener listener() {
    var tracer = sdk.getTracer("dev.triage");
    return (plan, origin, keys) -> new MessageSpan(tracer, ids, plan, origin);
  }

  @Override
  public void close() {
    if (!sdk.shutdown().join(FLUSH_SECONDS, TimeUnit.SECONDS).isDone()) {
      LoggerFactory.getLogger(Tracing.class)
          .warn(
              "OpenTelemetry: the collector did not take the last spans in {} s, so they are lost.",
              FLUSH_SECONDS);
    }
  }

  /** The SDK would write stack traces to standard error, unmasked. It limits their rate itself. */
  private static final class ToTriagesLog extends Handler {
    @Override
    public void publish(LogRecord line) {
      if (line.getLevel().intValue() >= Level.WARNING.intValue()) {
        String cause = line.getThrown() == null ? "" : " (" + line.getThrown() + ")";
        LoggerFactory.getLogger(Tracing.class)
            .warn("OpenTelemetry: {}{}", new SimpleFormatter().formatMessage(line), cause);
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
