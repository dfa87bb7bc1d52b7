package dev.triage.camel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.camel.uri.ValueText;
import java.time.LocalDateTime;
import java.time.MonthDay;
import java.util.List;
import org.apache.activemq.command.ActiveMQQueue;
import org.fusesource.hawtbuf.UTF8Buffer;
import org.junit.jupiter.api.Test;

class ValueTextTest {
  @Test
  void aValueWithinJsonIsSpelledAsItIsByItself() {
    List<Object> values =
        List.of(
            1e-7,
            LocalDateTime.of(2026, 1, 2, 3, 4),
            MonthDay.of(1, 2),
            new UTF8Buffer("text"),
            new ActiveMQQueue("answers"));

    assertThat(ValueText.json(values))
        .isEqualTo("[0.0000001,\"2026-01-02T03:04:00\",\"--01-02\",\"text\",\"queue://answers\"]");
  }
}
