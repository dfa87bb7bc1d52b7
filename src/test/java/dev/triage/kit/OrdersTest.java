package dev.triage.kit;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrdersTest extends TriageTestSupport {
  @Test
  void anOrderIsRetriedAndThenRejected() {
    partner("warehouse").replies(status(503), timeout(), status(400).body("Unknown SKU"));
    send("orders", "{\"order\": {\"id\": 42, \"lines\": []}}");
    advance(Duration.ofMinutes(1));
    assertEquals(3, partner("warehouse").requests().size());
    assertEquals(List.of(Duration.ofMillis(500), Duration.ofSeconds(1)), waits());
    assertEquals("Unknown SKU", deadLetter().reply());
  }
}
