package dev.triage.cli.dlq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Instance;
import dev.triage.cli.support.Terminal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "export",
    description = "Print complete dead letters, one JSON line each. They stay on their queue.")
final class DlqExportCommand implements Callable<Integer> {
  @Mixin DlqSelection selection = new DlqSelection();

  @Option(names = "--json", description = "Print one array instead.")
  boolean json;

  @Mixin Instance instance = new Instance();

  @Override
  public Integer call() throws IOException {
    Terminal terminal = instance.terminal();
    long count = 0;
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(
                instance.api().open(selection.query("/api/dlq/export"), null), UTF_8))) {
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
          "The export was interrupted after "
              + DlqWords.letters(count)
              + ". All are still on their queue.");
    }
    if (json) {
      terminal.line(count == 0 ? "[]" : "]");
    }
    terminal.warn("Exported " + DlqWords.letters(count) + ".");
    return count == 0 ? 1 : 0;
  }
}
