package dev.triage.tracing;

import static dev.triage.tracing.Collector.hex;
import static dev.triage.tracing.Collector.map;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Secrets;
import dev.triage.delivery.DeliveryListener;
import dev.triage.testing.Answer;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Span.SpanKind;
import io.opentelemetry.proto.trace.v1.Status.StatusCode;
import jakarta.jms.Message;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One run with several messages. Its batches are never due, so only the stop exports them. */
class TracingTest {
  private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
  private static final String UNSAMPLED = "11111111111111111111111111111111";
  private static final String WAITING = "22222222222222222222222222222222";
  private static final String SENDER = "00f067aa0ba902b7";

  private static final Collector COLLECTOR = new Collector();
  private static Rig rig;
  private static String messageId;

  @BeforeAll
  static void run(@TempDir Path folder) {
    rig = new Rig(folder);
    rig.feed("orders", "- to: PARTNER/orders?httpMethod=POST&pin=query-value\n- to: jms:queue:out");
    rig.settings(
        """
        partners:
          shop: { url: PARTNER, auth: { bearer: partners-token }, retry: { first-wait: 1ms } }
        """);
    rig.env.put("OTEL_EXPORTER_OTLP_ENDPOINT", COLLECTOR.server.url());
    rig.env.put("OTEL_EXPORTER_OTLP_HEADERS", "x-team=collectors-long-api-key");
    rig.env.put("OTEL_RESOURCE_ATTRIBUTES", "deployment.environment.name=test");
    rig.env.put("OTEL_BSP_SCHEDULE_DELAY", "600000");
    rig.env.put("OTEL_PROPAGATORS", "tracecontext,b3");
    AtomicInteger tries = new AtomicInteger();
    rig.partner.answer(
        call ->
            switch (call.body()) {
              case "retried-body" -> Answer.status(tries.incrementAndGet() < 3 ? 429 : 201);
              case "rejected-body" -> Answer.status(422).body("reply-body partners-token");
              case "waiting-body" -> Answer.status(429).header("Retry-After", "600");
              default -> Answer.status(200);
            });
    rig.start();
    messageId =
        rig.queues()
            .send(
                "orders",
                "retried-body",
                Map.of("traceparent", parent(TRACE, SENDER, "01"), "tracestate", "acme=1"));
    rig.queues().send("orders", "rejected-body");
    rig.queues()
        .send("orders", "unsampled-body", Map.of("traceparent", parent(UNSAMPLED, SENDER, "00")));
    rig.awaitSettled("orders", 3);
    rig.queues()
        .send("orders", "waiting-body", Map.of("TraceParent", parent(WAITING, SENDER, "01")));
    rig.awaitCalls(6);
    rig.stop();
  }

  @AfterAll
  static void stop() throws Exception {
    rig.close();
    COLLECTOR.close();
  }

  private static String parent(String trace, String span, String flags) {
    return String.join("-", "00", trace, span, flags);
  }

  private static String parent(Span span) {
    return parent(hex(span.getTraceId()), hex(span.getSpanId()), "01");
  }

  private static List<Call> calls(String body) {
    return rig.partner.calls().stream().filter(call -> call.body().equals(body)).toList();
  }

  @Test
  void aMessageIsASpanUnderItsSendersWithOneBeneathItForEachAttempt() {
    List<Span> spans = COLLECTOR.trace(TRACE);
    Span message = spans.get(0);

    assertThat(spans)
        .extracting(Span::getName)
        .containsExactly("process orders", "POST", "POST", "POST", "send out");
    assertThat(hex(message.getParentSpanId())).isEqualTo(SENDER);
    assertThat(message.getKind()).isEqualTo(SpanKind.SPAN_KIND_CONSUMER);
    assertThat(message.getStatus().getCode()).isEqualTo(StatusCode.STATUS_CODE_UNSET);
    assertThat(map(message.getAttributesList()))
        .containsEntry("messaging.system", "activemq")
        .containsEntry("messaging.operation.type", "process")
        .containsEntry("messaging.destination.name", "orders")
        .containsEntry("messaging.message.id", messageId)
        .containsEntry("triage.outcome", "delivered");
    assertThat(spans.subList(1, 5))
        .extracting(Span::getParentSpanId)
        .containsOnly(message.getSpanId());
    assertThat(map(spans.get(2).getAttributesList()))
        .isEqualTo(
            Map.of(
                "http.request.method", "POST",
                "url.full", rig.partner.url() + "/orders",
                "server.address", "127.0.0.1",
                "server.port", (long) URI.create(rig.partner.url()).getPort(),
                "http.request.resend_count", 1L,
                "http.response.status_code", 429L,
                "error.type", "429",
                "triage.partner", "shop",
                "triage.bucket", "transient"));
    assertThat(spans.subList(1, 4))
        .extracting(span -> span.getStatus().getCode() == StatusCode.STATUS_CODE_ERROR)
        .containsExactly(true, true, false);
  }

