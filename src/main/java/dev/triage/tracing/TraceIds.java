package dev.triage.tracing;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.sdk.trace.IdGenerator;
import java.util.Objects;

/**
 * Lets a root span have a given trace id, which the SDK's API cannot. A made-up parent could give
 * it one too, but would decide its sampling and show as a missing span.
 */
final class TraceIds implements IdGenerator {
  @SuppressWarnings("ThreadLocalUsage") // There is one for each SDK, and it is empty between spans.
  private final ThreadLocal<String> given = new ThreadLocal<>();

  Span startRoot(SpanBuilder span, String traceId) {
    given.set(traceId);
    try {
      return span.setNoParent().startSpan();
    } finally {
      given.remove();
    }
  }

  @Override
  public String generateTraceId() {
    return Objects.requireNonNullElseGet(given.get(), IdGenerator.random()::generateTraceId);
  }

  @Override
  public String generateSpanId() {
    return IdGenerator.random().generateSpanId();
  }
}
