package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CausesTest {
  private static String pattern(String reply, int number) {
    return Causes.pattern(reply.replace("§", String.valueOf(number)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"code\":§,\"message\":\"Refused\"}",
        "{\"error\": {\"code\": \"E§\"}}",
        "{\"errorCode\":\"VAL-§\"}",
        "{\"code\":100,\"error_subcode\":§}",
        "{\"error\":\"E§\"}",
        "{\"error\":{\"code\":-3§}}",
        "{\"code\":\"0x8004§\"}",
        "{\"body\":\"{\\\"code\\\":§}\"}",
        "<Fault><ns:Code>§</ns:Code></Fault>",
        "<error code=\"§\"/>",
        "status=failed&error_code=§",
        "Declined with code §",
        "Declined (code §)",
        "Error § while saving",
        "ORA-0§: no",
        "E§: no stock",
        "[E§] no stock",
        "ERR_§",
        "SQLSTATE: 2§"
      })
  void anErrorCodeMakesAGroupOfItsOwn(String reply) {
    assertThat(pattern(reply, 1001)).contains("1001").isNotEqualTo(pattern(reply, 1002));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"code\":7,\"order\":§,\"at\":\"§-03-01T03:00:00Z\",\"trace\":\"ab§cd\"}",
        "{\"code\":7,\"item\":{\"code\":\"A§\"}}",
        "{\"postalCode\":\"§\",\"product_code\":\"P§\",\"zip-code\":§}",
        "Unknown postal code §",
        "{\"error\":\"SKU-§ is unknown\"}",
        "{\"error\":\"§-03-01T03:00:00Z\"}",
        "{\"code\":\"550e8400-e29b-41d4-a716-44665544§\"}",
        "{\"code\":\"§0301\"}",
        "{\"error_id\":\"§\",\"employee\":\"E§\"}",
        "Error: § is not a quantity",
        "Employee E§ not found",
        "ORD-§: refused"
      })
  void anIdOrATimeDoesNot(String reply) {
    assertThat(pattern(reply, 2026)).isEqualTo(pattern(reply, 2027));
  }

  @Test
  void aCodeAtTheEndOfALongReplyCounts() {
    String reply = "{\"help\":\"" + "Please read the manual. ".repeat(100) + "\",\"code\":§}";

    assertThat(pattern(reply, 1001)).endsWith("… (code 1001)");
  }
}
