package dev.triage.cli.dlq;

import dev.triage.cli.support.ClientCommand;
import dev.triage.cli.support.CommandException;
import java.io.BufferedReader;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "export",
    description = "Print complete dead letters, one JSON line each. They stay on their queue.",
    footer = {"", "With --json they are one array instead."})
final class DlqExportCommand extends ClientCommand {
  @Mixin DlqSelection selection;

  @Override
  protected void run() throws IOException {
    DlqWords.warnIfPartlySearched(terminal, api(), selection);
    long count = 0;
    try (BufferedReader lines = api().lines(selection.query("/api/dlq/export"))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (json) {
          terminal.out().print(count == 0 ? "[" : ",");
        }
        terminal.line(line);
        count++;
        // Someone may discard what they believe to be exported.
        if (terminal.out().checkError()) {
          throw CommandException.failed("The export is incomplete: its output cannot be written.");
        }
      }
    } catch (IOException e) {
      throw CommandException.failed(
          "The export was interrupted after %s. All are still on their queue."
              .formatted(DlqWords.letters(count)));
    }
    if (json) {
      terminal.line(count == 0 ? "[]" : "]");
    }
    terminal.warn("Exported " + DlqWords.letters(count) + ".");
    exitStatus = count == 0 ? 1 : 0;
  }
}
