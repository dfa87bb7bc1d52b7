package dev.triage.tracing;

import dev.triage.delivery.DeliveryListener;
import dev.triage.delivery.DeliveryListener.Result;
import dev.triage.delivery.DeliveryListener.Target;
import dev.triage.policy.Bucket;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One attempt of a call. It has no text of an error, which can quote a body, and no login, query or
 * options of an address.
 */
final class AttemptSpan implements DeliveryListener.Attempt {
  /** Not java.net.URI, which refuses some masked addresses. */
  private static final Pattern URL =
      Pattern.compile(
          "(?<scheme>https?)://(?:[^/?#]*@)?(?<server>(?<host>\\[[^]]*]|[^:/?#]*)"
              + "(?::(?<port>\\d{1,5}))?)(?<path>[^?#]*)");

  private static final Pattern QUEUE =
      Pattern.compile("(?:jms|activemq6?|amqp?):(?://)?(?:queue:|topic:)?([^?]*)");

  private final Span span;
  private final Runnable onSuccess;

  AttemptSpan(Tracer tracer, Span message, Target target, int earlier, Runnable onSuccess) {
    this.onSuccess = onSuccess;
    boolean sampled = message.getSpanContext().isSampled();
    // Masking an address is the dearest part, so a trace that nobody will see is spared it.
    this.span =
        (sampled ? described(tracer, target, earlier) : tracer.spanBuilder("attempt"))
            .setParent(Context.root().with(message))
            .startSpan();
  }

  private static SpanBuilder described(Tracer tracer, Target target, int earlier) {
    String destination = target.destination().get();
    Matcher url = URL.matcher(destination);
    Matcher queue = QUEUE.matcher(destination);
    SpanBuilder span;
    if (!target.method().isEmpty() && url.lookingAt()) {
      span = http(tracer, target.method(), url, earlier);
    } else if (queue.lookingAt()) {
      span = MessageSpan.messaging(tracer, "send", queue.group(1)).setSpanKind(SpanKind.PRODUCER);
    } else {
      span = tracer.spanBuilder(destination.split(":", 2)[0]).setSpanKind(SpanKind.CLIENT);
    }
    return span.setAttribute("triage.partner", target.gate());
  }

  private static SpanBuilder http(Tracer tracer, String method, Matcher url, int earlier) {
    String scheme = url.group("scheme");
    String port = url.group("port");
    SpanBuilder span =
        tracer
            .spanBuilder(method)
            .setSpanKind(SpanKind.CLIENT)
            .setAttribute("http.request.method", method)
            .setAttribute("url.full", scheme + "://" + url.group("server") + url.group("path"))
            .setAttribute("server.address", url.group("host").replace("[", "").replace("]", ""))
            .setAttribute(
                "server.port",
                port != null ? Integer.parseInt(port) : scheme.equals("https") ? 443 : 80);
    return earlier == 0 ? span : span.setAttribute("http.request.resend_count", earlier);
  }

  @Override
  public String traceparent() {
    SpanContext ids = span.getSpanContext();
    return "00-" + ids.getTraceId() + "-" + ids.getSpanId() + "-" + ids.getTraceFlags().asHex();
  }

  @Override
  public void ended(Result result) {
    int status = result.status();
    if (status != 0) {
      span.setAttribute("http.response.status_code", status);
    }
    Bucket bucket = result.bucket();
    if (bucket == null) {
      onSuccess.run();
    } else {
      span.setAttribute("triage.bucket", bucket.toString())
          .setAttribute("error.type", status >= 300 ? Integer.toString(status) : bucket.toString())
          .setStatus(StatusCode.ERROR);
    }
    span.end();
  }
}
