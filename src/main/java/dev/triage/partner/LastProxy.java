package dev.triage.partner;

import dev.triage.util.LastResult;
import java.io.IOException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.List;
import java.util.function.Function;

/** The JVM's choice of a proxy, which reads a dozen properties, made once for a run of calls. */
final class LastProxy extends ProxySelector {
  private final ProxySelector system = ProxySelector.getDefault();
  private final Function<URI, List<Proxy>> proxies = new LastResult<>(system::select);

  @Override
  public List<Proxy> select(URI host) {
    return proxies.apply(host);
  }

  @Override
  public void connectFailed(URI host, SocketAddress proxy, IOException failure) {
    system.connectFailed(host, proxy, failure);
  }
}
