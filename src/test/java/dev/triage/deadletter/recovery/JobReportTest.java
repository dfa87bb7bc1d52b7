package dev.triage.deadletter.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JobReportTest {
  @Test
  void anInterruptedReplayIsToBeRunAgainOnlyIfSomeWereNotSent() {
    JobCounts counts = new JobCounts();
    counts.selected = 3;
    counts.replayed = 2;
    counts.waiting = 2;
    assertThat(JobReport.ofInterrupted("replay", counts)).endsWith("Run it again for the rest.");

    counts.replayed = 3;
    assertThat(JobReport.ofInterrupted("replay", counts))
        .endsWith("Their feed goes on with the others.")
        .doesNotContain("again");
  }
}
