package dev.triage.console.access;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.net.httpserver.Headers;
import dev.triage.util.AddressRange;
import dev.triage.util.Text;
import java.net.InetAddress;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A proxy that signs users in, and names them in a header. Its address grants no role: anything
 * that runs beside a proxy shares its address, so each request still needs a token or a session.
 */
public record TrustedProxy(List<AddressRange> addresses, String header) {
  public static final TrustedProxy NONE = new TrustedProxy(List.of(), "X-Forwarded-User");

  private static final Pattern NAME = Pattern.compile("[^\\p{Cc}\\p{Cf}]{0,200}");

  /** From the command line. A mistake is an IllegalArgumentException that names its option. */
  public static TrustedProxy of(List<String> addresses, @Nullable String header) {
    if (header != null && addresses.isEmpty()) {
      throw new IllegalArgumentException(
          "--user-header needs --trusted-proxy, with the address that may send it.");
    } else if (header != null && !header.matches("(?i)(?!authorization$|cookie$)[\\w-]+")) {
      throw new IllegalArgumentException(
          "--user-header takes a header with a name, such as X-Forwarded-User, not '%s'."
              .formatted(header));
    }
    try {
      return new TrustedProxy(
          addresses.stream().map(String::strip).map(AddressRange::of).toList(),
          header == null ? NONE.header : header);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("--trusted-proxy: " + e.getMessage(), e);
    }
  }

  /** Empty if the peer is not trusted, or names nobody. */
  public String userOf(InetAddress peer, Headers headers) {
    List<String> values = headers.get(header);
    if (values == null || addresses.stream().noneMatch(it -> it.contains(peer.getAddress()))) {
      return "";
    }
    // The JDK's server makes a character of each byte.
    String name = Text.utf8(values.get(0).getBytes(ISO_8859_1));
    if (values.size() > 1 || name == null || !NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "The proxy must send %s once, with a name of up to 200 characters in UTF-8."
              .formatted(header));
    }
    return name.strip();
  }
}
