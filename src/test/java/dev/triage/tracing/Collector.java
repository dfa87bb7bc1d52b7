package dev.triage.tracing;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.triage.testing.Call;
import dev.triage.testing.Partner;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An OTLP receiver on loopback, which decodes what it gets with the protocol's own classes. */
final class Collector implements AutoCloseable {
  final Partner server = Partner.start();

  List<ResourceSpans> batches() {
    return server.calls().stream().flatMap(call -> decode(call).stream()).toList();
  }

  private static List<ResourceSpans> decode(Call call) {
    if (!call.path().equals("/v1/traces")
        || !call.header("Content-Type").equals("application/x-protobuf")) {
      throw new AssertionError("Not an export of traces: " + call.path());
    }
    try {
      return ExportTraceServiceRequest.parseFrom(call.bytes()).getResourceSpansList();
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError(e);
    }
  }

  /** In the order in which they began. */
  List<Span> spans() {
    return batches().stream()
        .flatMap(batch -> batch.getScopeSpansList().stream())
        .flatMap(scope -> scope.getSpansList().stream())
        .sorted(Comparator.comparing(Span::getStartTimeUnixNano))
        .toList();
  }

  List<Span> trace(String id) {
    return spans().stream().filter(span -> hex(span.getTraceId()).equals(id)).toList();
  }

  static String hex(ByteString id) {
    return HexFormat.of().formatHex(id.toByteArray());
  }

  static Map<String, Object> map(List<KeyValue> attributes) {
    Map<String, Object> values = new TreeMap<>();
    for (KeyValue it : attributes) {
      var value = it.getValue();
      values.put(it.getKey(), value.hasIntValue() ? value.getIntValue() : value.getStringValue());
    }
    return values;
  }

  @Override
  public void close() {
    server.close();
  }
}
