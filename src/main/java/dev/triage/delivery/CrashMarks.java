package dev.triage.delivery;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts how often the process has ended while a thread was working on a message. The message's id
 * stands in a slot of a memory-mapped file during that work, which costs no system call and
 * outlasts the process. An id that is still there at the next start counts as one crash.
 */
public final class CrashMarks {
  private static final Logger LOG = LoggerFactory.getLogger(CrashMarks.class);
  private static final int SLOTS = 4096;

  /** A slot is one of these, and then an id. */
  private static final byte FREE = 0;

  private static final byte WORKING = 1;
  private static final byte CRASHED = 2;
  private static final int ID_LENGTH = 12;
  private static final int SLOT_LENGTH = 1 + ID_LENGTH;
  public static final int SIZE = SLOTS * SLOT_LENGTH;

  /** The mark of the message that the thread is working on. */
  private static final ThreadLocal<@Nullable Mark> CURRENT = new ThreadLocal<>();

  private record Mark(ByteBuffer file, int offset) {
    void set(byte state) {
      file.put(offset, state);
    }
  }

  /** Work that has begun, or a wait within it. */
  public interface Scope extends AutoCloseable {
    @Override
    void close();
  }

  private final Deque<Mark> free = new ArrayDeque<>();
  private final Map<String, List<Mark>> crashes = new ConcurrentHashMap<>();

  /** Takes {@link #SIZE} bytes that outlast the process. */
  public CrashMarks(ByteBuffer file) {
    Set<String> justCrashed = new HashSet<>();
    byte[] bytes = new byte[ID_LENGTH];
    for (int offset = 0; offset < file.capacity(); offset += SLOT_LENGTH) {
      Mark mark = new Mark(file, offset);
      byte state = file.get(offset);
      file.get(offset + 1, bytes);
      String id = new String(bytes, US_ASCII);
      if (state == CRASHED || (state == WORKING && justCrashed.add(id))) {
        keep(mark, id);
      } else {
        release(mark);
      }
    }
    if (!justCrashed.isEmpty()) {
      LOG.warn(
          "The last process ended abruptly while it worked on these messages: {}. A message is"
              + " dead-lettered if that happens to it three times.",
          String.join(", ", justCrashed));
    }
    if (free.size() < SLOTS / 2) {
      // Other instances have settled these messages, or an operator has removed them.
      List.copyOf(crashes.keySet()).forEach(this::forget);
    }
  }

  public static CrashMarks open(Path path) throws IOException {
    if (!Files.exists(path) || Files.size(path) != SIZE) {
      // Written out, since a write to a hole in a mapped file is fatal on a full disk.
      Files.write(path, new byte[SIZE]);
    }
    try (FileChannel channel = FileChannel.open(path, READ, WRITE)) {
      return new CrashMarks(channel.map(FileChannel.MapMode.READ_WRITE, 0, SIZE));
    }
  }

  /** This thread works on the message until the scope is closed. */
  Scope working(String id) {
    Mark mark = CURRENT.get() == null ? take(id) : null;
    if (mark == null) {
      return () -> {};
    }
    CURRENT.set(mark);
    return () -> {
      CURRENT.set(null);
      release(mark);
    };
  }

  /** This thread waits for another system, so an end of the process is not its message's doing. */
  public static Scope waiting() {
    Mark mark = CURRENT.get();
    if (mark == null) {
      return () -> {};
    }
    mark.set(FREE);
    return () -> mark.set(WORKING);
  }

  /** Counts an OutOfMemoryError that the process has survived. */
  void countCrash(String id) {
    Mark mark = take(id);
    if (mark != null) {
      keep(mark, id);
    }
  }

  int crashesOf(String id) {
    return crashes.isEmpty() ? 0 : crashes.getOrDefault(id, List.of()).size();
  }

  /** The message has left its queue. A replay starts with no crashes. */
  void forget(String id) {
    List<Mark> marks = crashes.isEmpty() ? null : crashes.remove(id);
    if (marks != null) {
      marks.forEach(this::release);
    }
  }

  private void keep(Mark mark, String id) {
    mark.set(CRASHED);
    crashes.computeIfAbsent(id, key -> new CopyOnWriteArrayList<>()).add(mark);
  }

  private synchronized @Nullable Mark take(String id) {
    Mark mark = free.poll();
    if (mark != null) {
      mark.file().put(mark.offset() + 1, id.getBytes(US_ASCII));
      mark.set(WORKING);
    }
    return mark;
  }

  private synchronized void release(Mark mark) {
    mark.set(FREE);
    free.push(mark);
  }
}
