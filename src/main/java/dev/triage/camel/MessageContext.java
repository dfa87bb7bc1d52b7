package dev.triage.camel;

import dev.triage.camel.uri.WrittenUris;
import dev.triage.config.Order;
import dev.triage.config.Secrets;
import dev.triage.deadletter.Origin;
import dev.triage.delivery.FeedPlan;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** What a message's calls need to know of it, whichever split part makes them. */
public final class MessageContext {
  public static final String TRACESTATE = "tracestate";

  private static final Pattern TRACEPARENT =
      Pattern.compile("[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}");
  private static final int SHORTEST_SECRET = 6;

  final CamelFeed feed;
  public final FeedPlan plan;
  public final Origin origin;
  public final HeaderOrigins headers;
  public final WrittenUris uris;
  private final Map<String, String> standardHeaders = new LinkedHashMap<>();
  private final Set<String> passingSecrets;
  private volatile boolean sendersSecretsKnown;

  /** Takes the exchange as it comes from {@link MessageReader}. */
  public MessageContext(CamelFeed feed, Origin origin, @Nullable String entity, Exchange exchange) {
    this.feed = feed;
    this.plan = feed.plan();
    this.origin = origin;
    this.headers = new HeaderOrigins(exchange.getIn().getHeaders());
    this.uris = new WrittenUris(headers);
    this.passingSecrets = ConcurrentHashMap.newKeySet();
    standardHeaders.put("X-Correlation-ID", origin.correlationId());
    String traceparent = traceparent();
    standardHeaders.put("traceparent", traceparent);
    if (traceparent.equals(headers.ofSender().get("traceparent"))
        && headers.ofSender().get(TRACESTATE) instanceof String state) {
      standardHeaders.put(TRACESTATE, state);
    }
    if (plan.settings().order() == Order.VERSION) {
      standardHeaders.put("Entity-Key", Objects.requireNonNull(entity));
      standardHeaders.put(
          "Entity-Version",
          MessageReader.value("version", Objects.requireNonNull(feed.version()), exchange));
    }
  }

  /** A copy in which setting a header does not make it go out with the original's calls. */
  MessageContext(MessageContext original) {
    this.feed = original.feed;
    this.plan = original.plan;
    this.origin = original.origin;
    this.headers = original.headers.copy();
    this.uris = original.uris;
    this.passingSecrets = original.passingSecrets;
    standardHeaders.putAll(original.standardHeaders);
  }

  private String traceparent() {
    if (headers.ofSender().get("traceparent") instanceof String sent
        && TRACEPARENT.matcher(sent).matches()) {
      return sent;
    }
    return origin.ownTraceparent();
  }

  /** What every call of the message carries, beside its idempotency key. */
  public Map<String, String> standardHeaders() {
    return standardHeaders;
  }

  /**
   * Those of a call's headers that say what it is for, and so are alike in a copy of it. The text
   * is hashed and stored.
   */
  public String fingerprintOf(Map<String, ?> outgoing) {
    Map<String, Object> identifying = new TreeMap<>(outgoing);
    identifying
        .keySet()
        .removeIf(
            name ->
                standardHeaders.containsKey(name)
                    || name.equalsIgnoreCase(TRACESTATE)
                    || name.startsWith("JMS")
                    || name.equalsIgnoreCase("Idempotency-Key")
                    || Secrets.isSensitive(name));
    return identifying.toString();
  }

  /** Notes a header on its way out, in case it is a credential and the partner repeats it. */
  public void sending(String name, String value) {
    if (Secrets.isSensitive(name)) {
      passingSecrets.add(value);
      passingSecrets.add(value.substring(value.indexOf(' ') + 1));
    }
  }

  /** Text without the configured credentials, and without this message's own. */
  public String mask(String text) {
    if (!sendersSecretsKnown) {
      headers.ofSender().forEach((name, value) -> sending(name, value.toString()));
      sendersSecretsKnown = true;
    }
    String masked = plan.secrets().mask(text);
    for (String secret : passingSecrets) {
      if (secret.length() >= SHORTEST_SECRET) {
        masked = masked.replace(secret, Secrets.MASK);
      }
    }
    return masked;
  }
}
