package dev.triage.demo;

import dev.triage.app.DataFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/**
 * The demo's data folder. Each demo starts afresh, so it takes only one that is empty or its own.
 */
final class DemoFolder {
  private static final String MARK = "made-by-triage-demo";

  /** What an instance keeps there. Anything else is the user's. */
  private static final String STORED = "{broker,ledger.db*,ledger-history.db*}";

  private DemoFolder() {}

  static void reset(Path folder) throws IOException {
    String[] found = folder.toFile().list();
    if (!Files.exists(folder)) {
      // Its parent may become a real run's data folder.
      DataFolder.create(folder.toAbsolutePath().resolveSibling(""));
      DataFolder.create(folder);
    } else if (found == null || (found.length > 0 && !List.of(found).contains(MARK))) {
      throw new IOException(
          folder + " holds other data than a demo's. Give the demo a new folder with --data.");
    }
    Files.writeString(folder.resolve(MARK), "The next demo deletes the messages stored here.\n");
    try (FileChannel unusedLock = DataFolder.take(folder);
        DirectoryStream<Path> stored = Files.newDirectoryStream(folder, STORED)) {

      for (Path entry : stored) {
        FileSystemUtils.deleteRecursively(entry);
      }
    }
  }
}
