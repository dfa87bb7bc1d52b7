package dev.triage.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.call.MissingReply;
import dev.triage.call.RecordedResponse;
import dev.triage.config.Secrets;
import dev.triage.model.Repeat;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which SQL statements are writes, and what a rerun gets back from one. */
class EffectTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "select * from orders where id = :#id",
        "SELECT last_update FROM orders WHERE note = 'insert into' FOR UPDATE",
        "-- Do not update this.\nselect\n  count(*)\nfrom orders",
        "with open as (select * from orders) select * from open where id = :#${body[update]}",
        "(select a from b) union (select a from c where d in (:#in:delete))"
      })
  void aQueryIsARead(String statement) {
    assertThat(Effects.ofStatement(statement).repeat()).isEqualTo(Repeat.ALWAYS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "insert into orders select * from drafts",
        "UPDATE stock SET n = n - 1",
        "with gone as (delete from orders returning id) select * from gone",
        "select * into archive from orders",
        "select charge(:#id)",
        "select * from billing.charge(:#id)",
        "select charge(:#id) from dual",
        "call charge(:#id)",
        "select 1 from a; update b set c = 1"
      })
  void anythingElseIsAWrite(String statement) {
    assertThat(Effects.ofStatement(statement).repeat()).isEqualTo(Repeat.NEVER);
  }

  @Test
  void recordedRowsComeBackWithTheirTypes() {
    Map<String, Object> row =
        Map.of(
            "id",
            7L,
            "count",
            2,
            "total",
            new BigDecimal("20"),
            "weight",
            0.1,
            "at",
            Timestamp.valueOf("2026-03-01 03:00:00.123456"),
            "uuid",
            new UUID(1, 2),
            "note",
            Map.of("bytes", "not Base64"));
    RecordedResponse answer =
        new RecordedResponse(Map.of("CamelSqlGeneratedKeyRows", List.of(row)), false, List.of(row));

    assertThat(RecordedResponse.load(answer.store(new Secrets()))).isEqualTo(answer);
  }

  @Test
  void anObjectThatWouldComeBackAsSomethingElseIsNotKept() {
    String stored = new RecordedResponse(Map.of(), false, new Object()).store(new Secrets());

    assertThat(RecordedResponse.load(stored).body() == MissingReply.NOT_KEPT).isTrue();
  }
}
