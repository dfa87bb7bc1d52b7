package dev.triage.messaging.activemq;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.activemq.util.URISupport;

/**
 * The brokers that a URL names, in the order to try them.
 *
 * <p>A {@code failover:} list is taken apart here and never given to the client: its own
 * reconnection sends every held message to {@code ActiveMQ.DLQ} after a broker restart.
 */
record BrokerAddress(List<URI> brokers) {
  private static final Map<String, String> FORCED =
      Map.of(
          // A dead peer keeps its lease for up to three such periods, and a takeover must end
          // within 15 s. "Inital" is ActiveMQ's spelling.
          "wireFormat.maxInactivityDuration", "4000",
          "wireFormat.maxInactivityDurationInitalDelay", "1000",
          "connectionTimeout", "3000");

  static BrokerAddress parse(String url) {
    try {
      URI uri = new URI(url.replaceAll("\\s", ""));
      if (!"failover".equalsIgnoreCase(uri.getScheme())) {
        return new BrokerAddress(List.of(one(uri, Map.of())));
      }
      URISupport.CompositeData list = URISupport.parseComposite(uri);
      Map<String, String> shared = new LinkedHashMap<>();
      list.getParameters()
          .forEach(
              (name, value) -> {
                if (name.startsWith("nested.") || name.startsWith("jms.")) {
                  shared.put(name.replaceFirst("^nested\\.", ""), value);
                }
              });
      List<URI> brokers = new ArrayList<>();
      for (URI member : list.getComponents()) {
        brokers.add(one(member, shared));
      }
      if (brokers.isEmpty()) {
        throw malformed();
      }
      return new BrokerAddress(brokers);
    } catch (URISyntaxException e) {
      throw malformed();
    }
  }

  private static URI one(URI uri, Map<String, String> shared) throws URISyntaxException {
    String scheme =
        switch (String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT)) {
          case "tcp", "nio" -> "tcp";
          case "ssl", "nio+ssl" -> "ssl";
          default -> throw malformed();
        };
    if (uri.getHost() == null || uri.getPort() < 0) {
      throw malformed();
    }
    if (uri.getUserInfo() != null) {
      throw new IllegalArgumentException(
          "The broker URL holds a login, which ActiveMQ ignores there. Set TRIAGE_BROKER_USER and"
              + " TRIAGE_BROKER_PASSWORD instead.");
    }
    Map<String, String> options = new LinkedHashMap<>(shared);
    // A burst overflows ActiveMQ's small default, and each retransmission stalls for 200 ms.
    options.putIfAbsent("socketBufferSize", "1048576");
    options.putAll(URISupport.parseParameters(uri));
    options.putAll(FORCED);
    return URISupport.createRemainingURI(new URI(scheme + "://" + uri.getAuthority()), options);
  }

  // The URL is left out of the message, because its options may hold a password.
  private static IllegalArgumentException malformed() {
    return new IllegalArgumentException(
        "The broker URL is not one that Triage can use. Write tcp://HOST:PORT, ssl://HOST:PORT or"
            + " failover:(tcp://A:61616,tcp://B:61616).");
  }

  /** Hosts and ports only, fit for a log. */
  @Override
  public String toString() {
    return brokers.stream()
        .map(uri -> uri.getScheme() + "://" + uri.getAuthority())
        .collect(Collectors.joining(", "));
  }
}
