package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RecentKeysTest {
  private final RecentKeys recent = new RecentKeys(1_000);

  @Test
  void nothingIsKnownOfAMessageThatAnotherConsumerMayHaveSeen() {
    recent.firstReceived("1", 999);
    assertThat(recent.isLatest("a", "1")).isFalse();

    recent.firstReceived("2", 1_000);
    assertThat(recent.isLatest("a", "1")).isFalse();
    assertThat(recent.isLatest("a", "2")).isTrue();
  }

  @Test
  void onlyALaterDeliveryOfTheSameKeyCountsUntilTheKeysChange() {
    recent.firstReceived("1", 1_000);
    recent.delivered("a", "3");
    recent.delivered("a", "1");
    recent.delivered(null, "5");
    assertThat(recent.isLatest("a", "2")).isFalse();
    assertThat(recent.isLatest("a", "4")).isTrue();
    assertThat(recent.isLatest("b", "2")).isTrue();

    recent.forgetKeys();
    assertThat(recent.isLatest("b", "4")).isFalse();
    assertThat(recent.isLatest("b", "6")).isTrue();
  }

  @Test
  void aKeyThatNoLongerFitsMayHaveBeenAnyKey() {
    recent.firstReceived("1", 1_000);
    recent.delivered("a", "3");
    for (int i = 0; i < RecentKeys.KEPT; i++) {
      recent.delivered("other " + i, "5");
    }

    assertThat(recent.isLatest("a", "2")).isFalse();
    assertThat(recent.isLatest("b", "2")).isFalse();
    assertThat(recent.isLatest("b", "4")).isTrue();
  }
}
