package dev.triage.partner;

import dev.triage.partner.errors.PrivateAddressException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.HttpRoute;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.routing.HttpRoutePlanner;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;

/**
 * Throws {@link PrivateAddressException} for a host that has any address which is not public. The
 * client connects to the very addresses that were judged, so a name that resolves differently a
 * moment later gains nothing.
 */
public record PublicOnlyResolver(DnsResolver dns) implements DnsResolver {
  public static final PublicOnlyResolver SYSTEM =
      new PublicOnlyResolver(SystemDefaultDnsResolver.INSTANCE);

  @Override
  public InetAddress[] resolve(String host) throws UnknownHostException {
    if (!PublicAddresses.mayBePublic(host)) {
      throw new PrivateAddressException(
          host + " is not a public name or a plain address, so a message may not choose it");
    }
    InetAddress[] addresses = dns.resolve(host);
    for (InetAddress address : addresses) {
      if (!PublicAddresses.isPublic(address.getAddress())) {
        throw new PrivateAddressException(
            address.getHostAddress()
                + " is not a public address, so a message may not choose the host "
                + host);
      }
    }
    return addresses;
  }

  @Override
  public String resolveCanonicalHostname(String host) throws UnknownHostException {
    return dns.resolveCanonicalHostname(host);
  }

  /** For a host that something else will resolve again, and connect to. */
  public void check(String host) {
    try {
      resolve(host);
    } catch (UnknownHostException e) {
      // Behind a proxy, often only the proxy can resolve public names.
    }
  }

  /** On a route through a proxy, checks the target and lets the proxy itself be private. */
  HttpRoutePlanner around(HttpRoutePlanner planner) {
    return (target, context) -> {
      HttpRoute route = planner.determineRoute(target, context);
      HttpHost proxy = route.getProxyHost();
      if (proxy == null) {
        return route;
      }
      check(target.getHostName());
      return new HttpRoute(
          route.getTargetHost(),
          route.getTargetName(),
          route.getLocalAddress(),
          resolved(proxy),
          route.isSecure());
    };
  }

  /** The client does not ask its resolver about a host that has its address. */
  private HttpHost resolved(HttpHost proxy) throws HttpException {
    try {
      InetAddress address = dns.resolve(proxy.getHostName())[0];
      return new HttpHost(proxy.getSchemeName(), address, proxy.getHostName(), proxy.getPort());
    } catch (UnknownHostException e) {
      throw new HttpException("The proxy is unknown", e);
    }
  }
}
