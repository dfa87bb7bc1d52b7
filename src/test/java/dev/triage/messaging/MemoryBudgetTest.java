package dev.triage.messaging;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  @Test
  void aFeedKeepsItsReserveWhenOthersHaveSpentTheInstancesLimit() {
    MemoryBudget budget = new MemoryBudget();
    budget.shareAmong(8);
    long reserve = MemoryBudget.INSTANCE_BYTES / 32;
    assertThat(budget.isSpentFor(reserve)).isFalse();

    budget.add(MemoryBudget.INSTANCE_BYTES);

    assertThat(budget.isSpentFor(reserve - 1)).isFalse();
    assertThat(budget.isSpentFor(reserve)).isTrue();
  }
}
