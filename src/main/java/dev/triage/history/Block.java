package dev.triage.history;

import dev.triage.ledger.LedgerException;
import dev.triage.messaging.Body;
import dev.triage.util.Text;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Events as they are stored: a version, and then the events, deflated. Each names its subject by a
 * number, and the first to name one has its fields.
 *
 * @param number its place in its segment
 * @param index its entries for the {@link BlockIndex}
 */
@SuppressWarnings("ArrayRecordComponent") // They are only read.
record Block(int number, long firstAt, long lastAt, int count, byte[] events, byte[] index) {
  private static final int VERSION = 1;

  /** The tag of an attempt. Those of the outcomes follow it. */
  private static final int ATTEMPT = 0;

  private static final List<Outcome> OUTCOMES =
      List.of(Outcome.DELIVERED, Outcome.DEAD_LETTERED, Outcome.DISCARDED);

  /** In characters, so that {@link DataOutputStream#writeUTF} can take it. */
  private static final int LONGEST_TEXT = 20_000;

  static Block of(int number, List<Event> events) {
    ByteArrayOutputStream plain = new ByteArrayOutputStream(events.size() * 64);
    var subjects = new IdentityHashMap<Event.Subject, Integer>(events.size());
    long firstAt = Long.MAX_VALUE;
    long lastAt = Long.MIN_VALUE;
    try (DataOutputStream out = new DataOutputStream(plain)) {
      for (Event event : events) {
        firstAt = Math.min(firstAt, event.at());
        lastAt = Math.max(lastAt, event.at());
        Integer known = subjects.putIfAbsent(event.subject(), subjects.size());
        // Counted back from the newest, so that it repeats and deflates well. 0 is a new one.
        out.writeShort(known == null ? 0 : subjects.size() - known);
        if (known == null) {
          write(out, event.subject());
        }
        write(out, event);
      }
      byte[] index = BlockIndex.entriesOf(number, subjects.keySet());
      return new Block(number, firstAt, lastAt, events.size(), deflated(plain), index);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] deflated(ByteArrayOutputStream plain) throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream(plain.size() / 3);
    stored.write(VERSION);
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try (OutputStream out = new DeflaterOutputStream(stored, deflater, 8192)) {
      plain.writeTo(out);
    } finally {
      deflater.end();
    }
    return stored.toByteArray();
  }

  private static void write(DataOutputStream out, Event.Subject subject) throws IOException {
    String key = Objects.requireNonNullElse(subject.key(), "");
    write(out, subject.id(), subject.feed(), key, subject.correlationId());
    out.writeInt(subject.replay());
  }

  private static void write(DataOutputStream out, Event event) throws IOException {
    out.writeLong(event.at());
    if (event instanceof Event.Attempted attempt) {
      out.writeByte(ATTEMPT);
      out.writeLong(attempt.millis());
      write(out, attempt.gate(), attempt.method());
      out.writeShort(attempt.status());
      write(out, attempt.bucket(), attempt.error());
    } else if (event instanceof Event.Settled settled) {
      out.writeByte(OUTCOMES.indexOf(settled.outcome()) + 1);
      Body body = settled.body();
      write(out, settled.reason(), settled.why(), body == null ? "" : body.type());
      if (body != null) {
        out.writeLong(body.size());
        out.writeBoolean(body.binary());
        write(out, body.text());
        out.writeBoolean(body.whole() && body.text().length() <= LONGEST_TEXT);
      }
    }
  }

  private static void write(DataOutputStream out, String... texts) throws IOException {
    for (String text : texts) {
      out.writeUTF(Text.shorten(text, LONGEST_TEXT));
    }
  }

  /** In the order in which they were written. */
  static List<Event> read(byte[] stored) {
    if (stored[0] != VERSION) {
      throw new LedgerException("The history has a block that a later version of Triage wrote.");
    }
    List<Event.Subject> subjects = new ArrayList<>();
    List<Event> events = new ArrayList<>();
    try (InputStream deflated =
        new InflaterInputStream(new ByteArrayInputStream(stored, 1, stored.length))) {
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(deflated.readAllBytes()));
      while (in.available() > 0) {
        int back = in.readUnsignedShort();
        if (back == 0) {
          subjects.add(readSubject(in));
        }
        events.add(readEvent(in, subjects.get(subjects.size() - Math.max(back, 1))));
      }
      return events;
    } catch (IOException e) {
      throw new LedgerException("The history has a damaged block: " + e.getMessage());
    }
  }

  private static Event.Subject readSubject(DataInputStream in) throws IOException {
    String id = in.readUTF();
    String feed = in.readUTF();
    String key = in.readUTF();
    return new Event.Subject(id, feed, key.isEmpty() ? null : key, in.readUTF(), in.readInt());
  }

  private static Event readEvent(DataInputStream in, Event.Subject subject) throws IOException {
    long at = in.readLong();
    int tag = in.readByte();
    if (tag == ATTEMPT) {
      return new Event.Attempted(
          subject,
          at,
          in.readLong(),
          in.readUTF(),
          in.readUTF(),
          in.readUnsignedShort(),
          in.readUTF(),
          in.readUTF());
    }
    return new Event.Settled(
        subject, at, OUTCOMES.get(tag - 1), in.readUTF(), in.readUTF(), readBody(in));
  }

  private static @Nullable Body readBody(DataInputStream in) throws IOException {
    String type = in.readUTF();
    return type.isEmpty()
        ? null
        : new Body(type, in.readLong(), in.readBoolean(), in.readUTF(), in.readBoolean());
  }
}
