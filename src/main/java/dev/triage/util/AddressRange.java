package dev.triage.util;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The IP addresses of {@code bytes} bytes whose first {@code bits} bits are the prefix. */
public record AddressRange(BigInteger prefix, int bits, int bytes) {
  private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";

  /** Only what Java reads as an address, so that no name is looked up. */
  private static final Pattern CIDR =
      Pattern.compile(
          "(%1$s(?:\\.%1$s){3}|\\p{XDigit}*:[\\p{XDigit}:.]+)(?:/(\\d{1,3}))?".formatted(OCTET));

  /** One address, or a range such as 10.0.0.0/8. Anything else is an IllegalArgumentException. */
  public static AddressRange of(String text) {
    Matcher parts = CIDR.matcher(text);
    try {
      if (parts.matches()) {
        byte[] first = InetAddress.getByName(parts.group(1)).getAddress();
        int all = first.length * Byte.SIZE;
        int bits = parts.group(2) == null ? all : Integer.parseInt(parts.group(2));
        if (bits <= all) {
          return new AddressRange(firstBits(first, bits), bits, first.length);
        }
      }
    } catch (UnknownHostException e) {
      // Reported below, like any other text that is no address.
    }
    throw new IllegalArgumentException(
        "'" + text + "' is not an IP address, or a range such as 10.0.0.0/24.");
  }

  public boolean contains(byte[] address) {
    return address.length == bytes && firstBits(address, bits).equals(prefix);
  }

  private static BigInteger firstBits(byte[] address, int bits) {
    return new BigInteger(1, address).shiftRight(address.length * Byte.SIZE - bits);
  }
}
