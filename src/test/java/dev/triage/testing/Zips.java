package dev.triage.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** Keeps samples of stored data, and opens them again. */
public final class Zips {
  private Zips() {}

  /** Leaves out locks, logs and the API's address and token. */
  public static void pack(Path folder, Path sample) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(sample));
        Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (!file.getFileName()
            .toString()
            .matches("lock|url|token|triage\\.log|command-.*|sqlite-.*")) {
          zip.putNextEntry(new ZipEntry(folder.relativize(file).toString()));
          Files.copy(file, zip);
        }
      }
    }
  }

  public static void unpack(String sample, Path folder) throws IOException {
    try (ZipInputStream zip =
        new ZipInputStream(Zips.class.getResourceAsStream("/stored/" + sample))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip, file);
      }
    }
  }
}
