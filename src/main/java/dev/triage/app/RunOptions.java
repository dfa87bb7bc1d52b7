package dev.triage.app;

import dev.triage.messaging.activemq.ActiveMqBroker;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an instance runs on.
 *
 * @param brokerUrl null for the embedded broker, on the two ports given; 0 is any free port
 * @param ledgerUrl null for SQLite in the data folder
 * @param env what {{env:NAME}} reads
 */
public record RunOptions(
    Path routes,
    Path data,
    @Nullable String brokerUrl,
    ActiveMqBroker.Access access,
    @Nullable String ledgerUrl,
    int brokerPort,
    int stompPort,
    Map<String, String> env) {

  /** The URLs and the variables may hold passwords. */
  @Override
  public String toString() {
    return "RunOptions[routes=" + routes + ", data=" + data + "]";
  }
}
