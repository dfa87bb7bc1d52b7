package dev.triage.simulation;

import dev.triage.messaging.Body;
import dev.triage.messaging.InboundMessage;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A text message. Its correlation id holds its number in the history. */
record FakeMessage(
    String id,
    int number,
    String group,
    String body,
    Map<String, Object> properties,
    long receivedAt,
    long sequence,
    boolean redelivered,
    int deliveries)
    implements InboundMessage {

  static FakeMessage unsent(int number, String group, String body, Map<String, Object> properties) {
    return new FakeMessage("", number, group, body, properties, 0, 0, false, 0);
  }

  FakeMessage stored(String newId, long time, long newSequence) {
    return new FakeMessage(newId, number, group, body, properties, time, newSequence, false, 0);
  }

  FakeMessage flagged(boolean again, int count) {
    return new FakeMessage(id, number, group, body, properties, receivedAt, sequence, again, count);
  }

  @Override
  public String correlationId() {
    return "m" + number;
  }

  @Override
  public Object replyTo() {
    return null;
  }

  @Override
  public long expiresAt() {
    return 0;
  }

  @Override
  public long size() {
    return body.length();
  }

  @Override
  public Map<String, Object> headers() {
    return Map.of();
  }

  @Override
  public String fingerprint() {
    return Integer.toHexString(body.hashCode());
  }

  @Override
  public Body preview(int limit) {
    return new Body("text", size(), false, body, true);
  }

  @Override
  public String originalQueue() {
    return "";
  }

  @Override
  public FakeMessage withProperties(Set<String> removed, Map<String, Object> added) {
    Map<String, Object> changed = new LinkedHashMap<>(properties);
    changed.keySet().removeAll(removed);
    changed.putAll(added);
    changed.values().removeIf(value -> value == null);
    return new FakeMessage(
        id, number, group, body, changed, receivedAt, sequence, redelivered, deliveries);
  }

  @Override
  public FakeMessage withBody(Object text) {
    return new FakeMessage(
        id,
        number,
        group,
        (String) text,
        properties,
        receivedAt,
        sequence,
        redelivered,
        deliveries);
  }
}
