package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The index finds a key's dead letters by this hash, which 0.1.0 stored. */
class GoldenKeyHashTest {
  @Test
  void anOrderKeyHasTheHashThatItHad() {
    assertThat(IndexEntry.keyHash("prices", "sku-é")).isEqualTo("vp1ay334kawhkjhct68h");
    assertThat(IndexEntry.keyHash("prices", "(the whole queue)")).isEqualTo("z4x0pze7pbgy532pvzeh");
  }
}
