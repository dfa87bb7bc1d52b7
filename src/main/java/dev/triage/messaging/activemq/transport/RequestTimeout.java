package dev.triage.messaging.activemq.transport;

import dev.triage.policy.Durations;
import java.io.IOException;
import java.time.Duration;
import org.apache.activemq.transport.RequestTimedOutIOException;
import org.apache.activemq.transport.Transport;
import org.apache.activemq.transport.TransportFilter;

/**
 * Fails a connection on which a request goes unanswered. The client would wait for ever for a
 * broker that still sends keep-alives. Its own requestTimeout leaves the connection open, where a
 * subscription that nobody reads could yet begin.
 */
public final class RequestTimeout extends TransportFilter {
  public static final Duration DEFAULT = Duration.ofSeconds(30);

  private final Duration limit;

  public RequestTimeout(Transport next, Duration limit) {
    super(next);
    this.limit = limit;
  }

  @Override
  public Object request(Object command) throws IOException {
    try {
      return request(command, (int) limit.toMillis());
    } catch (RequestTimedOutIOException e) {
      IOException failure = exceeded(limit);
      onException(failure);
      throw failure;
    }
  }

  public static IOException exceeded(Duration limit) {
    return new IOException("the broker did not answer in " + Durations.text(limit));
  }
}
