package dev.triage.cli;

import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Terminal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "init", description = "Start a routes folder, with one feed and its settings.")
final class InitCommand implements Callable<Integer> {
  private static final List<String> FILES =
      List.of("orders.camel.yaml", "triage.yaml", "triage.schema.json");

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "DIR", description = "A new or empty folder.")
  Path folder;

  @Override
  public Integer call() throws IOException {
    if (Files.exists(folder) && !isEmptyFolder()) {
      throw CommandException.failed(folder + " is in use. Name a new or empty folder.");
    }
    Files.createDirectories(folder);
    for (String name : FILES) {
      try (InputStream starter = InitCommand.class.getResourceAsStream("/starter/" + name)) {
        Files.copy(Objects.requireNonNull(starter), folder.resolve(name));
      }
    }
    Terminal terminal = Terminal.of(spec);
    terminal.line("Wrote " + String.join(", ", FILES) + " in " + folder + ". Next:");
    terminal.line("  1. Put your partner's address in both YAML files, or set PARTNER_URL.");
    terminal.line("  2. triage check --routes " + folder);
    terminal.line("  3. triage run --routes " + folder);
    return 0;
  }

  /** Hidden files, such as a new Git repository's, do not count. */
  private boolean isEmptyFolder() throws IOException {
    if (!Files.isDirectory(folder)) {
      return false;
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.allMatch(entry -> String.valueOf(entry.getFileName()).startsWith("."));
    }
  }
}
