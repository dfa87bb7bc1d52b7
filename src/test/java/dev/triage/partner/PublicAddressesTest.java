package dev.triage.partner;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Only literals are parsed here. Nothing is looked up or connected to. */
class PublicAddressesTest {
  private static boolean isPublic(String literal) throws UnknownHostException {
    return PublicAddresses.isPublic(InetAddress.getByName(literal).getAddress());
  }

  @ParameterizedTest
  @CsvSource({
    "9.255.255.255, 10.0.0.0, 10.255.255.255, 11.0.0.0",
    "100.63.255.255, 100.64.0.0, 100.127.255.255, 100.128.0.0",
    "126.255.255.255, 127.0.0.0, 127.255.255.255, 128.0.0.0",
    "169.253.255.255, 169.254.0.0, 169.254.255.255, 169.255.0.0",
    "172.15.255.255, 172.16.0.0, 172.31.255.255, 172.32.0.0",
    "191.255.255.255, 192.0.0.0, 192.0.0.255, 192.0.1.0",
    "192.167.255.255, 192.168.0.0, 192.168.255.255, 192.169.0.0",
    "198.17.255.255, 198.18.0.0, 198.19.255.255, 198.20.0.0",
    "223.255.255.255, 224.0.0.0, 0.255.255.255, 1.0.0.0",
    "2000:ffff::, 2001::, 2001:1ff:ffff::, 2001:200::"
  })
  void aRangeIsRefusedToItsEdgesAndNoFurther(String before, String first, String last, String after)
      throws UnknownHostException {
    assertThat(isPublic(before)).isTrue();
    assertThat(isPublic(first)).isFalse();
    assertThat(isPublic(last)).isFalse();
    assertThat(isPublic(after)).isTrue();
  }

  @Test
  void ipv6IsPublicOnlyInTheGlobalRange() throws UnknownHostException {
    for (String literal :
        ":: ::1 ::127.0.0.1 fe80::1 fec0::1 fc00::1 fdff::1 ff02::1 64:ff9b:1::1 2001:db8::1"
            .split(" ", -1)) {
      assertThat(isPublic(literal)).as(literal).isFalse();
    }
    assertThat(isPublic("2a00::1")).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "00000000000000000000ffff, ''",
    "0064ff9b0000000000000000, ''",
    "2002, 00000000000000000001"
  })
  void anIpv6AddressThatCarriesAnIpv4OneIsJudgedByThat(String prefix, String suffix) {
    assertThat(PublicAddresses.isPublic(HexFormat.of().parseHex(prefix + "7f000001" + suffix)))
        .isFalse();
    assertThat(PublicAddresses.isPublic(HexFormat.of().parseHex(prefix + "0b000001" + suffix)))
        .isTrue();
  }

  @Test
  void aNameThatAProxyMayReadAsPrivateIsRefusedUnresolved() {
    assertThat(
            "localhost a.LocalHost. 2130706433 0177.0.0.1 0x7f.1 0X7F000001 127.1 127.0.0.1. 0"
                .split(" ", -1))
        .noneMatch(PublicAddresses::mayBePublic);
    assertThat(
            "shop.example 1.shop.example localhost.example 0x7f.example a1 11.0.0.1 2a00::1"
                .split(" ", -1))
        .allMatch(PublicAddresses::mayBePublic);
  }
}
