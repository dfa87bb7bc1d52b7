package dev.triage.partner;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.triage.policy.Reply;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.hc.core5.io.Closer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StreamUtils;

/**
 * A reply's body. A large one is kept in a temporary file, so that the heap that replies take does
 * not grow with the number of calls in flight. The file has no name, and goes with the process.
 */
public final class ReplyBody implements AutoCloseable {
  /** How much of the body can be had. */
  public enum Extent {
    WHOLE,
    /** Only its start, since nobody wanted the rest. */
    START,
    /** Only its start, since it is over the partner's limit. */
    TOO_LONG
  }

  static final ReplyBody EMPTY = new ReplyBody(Extent.WHOLE, new byte[0], null, 0);

  private static final int IN_MEMORY = 512 * 1024;

  private final Extent extent;
  private final byte[] start;
  private final @Nullable FileChannel rest;
  private final int size;

  private ReplyBody(Extent extent, byte[] start, @Nullable FileChannel rest, int size) {
    this.extent = extent;
    this.start = start;
    this.rest = rest;
    this.size = size;
  }

  /** Reads as much as rules and operators get to see. */
  static ReplyBody startOf(InputStream in, long stated) throws IOException {
    byte[] start = readUpTo(Reply.BODY_LIMIT, in, stated);
    return new ReplyBody(in.read() < 0 ? Extent.WHOLE : Extent.TOO_LONG, start, null, start.length);
  }

  /** Reads up to the limit. Even if it is not kept, a partner must not see its reply cut short. */
  static ReplyBody of(InputStream in, long stated, boolean keep, int limit) throws IOException {
    byte[] start = readUpTo(keep ? IN_MEMORY : Reply.BODY_LIMIT, in, stated);
    int next = in.read();
    if (next < 0) {
      return new ReplyBody(Extent.WHOLE, start, null, start.length);
    }
    FileChannel file =
        keep
            ? FileChannel.open(Files.createTempFile("reply", null), READ, WRITE, DELETE_ON_CLOSE)
            : null;
    try {
      OutputStream out =
          file == null ? OutputStream.nullOutputStream() : Channels.newOutputStream(file);
      out.write(next);
      long copied = StreamUtils.copyRange(in, out, 0, limit - start.length - 2L);
      boolean tooLong = in.read() >= 0;
      if (file != null && !tooLong) {
        return new ReplyBody(Extent.WHOLE, start, file, start.length + 1 + (int) copied);
      }
      Closer.closeQuietly(file);
      return new ReplyBody(tooLong ? Extent.TOO_LONG : Extent.START, start, null, start.length);
    } catch (IOException | RuntimeException e) {
      Closer.closeQuietly(file);
      throw e;
    }
  }

  private static byte[] readUpTo(int limit, InputStream in, long stated) throws IOException {
    return in.readNBytes(stated < 0 ? limit : (int) Math.min(stated, limit));
  }

  public Extent extent() {
    return extent;
  }

  public int size() {
    return size;
  }

  public boolean isInFile() {
    return rest != null;
  }

  byte[] start() {
    return start;
  }

  /** All that there is of it. */
  public synchronized byte[] bytes() {
    if (rest == null) {
      return start;
    }
    byte[] all = Arrays.copyOf(start, size);
    try {
      Channels.newInputStream(rest.position(0)).readNBytes(all, start.length, size - start.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return all;
  }

  @Override
  public void close() {
    Closer.closeQuietly(rest);
  }
}
