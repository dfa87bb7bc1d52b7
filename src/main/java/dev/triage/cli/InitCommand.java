package dev.triage.cli;

import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Subcommand;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Start a routes folder, with one feed and its settings.")
final class InitCommand extends Subcommand {
  private static final List<String> FILES =
      List.of("orders.camel.yaml", "triage.yaml", "triage.schema.json");

  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  Path folder;

  @Override
  protected void run() throws IOException {
    if (Files.exists(folder) && !isEmptyFolder()) {
      throw CommandException.failed(folder + " is in use. Name a new or empty folder.");
    }
    Files.createDirectories(folder);
    for (String name : FILES) {
      try (InputStream starter = InitCommand.class.getResourceAsStream("/starter/" + name)) {
        Files.copy(Objects.requireNonNull(starter), folder.resolve(name));
      }
    }
    terminal.line("Wrote " + String.join(", ", FILES) + " in " + folder + ". Next:");
    terminal.line("  1. Put your partner's address in both YAML files, or set PARTNER_URL.");
    terminal.line("  2. triage check --routes " + folder);
    terminal.line("  3. triage run --routes " + folder);
  }

  /** Hidden files, such as a new Git repository's, do not count. */
  private boolean isEmptyFolder() {
    String[] visible = folder.toFile().list((parent, name) -> !name.startsWith("."));
    return visible != null && visible.length == 0;
  }
}
