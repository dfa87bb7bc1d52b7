package dev.triage.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.messaging.Body;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlockTest {
  /** {@link #EVENTS}, as the first version of the format stored them. */
  private static final String STORED =
      "AXgBY2BgYMo2ZmDLL0pJLSpmYDUxUji8koE5WdeQASgDxEDA/AJCMzDwMHAWZ+QX6Ccm56YysAT4B4cwfmfg"
          + "LClKzCvOTM0rYWBJKi2uBCpmqrBkYMlNzMwBslk8XaxAhkEB80tGKAtm+ismBs7UiozE0uKS1BQGDr98hdz8"
          + "olQ9BpaS1IoSiFplDQYGzmqlzBQlKwUTI4TDXjMD5dmdKhUS8/L0GBgAtMAl0w==";

  private static final Event.Subject KEYED = new Event.Subject("k3", "orders", "42 é", "c-1", 2);
  private static final Event.Subject PLAIN = new Event.Subject("x9", "mail", null, "ID:1", 0);
  private static final Body BODY = new Body("text", 9_000, false, "{\"id\": 42", false);
  private static final List<Event> EVENTS =
      List.of(
          new Event.Attempted(KEYED, 1_000, 12, "shop/acme", "POST", 503, "transient", "busy"),
          new Event.Settled(PLAIN, 1_001, Outcome.DELIVERED, "", "", null),
          new Event.Settled(KEYED, 1_002, Outcome.DEAD_LETTERED, "exhausted", "No more.", BODY),
          new Event.Settled(KEYED, 1_003, Outcome.DISCARDED, "", "By ann.", null));

  @Test
  void aStoredBlockAndItsIndexKeepTheirMeaning() {
    assertThat(Block.read(Base64.getDecoder().decode(STORED))).isEqualTo(EVENTS);
    assertThat(Block.read(Block.of(0, EVENTS).events())).isEqualTo(EVENTS);
    assertThat(BlockIndex.hashOf("order-42")).isEqualTo(409428557);
    assertThat(BlockIndex.bucketOf(409428557)).isEqualTo(97);
  }

  @Test
  void aDamagedBlockIsAnErrorInWords() {
    byte[] stored = Block.of(0, EVENTS).events();
    stored[stored.length / 2] ^= 1;

    assertThatThrownBy(() -> Block.read(stored)).hasMessageContaining("damaged block");
  }
}
