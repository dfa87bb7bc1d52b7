package dev.triage.deadletter;

import dev.triage.config.Secrets;
import dev.triage.ledger.LetterSearch.Stored;
import dev.triage.ledger.Letters.Row;
import dev.triage.messaging.InboundMessage;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the index keeps of a letter: its envelope, and the start of the original. */
public record IndexEntry(Envelope envelope, OriginalMessage original) {
  static final int PREVIEW_BYTES = 4096;

  public static IndexEntry of(Envelope envelope, InboundMessage message, Secrets secrets) {
    return new IndexEntry(
        envelope.masked(OriginalMessage.maskFor(message, secrets)),
        OriginalMessage.of(message, PREVIEW_BYTES, secrets));
  }

  public static IndexEntry in(Stored stored) {
    return Text.parse(stored.details(), IndexEntry.class);
  }

  /** Of a fixed length, because a key may be longer than PostgreSQL can index. */
  public static @Nullable String keyHash(String source, @Nullable String key) {
    return key == null ? null : Text.name(20, source, key);
  }

  public Row row(String queue, String messageId, String standing) {
    Envelope e = envelope;
    String words =
        String.join(
            "\n",
            e.id(),
            e.correlationId(),
            Objects.toString(e.key(), ""),
            e.error(),
            Text.cut(e.reply(), 1024),
            original.body().binary() ? "" : original.body().text());
    return new Row(
        e.id(),
        e.replays(),
        queue,
        e.source(),
        messageId,
        e.position(),
        keyHash(e.source(), e.key()),
        standing,
        e.outcomeUnknown(),
        Text.cut(e.feed(), 500),
        Text.cut(e.partner(), 500),
        e.bucket(),
        Text.cut(e.reason(), 100),
        e.status(),
        Causes.idOf(e),
        e.deadAtMillis(),
        Text.json(this),
        words.toLowerCase(Locale.ROOT));
  }
}
