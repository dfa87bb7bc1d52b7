package dev.triage.deadletter;

import dev.triage.config.Secrets;
import dev.triage.ledger.DeadLetterIndex.Row;
import dev.triage.ledger.DeadLetterIndex.Standing;
import dev.triage.ledger.DeadLetterIndex.Stored;
import dev.triage.messaging.InboundMessage;
import dev.triage.util.Clock;
import dev.triage.util.Text;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the index keeps of a dead letter: its envelope, and the start of the original. */
public record IndexEntry(Envelope envelope, OriginalMessage original) {
  static final int PREVIEW_BYTES = 4096;

  public static IndexEntry of(Envelope envelope, InboundMessage message, Secrets secrets) {
    return new IndexEntry(
        envelope.masked(OriginalMessage.maskFor(message, secrets)),
        OriginalMessage.of(message, PREVIEW_BYTES, secrets));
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
    // A search by name reads only the first three lines.
    String words =
        String.join(
            "\n",
            e.id(),
            e.first().correlationId().replace('\n', ' '),
            Objects.toString(e.key(), "").replace('\n', ' '),
            e.call().error(),
            Text.cut(e.call().reply(), 1024),
            original.body().binary() ? "" : original.body().text());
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
        words.toLowerCase(Locale.ROOT),
        e.holds());
  }
}
