package dev.triage.deadletter;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.triage.config.Secrets;
import dev.triage.ledger.DeadLetterIndex.Row;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeadLetterIndex.Stored;
import dev.triage.ledger.DeadLetterIndex.Terms;
import dev.triage.messaging.Body;
import dev.triage.messaging.InboundMessage;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What the index keeps of a dead letter: its envelope, and the start of the original.
 *
 * @param searched more of a long body. It goes into the words of a row, and is not stored here.
 */
public record IndexEntry(
    Envelope envelope, OriginalMessage original, @JsonIgnore @Nullable Body searched) {
  static final int PREVIEW_BYTES = 4096;
  static final int SEARCHED_BYTES = 256 << 10;

  public static IndexEntry of(Envelope envelope, InboundMessage message, Secrets secrets) {
    UnaryOperator<String> mask = OriginalMessage.maskFor(message, secrets);
    OriginalMessage original = OriginalMessage.of(message, PREVIEW_BYTES, secrets);
    boolean hasMore = !original.body().whole() && !original.body().binary();
    return new IndexEntry(
        envelope.masked(mask),
        original,
        hasMore ? message.preview(SEARCHED_BYTES).masked(mask) : null);
  }

  public static IndexEntry in(Stored stored) {
    return StoredJson.read(stored.details(), IndexEntry.class);
  }

  /** Of a fixed length, because a key may be longer than PostgreSQL can index. */
  public static @Nullable String keyHash(String source, @Nullable String key) {
    return key == null ? null : Text.name(20, source, key);
  }

  public Row row(String queue, String messageId, Standing standing, Clock clock) {
    Envelope e = envelope;
    return new Row(
        e.id(),
        e.replays(),
        queue,
        e.source(),
        messageId,
        e.first().position(),
        keyHash(e.source(), e.key()),
        standing,
        e.outcomeUnknown(),
        Text.cut(e.feed(), 500),
        Text.cut(e.call().partner(), 500),
        e.bucket(),
        Text.cut(e.reason(), 100),
        e.call().status(),
        Causes.idOf(e),
        e.deadAtMillis(clock),
        StoredJson.write(this),
        terms(),
        e.holds());
  }

  private Terms terms() {
    // A body can turn out to be binary only after its start.
    Body body = searched == null || searched.binary() ? original.body() : searched;
    String key = Objects.toString(envelope.key(), "");
    String correlationId = envelope.first().correlationId();
    String words =
        String.join(
            "\n",
            envelope.id(),
            correlationId.replace('\n', ' '),
            key.replace('\n', ' '),
            envelope.call().error(),
            envelope.call().reply(),
            body.binary() ? "" : body.text());
    return new Terms(
        key,
        Text.cut(correlationId, 1000),
        Objects.toString(envelope.call().tenant(), ""),
        words.toLowerCase(Locale.ROOT),
        body.binary() || !body.whole());
  }
}
