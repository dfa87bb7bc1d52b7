package dev.triage.delivery.waiting;

import static dev.triage.delivery.waiting.WaitState.UNNUMBERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.triage.delivery.waiting.WaitIndex.Position;
import dev.triage.util.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class WaitIndexTest {
  private static final long START = 1_800_000_000_000_000L;
  private static final WaitCause DOWN = WaitCause.gate("crm/acme");

  /** What {@link #splitKey} makes, in the stored format. Later versions must read it. */
  private static final String STORED =
      "AYWA4sTyopkDAgEAEGtleTogSk1TWEdyb3VwSUSFgOLE8qKZA4OA4sTyopkDgAiCgOLE8qKZA4CA4sTy"
          + "opkDgAgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAABEdBVEUACGNybS9h"
          + "Y21lAIWA4sTyopkDAgADS0VZAAFrAYKA4sTyopkDAoJUwympKFD2AgEAAwECAAABAQI=";

  private final WaitIndex index = new WaitIndex(100);

  private WaitLabel append(String key, long number, WaitCause cause) {
    Position at = index.append(WaitIndex.hashOf(key), number, cause, 1024, START);
    return new WaitLabel(at.offset(), key, at.number(), at.span().cause, null);
  }

  private void read(int queue, WaitLabel copy) {
    index.taken(queue, copy);
    index.queues[queue].read = copy.offset();
  }

  private static boolean waits(WaitIndex index, String key, long number) {
    return WaitIndex.lastBefore(index.segmentsOf(key), number) >= 0;
  }

  /**
   * Of five copies, the first is in memory, the next two have been moved again, and two are unread.
   */
  private List<WaitLabel> splitKey() {
    List<WaitLabel> copies = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      copies.add(append("k", UNNUMBERED, DOWN));
    }
    copies.subList(0, 3).forEach(copy -> read(0, copy));
    copies.set(1, append("k", copies.get(1).number(), WaitCause.key("k")));
    copies.set(2, append("k", copies.get(2).number(), WaitCause.key("k")));
    return copies;
  }

  @Test
  void aMessageWaitsOnlyForUnreadCopiesWithLowerNumbers() {
    List<WaitLabel> copies = splitKey();
    assertThat(waits(index, "k", copies.get(0).number())).isFalse();
    assertThat(waits(index, "another", UNNUMBERED)).isFalse();

    read(0, copies.get(3));
    assertThat(waits(index, "k", copies.get(3).number())).isTrue();
    read(1, copies.get(1));
    read(1, copies.get(2));
    assertThat(waits(index, "k", copies.get(3).number())).isFalse();
    assertThat(waits(index, "k", UNNUMBERED)).isTrue();

    read(0, copies.get(4));
    assertThat(waits(index, "k", UNNUMBERED)).isFalse();
    assertThat(index.spans()).isEmpty();
    assertThat(index.size()).isZero();
  }

  @Test
  void aLaterCopyTakesTheCauseOfTheOneBeforeIt() {
    append("k", UNNUMBERED, DOWN);
    assertThat(append("k", UNNUMBERED, WaitCause.key("k")).cause()).isEqualTo(DOWN);
  }

  @Test
  void aSmallCauseLeavesAQueueThatALargeOneFills() {
    for (int tenant = 0; tenant <= 16; tenant++) {
      append("k" + tenant, UNNUMBERED, WaitCause.gate("crm/" + tenant));
    }
    for (int i = 0; i < 200; i++) {
      append("k0", UNNUMBERED, WaitCause.gate("crm/0"));
    }
    append("k16", UNNUMBERED, WaitCause.gate("crm/16"));

    assertThat(index.segmentsOf("k0")).extracting(it -> it.span().queue).containsExactly(0);
    assertThat(index.segmentsOf("k16")).extracting(it -> it.span().queue).containsExactly(0, 1);
  }

  @Test
  void aRetryIsReadBackNeverEarlyAndAtMostASixteenthLate() {
    long now = 1_800_000_000_123L;
    for (long wait = 1; wait < 100_000_000; wait = wait * 3 + 1) {
      assertThat(WaitCause.time(now + wait, now).millis())
          .isBetween(now + wait, now + wait + wait / 16);
    }
  }

  @Test
  void theStoredIndexIsWrittenAndReadAsItWas() throws IOException {
    splitKey();
    index.keyScheme = "key: JMSXGroupID";
    byte[] written = IndexFormat.write(index, index.spans(), index.segments.keys().toArray());
    assertThat(Base64.getEncoder().encodeToString(written)).isEqualTo(STORED);

    WaitIndex loaded = new WaitIndex(100);
    IndexFormat.read(Base64.getDecoder().decode(STORED), loaded);
    assertThat(loaded.keyScheme).isEqualTo("key: JMSXGroupID");
    assertThat(loaded.nextNumber).isEqualTo(START + 5);
    assertThat(loaded.unread()).isEqualTo(4);
    assertThat(loaded.segmentsOf("k"))
        .extracting(it -> List.of(it.span().cause, it.from() - START, it.to() - START))
        .containsExactly(List.of(WaitCause.key("k"), 1L, 2L), List.of(DOWN, 3L, 4L));
  }

  @Test
  void aRecordOfALaterVersionIsRefused() {
    assertThatIOException()
        .isThrownBy(() -> IndexFormat.read(new byte[] {2}, index))
        .withMessageContaining("later version");
  }

  @Test
  void theStoredLabelIsWrittenAndReadAsItWas() {
    String stored =
        "{\"offset\":7,\"key\":\"k\",\"number\":3,\"cause\":{\"kind\":\"GATE\",\"name\":\"crm/acme\"},"
            + "\"past\":{\"ledger\":\"a1\",\"begun\":true}}";
    WaitLabel label = new WaitLabel(7, "k", 3, DOWN, new WaitLabel.Past("a1", true));
    assertThat(Json.write(label)).isEqualTo(stored);
    assertThat(Json.read(stored, WaitLabel.class)).isEqualTo(label);
  }
}
