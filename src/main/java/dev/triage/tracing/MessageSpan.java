package dev.triage.tracing;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.DeliveryListener;
import dev.triage.delivery.DeliveryListener.Attempt;
import dev.triage.delivery.DeliveryListener.Target;
import dev.triage.delivery.FeedPlan;
import dev.triage.messaging.DurableSubscription;
import dev.triage.model.DeadLetterDetails;
import dev.triage.util.Text;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One run of a message, under its sender's span or else as a root of the message's own trace. */
final class MessageSpan implements DeliveryListener.Run {
  private static final int LONGEST_ID = 256;
  private static final String OUTCOME = "triage.outcome";

  private final Tracer tracer;
  private final Span span;

  /** How many attempts each unfinished call has had in this run. */
  private final Map<String, Integer> attempts = new ConcurrentHashMap<>();

  private volatile boolean eventful;

  MessageSpan(Tracer tracer, TraceIds ids, FeedPlan plan, Origin origin) {
    this.tracer = tracer;
    DurableSubscription topic = plan.topic();
    String source = topic == null ? plan.queue() : topic.topic();
    SpanBuilder builder = messaging(tracer, "process", source).setSpanKind(SpanKind.CONSUMER);
    Context sender =
        W3CTraceContextPropagator.getInstance()
            .extract(Context.root(), origin.message().properties(), new AnyCase());
    span =
        Span.fromContext(sender).getSpanContext().isValid()
            ? builder.setParent(sender).startSpan()
            : ids.startRoot(builder, origin.ownTraceparent().split("-", -1)[1]);
    if (span.isRecording()) {
      String correlationId = plan.secrets().mask(origin.correlationId());
      span.setAttribute("messaging.message.id", Text.shorten(origin.messageId(), LONGEST_ID))
          .setAttribute(
              "messaging.message.conversation_id", Text.shorten(correlationId, LONGEST_ID))
          .setAttribute("triage.feed", plan.name())
          .setAttribute("triage.id", origin.id())
          .setAttribute("triage.replays", origin.replays())
          .setAttribute(OUTCOME, "interrupted");
      if (topic != null) {
        span.setAttribute("messaging.destination.subscription.name", topic.name());
      }
    }
  }

  static SpanBuilder messaging(Tracer tracer, String operation, String destination) {
    return tracer
        .spanBuilder(operation + " " + destination)
        .setAttribute("messaging.system", "activemq")
        .setAttribute("messaging.operation.name", operation)
        .setAttribute("messaging.operation.type", operation)
        .setAttribute("messaging.destination.name", destination);
  }

  @Override
  public Attempt attemptBegan(Target target) {
    eventful = true;
    String call = target.step().path() + "\n" + target.gate();
    int earlier = attempts.merge(call, 1, Integer::sum) - 1;
    return new AttemptSpan(tracer, span, target, earlier, () -> attempts.remove(call));
  }

  @Override
  public void delivered() {
    eventful = true;
    span.setAttribute(OUTCOME, "delivered");
  }

  @Override
  public void deadLettered(DeadLetterDetails details) {
    eventful = true;
    span.setAttribute(OUTCOME, "dead-lettered")
        .setAttribute("error.type", details.reason().toString())
        .setStatus(StatusCode.ERROR);
  }

  /** A run that only waited, as before a move to a wait queue, leaves no span. */
  @Override
  public void ended() {
    if (eventful) {
      span.end();
    }
  }

  /** A route sees a property under any letter case, and so does the forwarding of a trace. */
  private static final class AnyCase implements TextMapGetter<Map<String, Object>> {
    @Override
    public Iterable<String> keys(Map<String, Object> properties) {
      return properties.keySet();
    }

    @Override
    public @Nullable String get(@Nullable Map<String, Object> properties, String name) {
      if (properties != null) {
        for (var property : properties.entrySet()) {
          if (property.getKey().equalsIgnoreCase(name) && property.getValue() instanceof String s) {
            return s;
          }
        }
      }
      return null;
    }
  }
}
