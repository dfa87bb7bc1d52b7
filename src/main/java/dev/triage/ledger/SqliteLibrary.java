package dev.triage.ledger;

import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;
import org.sqlite.SQLiteJDBCLoader;

/**
 * Loads SQLite's native library, and deletes its temporary copy at once. The driver deletes that
 * only at a clean exit, so each kill would leave a megabyte behind.
 */
final class SqliteLibrary {
  private static final Logger LOG = LoggerFactory.getLogger(SqliteLibrary.class);
  private static final String FOLDER = "org.sqlite.tmpdir";

  private static boolean tried;

  private SqliteLibrary() {}

  static synchronized void load() {
    if (tried) {
      return;
    }
    tried = true;
    String parent = System.getProperty(FOLDER, System.getProperty("java.io.tmpdir"));
    try {
      Path own = Files.createTempDirectory(Path.of(parent), "triage-sqlite");
      System.setProperty(FOLDER, own.toString());
      try {
        SQLiteJDBCLoader.initialize();
      } finally {
        System.setProperty(FOLDER, parent);
        FileSystemUtils.deleteRecursively(own.toFile());
      }
    } catch (Exception e) {
      LOG.debug("The driver tries again when it connects, and reports a failure then.", e);
    }
  }
}
