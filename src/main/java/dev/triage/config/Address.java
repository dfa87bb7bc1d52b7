package dev.triage.config;

import static org.apache.commons.lang3.StringUtils.substringAfter;
import static org.apache.commons.lang3.StringUtils.substringBefore;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import org.apache.commons.lang3.Strings;

/**
 * An endpoint URI reduced to what tells partners apart: no login, no options, one spelling.
 *
 * <p>Not {@link java.net.URI}, which refuses many Camel endpoints, such as SQL statements.
 *
 * @param host with its port unless that is the default; empty when not HTTP
 */
record Address(String scheme, String host, String path) {

  /** The url {@code "*"}, which covers every HTTP endpoint. */
  private static final Address ANY = new Address("*", "*", "");

  static Address of(String uri) {
    if (uri.equals("*")) {
      return ANY;
    }
    String scheme = substringBefore(uri, ':').toLowerCase(Locale.ROOT);
    String rest = substringBefore(substringAfter(uri, ':'), '?');
    boolean slashes = rest.startsWith("//");
    rest = slashes ? rest.substring(2) : rest;
    return switch (scheme) {
      case "http", "https" -> http(scheme, substringBefore(rest, '#'));
      case "jms", "activemq" -> new Address("jms", "", destination(rest));
      default -> new Address(scheme, "", trimmed(slashes ? withoutLogin(rest) : rest));
    };
  }

  boolean isHttp() {
    return scheme.equals("http") || scheme.equals("https") || equals(ANY);
  }

  /** The host and port of an FTP or SFTP address, and otherwise empty. */
  String fileServer() {
    return scheme.matches("ftps?|sftp") ? substringBefore(withoutLogin(path), '/') : "";
  }

  boolean isPattern() {
    return host.startsWith("*");
  }

  /** Of two that cover an endpoint, the closer host wins, and then the longer path. */
  boolean isCloserThan(Address other) {
    return closenessOfHost() == other.closenessOfHost()
        ? path.length() > other.path.length()
        : closenessOfHost() > other.closenessOfHost();
  }

  private int closenessOfHost() {
    return equals(ANY) ? 0 : isPattern() ? host.length() : Integer.MAX_VALUE;
  }

  /** Whether it spells out the other's scheme, host and port, whatever their paths. */
  boolean namesHostOf(Address other) {
    return !isPattern() && scheme.equals(other.scheme) && host.equals(other.host);
  }

  private boolean coversHost(Address other) {
    if (!isPattern()) {
      return namesHostOf(other);
    } else if (host.equals("*")) {
      return equals(ANY) ? other.isHttp() : scheme.equals(other.scheme);
    }
    return scheme.equals(other.scheme)
        && other.host.endsWith(host.substring(1))
        && Tenant.isHost(other.host);
  }

  /** Whether this is a prefix of the other that ends where one of its parts does. */
  boolean covers(Address other) {
    if (!coversHost(other) || !other.path.startsWith(path)) {
      return false;
    }
    if (path.isEmpty() || path.length() == other.path.length()) {
      return true;
    }
    char next = other.path.charAt(path.length());
    return next == '/'
        || (!isHttp() && (next == ':' || next == '(' || Character.isWhitespace(next)));
  }

  private static Address http(String scheme, String rest) {
    String authority = substringBefore(rest, '/');
    String host = withoutLogin(authority).toLowerCase(Locale.ROOT);
    host = Strings.CS.removeEnd(host, scheme.equals("http") ? ":80" : ":443");
    return new Address(scheme, host, trimmed(withoutDots(rest.substring(authority.length()))));
  }

  /** A server reads {@code /api/../admin} as {@code /admin}, which is not the partner at /api. */
  private static String withoutDots(String path) {
    if (!path.contains("/.")) {
      return path;
    }
    Deque<String> kept = new ArrayDeque<>();
    for (String segment : path.substring(1).split("/", -1)) {
      if (segment.equals("..")) {
        kept.pollLast();
      } else if (!segment.equals(".")) {
        kept.add(segment);
      }
    }
    return "/" + String.join("/", kept);
  }

  private static String destination(String rest) {
    String name = trimmed(rest);
    return switch (substringBefore(name, ':')) {
      case "", "queue", "topic", "temp-queue", "temp-topic" -> name;
      default -> "queue:" + name;
    };
  }

  private static String withoutLogin(String text) {
    return text.substring(substringBefore(text, '/').lastIndexOf('@') + 1);
  }

  private static String trimmed(String path) {
    return path.endsWith("/") || path.endsWith(":") ? path.substring(0, path.length() - 1) : path;
  }

  @Override
  public String toString() {
    if (equals(ANY)) {
      return "*";
    }
    return isHttp() ? scheme + "://" + host + path : scheme + ":" + path;
  }
}
