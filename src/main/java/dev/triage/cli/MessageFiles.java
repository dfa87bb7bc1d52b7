package dev.triage.cli;

import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Terminal;
import dev.triage.util.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** Reads the files of send and try, so that a preview gets the message that a send would make. */
record MessageFiles(Terminal terminal, Function<String, CommandException> refusal) {
  static String nameOf(String file) {
    return file.equals("-") ? "Standard input" : file;
  }

  /** At most {@code max} bytes of the file, or of standard input for -. */
  byte[] read(String file, int max) throws IOException {
    if (file.equals("-")) {
      if (terminal.interactive()) {
        terminal.warn("Type the message, then Ctrl-D on a line of its own.");
      }
      return terminal.in().readNBytes(max);
    } else if (Files.isDirectory(Path.of(file))) {
      throw refusal.apply(file + " is a folder. Name a file in it.");
    } else if (!Files.exists(Path.of(file))) {
      throw refusal.apply("There is no file " + file + ".");
    }
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      return in.readNBytes(max);
    }
  }

  String text(String file, byte[] bytes) {
    String text = Text.utf8(bytes);
    // UTF-16 and many binary formats are valid UTF-8 too, and their NULs give them away.
    if (text == null || text.indexOf('\0') >= 0) {
      throw refusal.apply(
          nameOf(file)
              + " is not UTF-8 text. Save it as UTF-8, or add --binary to keep its bytes unchanged.");
    }
    return Text.withoutByteOrderMark(text);
  }
}
