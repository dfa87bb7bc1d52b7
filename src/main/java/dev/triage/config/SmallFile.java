package dev.triage.config;

import dev.triage.util.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads a file of settings, a secret or a template, of at most 1 MB. */
public final class SmallFile {
  private static final int LIMIT = 1024 * 1024;

  private SmallFile() {}

  /** The file's bytes. A failure is reported at the place that names the file. */
  public static byte[] bytes(Path file, Place namedAt) {
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      throw namedAt.error(file + " is not a plain file. Name a file.");
    }
    try {
      if (Files.size(file) > LIMIT) {
        throw namedAt.error(file + " is over the limit of 1 MB. Check that it is the right file.");
      }
      return Files.readAllBytes(file);
    } catch (NoSuchFileException e) {
      throw namedAt.error(file + " does not exist. Create it, or correct the path.");
    } catch (AccessDeniedException e) {
      throw namedAt.error(file + " may not be read. Give Triage's user read access.");
    } catch (IOException e) {
      throw namedAt.error(file + " cannot be read: " + e.getMessage());
    }
  }

  /** The file as UTF-8, without its byte-order mark. */
  public static String text(Path file, Place namedAt) {
    String text = Text.utf8(bytes(file, namedAt));
    if (text == null) {
      throw namedAt.error(file.getFileName() + " is not UTF-8 text. Save it as UTF-8.");
    }
    return Text.withoutByteOrderMark(text);
  }
}
