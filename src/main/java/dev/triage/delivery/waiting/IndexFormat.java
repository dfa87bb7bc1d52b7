package dev.triage.delivery.waiting;

import dev.triage.delivery.waiting.WaitIndex.Segment;
import dev.triage.delivery.waiting.WaitIndex.Span;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The stored form of one record of a {@link WaitIndex}: the queues' offsets, some spans, and all
 * the segments of some keys. A later record replaces what an earlier one says of the same thing.
 *
 * <p>The broker keeps the index in its memory, so a key's numbers are written as differences, in as
 * few bytes as they need. A key takes about 18 bytes.
 */
final class IndexFormat {
  private static final int VERSION = 1;

  private IndexFormat() {}

  static byte[] write(WaitIndex index, Collection<Span> changed, long[] keys) {
    Map<Span, Integer> spans = new LinkedHashMap<>();
    changed.forEach(span -> spans.putIfAbsent(span, spans.size()));
    List<List<Segment>> segments = new ArrayList<>(keys.length);
    for (long key : keys) {
      List<Segment> ofKey = index.segmentsOf(key);
      ofKey.forEach(segment -> spans.putIfAbsent(segment.span(), spans.size()));
      segments.add(ofKey);
    }

    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(bytes)) {
      write(out, VERSION, index.nextNumber, spans.size(), keys.length);
      out.writeUTF(index.keyScheme);
      for (WaitIndex.Queue queue : index.queues) {
        write(out, queue.last, queue.read, queue.largest);
      }
      for (Span span : spans.keySet()) {
        out.writeUTF(span.cause.kind().name());
        out.writeUTF(span.cause.name());
        write(out, span.queue, span.lastOffset, index.unreadOf(span));
      }
      for (int i = 0; i < keys.length; i++) {
        out.writeLong(keys[i]);
        write(out, segments.get(i).size());
        for (Segment it : segments.get(i)) {
          write(out, spans.getOrDefault(it.span(), 0), it.span().lastOffset - it.lastOffset());
          write(out, index.nextNumber - it.to(), it.to() - it.from(), Math.max(0, it.count()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static void read(byte[] record, WaitIndex index) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(record));
    if (read(in) != VERSION) {
      throw new IOException("a later version of Triage wrote it");
    }
    index.nextNumber = read(in);
    Span[] spans = new Span[(int) read(in)];
    long keys = read(in);
    index.keyScheme = in.readUTF();
    for (WaitIndex.Queue queue : index.queues) {
      long last = read(in);
      long read = read(in);
      // A queue that a later record has as unused was emptied in between.
      queue.read = last == 0 ? queue.last : read;
      queue.last = last == 0 ? queue.last : last;
      queue.largest = read(in);
    }
    for (int i = 0; i < spans.length; i++) {
      WaitCause cause = new WaitCause(WaitCause.Kind.valueOf(in.readUTF()), in.readUTF());
      spans[i] = index.span(cause, (int) read(in));
      spans[i].lastOffset = read(in);
      spans[i].count = read(in);
    }
    for (; keys > 0; keys--) {
      long key = in.readLong();
      List<Segment> segments = new ArrayList<>(1);
      for (long left = read(in); left > 0; left--) {
        Span span = spans[(int) read(in)];
        long lastOffset = span.lastOffset - read(in);
        long to = index.nextNumber - read(in);
        segments.add(new Segment(span, lastOffset, to - read(in), to, (int) read(in), null));
      }
      index.setSegments(key, segments);
    }
  }

  /** Seven bits to a byte, lowest first. The top bit says that more follow. */
  private static void write(DataOutputStream out, long... numbers) throws IOException {
    for (long number : numbers) {
      long rest = number;
      for (; rest >>> 7 != 0; rest >>>= 7) {
        out.writeByte((int) rest | 0x80);
      }
      out.writeByte((int) rest);
    }
  }

  private static long read(DataInputStream in) throws IOException {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.readByte();
      number |= (next & 0x7fL) << shift;
      if (next >= 0) {
        return number;
      }
    }
  }
}
