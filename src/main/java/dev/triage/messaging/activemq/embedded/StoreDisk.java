package dev.triage.messaging.activemq.embedded;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.triage.messaging.BrokerException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The disk under the embedded broker. Part of it is kept from senders, because a backlog cannot be
 * delivered without writing: to the broker's journal, and to a ledger on the same disk.
 */
final class StoreDisk {
  private static final long MB = 1024 * 1024;
  private static final long LARGEST_RESERVE = 128 * MB;

  final Path folder;
  private final LongSupplier freeBytes;
  private final long reserve;

  StoreDisk(Path folder, LongSupplier freeBytes, long totalBytes) {
    this.folder = folder.toAbsolutePath();
    this.freeBytes = freeBytes;
    this.reserve = Math.min(LARGEST_RESERVE, totalBytes / 4);
  }

  static StoreDisk under(Path folder) throws IOException {
    File made = Files.createDirectories(folder).toFile();
    return new StoreDisk(folder, made::getUsableSpace, made.getTotalSpace());
  }

  boolean isNearlyFull() {
    return freeBytes.getAsLong() < reserve;
  }

  String describeNearlyFull() {
    return "The disk of %s has less than %d MB free, so the embedded broker takes no new messages"
        .formatted(folder, reserve / MB);
  }

  /** Why a file cannot be written now, or null. Free space tells nothing of quotas or faults. */
  @Nullable String writeFailure() {
    try {
      Files.write(
          folder.resolve("write-test"), new byte[(int) MB], CREATE, WRITE, SYNC, DELETE_ON_CLOSE);
      return null;
    } catch (IOException e) {
      return BrokerException.describe(e);
    }
  }
}
