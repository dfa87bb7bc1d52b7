package dev.triage.console.access;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jspecify.annotations.Nullable;

/** The token that an instance starts with. It is an operator's, and needs no ledger. */
public final class InstanceToken {
  private static final int SHORTEST_TOKEN = 16;

  private InstanceToken() {}

  /** The given token, else the data folder's, else a new one. It ends up in the folder. */
  public static String keep(Path data, @Nullable String given) throws IOException {
    String token = choose(data, given);
    writePrivately(data.resolve("token"), token);
    return token;
  }

  /** Writes nothing. A token that is not valid is an IllegalArgumentException. */
  public static String choose(Path data, @Nullable String given) throws IOException {
    if (given != null && !given.isBlank()) {
      return checked(
          given.strip(),
          "TRIAGE_TOKEN",
          "Set it to a random value, such as the output of `openssl rand -hex 32`.");
    }
    Path file = data.resolve("token");
    String kept = Files.exists(file) ? Files.readString(file).strip() : "";
    return kept.isEmpty()
        ? Access.random(32)
        : checked(kept, "The token in " + file, "Delete that file, and Triage makes a new one.");
  }

  private static String checked(String token, String name, String fix) {
    if (!token.matches("[!-~]+")) {
      throw new IllegalArgumentException(name + " may hold only visible ASCII characters. " + fix);
    } else if (token.length() < SHORTEST_TOKEN) {
      throw new IllegalArgumentException(
          "%s is short enough to guess: it needs at least %d characters. %s"
              .formatted(name, SHORTEST_TOKEN, fix));
    } else if (NamedTokens.isNamed(token)) {
      throw new IllegalArgumentException(
          name
              + " is a named token. As the instance token, it would give its holder every right. "
              + fix);
    }
    return token;
  }

  /** A temporary file is its owner's alone from its first moment, and the move is atomic. */
  public static void writePrivately(Path file, String line) throws IOException {
    Path draft = Files.createTempFile(file.toAbsolutePath().getParent(), ".draft", null);
    Files.writeString(draft, line + "\n");
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
