package dev.triage.messaging.artemis;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.triage.messaging.InboundMessage;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.jspecify.annotations.Nullable;

/** A body's bytes, as Core has them. Artemis sets no limit, so a very large one is in a file. */
final class Content {
  private final List<byte[]> chunks = new ArrayList<>(1);
  private @Nullable FileChannel file;
  private long size;

  private Content() {}

  static Content of(byte[] bytes) {
    Content content = new Content();
    content.chunks.add(bytes);
    content.size = bytes.length;
    return content;
  }

  /** Waits for the rest of a large message, and runs {@code onProgress} as it comes. */
  static Content of(ClientMessage message, Runnable onProgress) throws ActiveMQException {
    Content content = new Content();
    message.saveToOutputStream(
        new OutputStream() {
          @Override
          public void write(int one) throws IOException {
            write(new byte[] {(byte) one});
          }

          @Override
          public void write(byte[] bytes, int offset, int length) throws IOException {
            content.append(Arrays.copyOfRange(bytes, offset, offset + length));
            onProgress.run();
          }
        });
    return content;
  }

  private void append(byte[] chunk) throws IOException {
    chunks.add(chunk);
    size += chunk.length;
    if (size > InboundMessage.SIZE_LIMIT) {
      // The channel is closed when it is collected, and the file goes with it.
      if (file == null) {
        file = FileChannel.open(Files.createTempFile("triage", null), READ, WRITE, DELETE_ON_CLOSE);
      }
      for (byte[] each : chunks) {
        Channels.newOutputStream(file).write(each);
      }
      chunks.clear();
    }
  }

  long size() {
    return size;
  }

  InputStream open() {
    FileChannel from = file;
    if (from == null) {
      return new SequenceInputStream(
          Collections.enumeration(chunks.stream().map(ByteArrayInputStream::new).toList()));
    }
    return Channels.newInputStream(
        new ReadableByteChannel() {
          private long position;

          @Override
          public int read(ByteBuffer into) throws IOException {
            int read = from.read(into, position);
            position += Math.max(0, read);
            return read;
          }

          @Override
          public boolean isOpen() {
            return true;
          }

          @Override
          public void close() {}
        });
  }

  byte[] end(int length) throws IOException {
    InputStream in = open();
    in.skipNBytes(size - length);
    return in.readNBytes(length);
  }

  /** Only before it is shared. */
  void dropEnd(int length) throws IOException {
    size -= length;
    if (file != null) {
      file.truncate(size);
    } else {
      byte[] rest = start(size);
      chunks.clear();
      chunks.add(rest);
    }
  }

  /** A new array of the first bytes. */
  byte[] start(long most) {
    byte[] bytes = new byte[Math.toIntExact(Math.min(size, most))];
    try {
      new DataInputStream(open()).readFully(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes;
  }
}