  @Test
  void aPartnerAndAQueueGetTheTraceparentOfTheAttempt() throws Exception {
    List<Span> spans = COLLECTOR.trace(TRACE);

    assertThat(calls("retried-body"))
        .allMatch(call -> call.header("tracestate").equals("acme=1"))
        .extracting(call -> call.header("traceparent"))
        .isEqualTo(spans.subList(1, 4).stream().map(TracingTest::parent).toList());
    List<String> onQueue = new ArrayList<>();
    for (Message sent : rig.queues().peek("out")) {
      onQueue.add(sent.getStringProperty("traceparent"));
    }
    assertThat(onQueue).contains(parent(spans.get(4)));
    assertThat(spans.get(4).getKind()).isEqualTo(SpanKind.SPAN_KIND_PRODUCER);
  }

  @Test
  void withNoSendersTraceAMessageIsTheRootOfOneThatDerivesFromItsId() throws Exception {
    String id = rig.deadLetters("orders").get(0).getStringProperty("triageId");
    Span message = COLLECTOR.trace(DigestUtils.sha256Hex(id).substring(0, 32)).get(0);

    assertThat(message.getParentSpanId()).isEmpty();
    assertThat(message.getStatus().getCode()).isEqualTo(StatusCode.STATUS_CODE_ERROR);
    assertThat(map(message.getAttributesList()))
        .containsEntry("triage.id", id)
        .containsEntry("triage.outcome", "dead-lettered")
        .containsEntry("error.type", "rejected");
  }

  @Test
  void aTraceThatTheSenderDidNotSampleIsPassedOnAndNotExported() {
    assertThat(COLLECTOR.trace(UNSAMPLED)).isEmpty();
    assertThat(calls("unsampled-body").get(0).header("traceparent"))
        .matches(parent(UNSAMPLED, "[0-9a-f]{16}", "00"));
  }

  @Test
  void aStopEndsTheSpanOfAMessageThatWaits() {
    List<Span> spans = COLLECTOR.trace(WAITING);

    assertThat(spans).extracting(Span::getName).containsExactly("process orders", "POST");
    assertThat(map(spans.get(0).getAttributesList()))
        .containsEntry("triage.outcome", "interrupted");
  }

  @Test
  void theExportHasTheGivenHeadersAndResourceAndNoBodyOrCredential() {
    assertThat(COLLECTOR.server.calls().get(0).header("x-team"))
        .isEqualTo("collectors-long-api-key");
    assertThat(map(COLLECTOR.batches().get(0).getResource().getAttributesList()))
        .containsEntry("service.name", "triage")
        .containsEntry("deployment.environment.name", "test");
    assertThat(COLLECTOR.batches().toString())
        .doesNotContain("-body", "partners-token", "query-value", "api-key");
  }

  @Test
  void theLogNamesTheWholeAddressAndTheVariableThatIsWrong() {
    String base = "otel.exporter.otlp.endpoint";
    assertThat(Tracing.address(Map.of(base, "http://a/"))).isEqualTo("http://a/v1/traces");
    assertThat(
            Tracing.address(
                Map.of(base, "http://a", "otel.exporter.otlp.traces.endpoint", "http://b/in")))
        .isEqualTo("http://b/in");
    assertThatThrownBy(() -> Tracing.address(Map.of(base, "a:4318")))
        .hasMessageContainingAll("OTEL_EXPORTER_OTLP_ENDPOINT", "http://");
    assertThat(Tracing.explain("Invalid map property: otel.exporter.otlp.headers"))
        .contains("OTEL_EXPORTER_OTLP_HEADERS", "name=value");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "OTEL_EXPORTER_OTLP_ENDPOINT= ",
        "OTEL_SDK_DISABLED=TRUE",
        "OTEL_TRACES_EXPORTER=none",
        "OTEL_TRACES_EXPORTER=zipkin",
        "OTEL_EXPORTER_OTLP_PROTOCOL=grpc",
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=no address",
        "OTEL_TRACES_SAMPLER=sometimes"
      })
  void aVariableThatTurnsTracesOffOrIsWrongLeavesNoListener(String variable) {
    Map<String, String> env = new HashMap<>(rig.env);
    env.put(variable.split("=", 2)[0], variable.split("=", 2)[1]);
    List<AutoCloseable> opened = new ArrayList<>();

    assertThat(Tracing.start(env, new Secrets(), opened::add)).isSameAs(DeliveryListener.NONE);
    assertThat(opened).isEmpty();
  }
}
