package dev.triage.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdFilterTest {
  @Test
  void itHasEveryIdThatItWasGivenAndNoneOfTheirNeighbours() {
    IdFilter filter = IdFilter.of(ids(0)::forEach);

    assertThat(ids(0).allMatch(filter::mayContain)).isTrue();
    assertThat(ids(1).anyMatch(filter::mayContain)).isFalse();
    assertThat(IdFilter.EMPTY.mayContain("")).isFalse();
  }

  private static Stream<String> ids(int first) {
    return IntStream.range(0, 100_000)
        .mapToObj(i -> "ID:host-40123-1700000000000-1:1:1:1:" + (first + 2 * i));
  }
}
