package dev.triage.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonConditionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          a              ; {"b":{"a":1},"a":0}         ; true
          a              ; {"b":{"a":1},"ab":1}        ; false
          a              ; {"b":"\\"a\\":1"}           ; false
          a              ; {"a":null}                  ; false
          a              ; {"a":[ ]}                   ; false
          a              ; {"a":{}}                    ; false
          a              ; {"a":{"b":null}}            ; true
          a = null       ; {"a":null}                  ; true
          a = \\[]       ; {"a":[]}                    ; true
          a = x          ; {"a":["x"]}                 ; false
          a = x|y        ; {"a":"y"}                   ; true
          a = x          ; {"a":"xy"}                  ; false
          a/*/b = 2      ; {"a":[{"b":[1]},7,{"b":2}]} ; true
          a/1            ; {"a":["x"]}                 ; false
          a/1            ; {"a":[[1,2],"y"]}           ; true
          */b            ; [{"a":{"b":1}}]             ; false
          a and b = true ; {"b":true,"a":1}            ; true
          a and b = true ; {"b":false,"a":1}           ; false
          a              ; {"a":[{"b":"cut of          ; true
          a              ; {"b":[{"a":"cut of          ; false
          a              ; <a>1</a>                    ; false
          a              ; ``                          ; false
          """)
  void aPathFindsOnlyWhatStandsThere(String condition, String body, boolean holds) {
    assertThat(JsonCondition.parse(condition).test(body)).isEqualTo(holds);
  }

  @Test
  void deepNestingEndsTheSearch() {
    assertThat(JsonCondition.parse("*/a").test("[".repeat(60_000))).isFalse();
  }
}
