package dev.triage.partner;

import dev.triage.util.AddressRange;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** Which addresses and names are those of the public internet. Nothing is looked up here. */
final class PublicAddresses {
  private static final List<AddressRange> NOT_PUBLIC =
      List.of(
          AddressRange.of("0.0.0.0/8"), // Reaches this machine.
          AddressRange.of("10.0.0.0/8"),
          AddressRange.of("100.64.0.0/10"), // Carrier-grade NAT, and many clusters and VPNs.
          AddressRange.of("127.0.0.0/8"),
          AddressRange.of("168.63.129.16/32"), // Azure's services for the machine itself.
          AddressRange.of("169.254.0.0/16"),
          AddressRange.of("172.16.0.0/12"),
          AddressRange.of("192.0.0.0/24"), // Assigned to protocols.
          AddressRange.of("192.0.2.0/24"), // Documentation.
          AddressRange.of("192.168.0.0/16"),
          AddressRange.of("198.18.0.0/15"), // Benchmarks.
          AddressRange.of("198.51.100.0/24"), // Documentation.
          AddressRange.of("203.0.113.0/24"), // Documentation.
          AddressRange.of("224.0.0.0/3"), // Multicast, reserved and broadcast.
          AddressRange.of("2001::/23"), // Assigned to protocols, such as Teredo.
          AddressRange.of("2001:db8::/32"), // Documentation.
          AddressRange.of("3fff::/20")); // Documentation.

  /** Loopback, link-local, unique local and multicast addresses are all outside it. */
  private static final AddressRange GLOBAL_IPV6 = AddressRange.of("2000::/3");

  /** Mapped, NAT64 and 6to4 addresses. Each leads to the IPv4 address that follows its prefix. */
  private static final List<AddressRange> CARRYING_IPV4 =
      List.of(
          new AddressRange(BigInteger.valueOf(0xFFFF), 96, 16), // Java would read its text as IPv4.
          AddressRange.of("64:ff9b::/96"),
          AddressRange.of("2002::/16"));

  private static final Pattern LOCALHOST = Pattern.compile("(?i)(.*\\.)?localhost\\.?");
  private static final Pattern ENDS_IN_NUMBER =
      Pattern.compile("(?i)(.*\\.)?(\\d+|0x\\p{XDigit}*)\\.?");
  private static final Pattern PLAIN_IPV4 =
      Pattern.compile("((0|[1-9]\\d{0,2})\\.){3}(0|[1-9]\\d{0,2})");

  private PublicAddresses() {}

  /** The address has 4 or 16 bytes. */
  static boolean isPublic(byte[] address) {
    for (AddressRange carrier : CARRYING_IPV4) {
      if (carrier.contains(address)) {
        int start = carrier.bits() / Byte.SIZE;
        return isPublic(Arrays.copyOfRange(address, start, start + 4));
      }
    }
    return (address.length == 4 || GLOBAL_IPV6.contains(address))
        && NOT_PUBLIC.stream().noneMatch(range -> range.contains(address));
  }

  /**
   * False for a name that a proxy may read otherwise than Java does: to most programs, 0177.0.0.1
   * and 0x7f.1 are the loopback address.
   */
  static boolean mayBePublic(String host) {
    boolean oddNumber =
        !host.contains(":")
            && ENDS_IN_NUMBER.matcher(host).matches()
            && !PLAIN_IPV4.matcher(host).matches();
    return !oddNumber && !LOCALHOST.matcher(host).matches();
  }
}
