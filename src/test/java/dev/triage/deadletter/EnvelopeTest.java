package dev.triage.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class EnvelopeTest {
  /** Every field, flat, as release 0.1.0 stores it. */
  private static final String STORED =
      """
      {"id":"aw1vve6wbgpz","feed":"orders","source":"in","partner":"shop",
       "destination":"http://shop.test/s3cret","step":"to1","bucket":"permanent",
       "reason":"outcome-unknown","attempts":2,"status":502,"error":"error s3cret",
       "why":"why s3cret","request":"request s3cret","reply":"reply s3cret",
       "correlationId":"c1","key":"k1","firstAttemptAt":"2026-03-01T00:00:00Z",
       "deadAt":"2026-03-01T00:00:05Z","replays":3,
       "history":[{"replay":3,"at":7,"millis":8,"status":502,"error":"attempt s3cret",
         "bucket":"transient","waitMillis":9}],
       "messageId":"ID:1","position":"01-02","fingerprint":"f1","calls":"to1=0:DONE",
       "outcomeUnknown":true}""";

  private final Envelope envelope = StoredJson.read(STORED, Envelope.class);

  @Test
  void itsJsonIsFlatAndKeepsEveryField() throws Exception {
    assertThat(StoredJson.MAPPER.readTree(StoredJson.write(envelope)))
        .isEqualTo(StoredJson.MAPPER.readTree(STORED));
  }

  @Test
  void itsPropertiesHoldEveryFieldAndAreAllTriagesOwn() {
    assertThat(Envelope.read(new MessageProperties(envelope.properties()))).isEqualTo(envelope);
    assertThat(envelope.properties()).containsEntry("triageStatus", 502);
    assertThat(envelope.properties().keySet()).hasSize(25).allMatch(Origin::isOwnProperty);
    assertThat(MessageProperties.OWN)
        .hasSize(31)
        .contains(
            "triageTenant",
            "triageHolds",
            "triageForced",
            "triageConfirmed",
            "triageConfirmedActed");
  }

  @Test
  void maskingChangesAllTextOfRoutesAndPartnersAndNothingElse() {
    assertThat(envelope.masked(text -> text.replace("s3cret", "***")))
        .isEqualTo(StoredJson.read(STORED.replace("s3cret", "***"), Envelope.class));
  }

  @Test
  void aReplayHasNoReasonAndCountsItself() {
    assertThat(envelope.replayProperties(false, true))
        .doesNotContainKey("triageReason")
        .containsEntry("triageReplays", 4)
        .containsEntry("triageForced", false)
        .containsEntry("triageConfirmed", true);
  }
}
