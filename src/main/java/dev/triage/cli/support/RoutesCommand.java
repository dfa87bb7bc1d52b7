package dev.triage.cli.support;

import dev.triage.app.Logging;
import dev.triage.config.Secrets;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import java.nio.file.Path;
import picocli.CommandLine.Option;

/** A command that reads a routes folder. */
public abstract class RoutesCommand extends Subcommand {
  @Option(
      names = "--routes",
      paramLabel = "DIR",
      description = "The routes folder. TRIAGE_ROUTES sets it too. Default: ${DEFAULT-VALUE}.")
  protected Path folder = Path.of("routes");

  /** Loads the routes to look at them, with no broker and no log. */
  protected Routes load() {
    Logging.turnOff();
    return Routes.load(folder, terminal.env(), new Secrets(), Clock.system());
  }
}
