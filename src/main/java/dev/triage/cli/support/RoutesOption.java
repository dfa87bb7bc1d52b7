package dev.triage.cli.support;

import dev.triage.app.Logging;
import dev.triage.config.Secrets;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A {@code @Mixin} for commands that read a routes folder. */
public final class RoutesOption {
  @Spec(Spec.Target.MIXEE)
  public CommandSpec spec;

  @Option(
      names = "--routes",
      paramLabel = "DIR",
      description = "The routes folder. Default: TRIAGE_ROUTES, else routes.")
  public Path folder = Path.of("routes");

  public Terminal terminal() {
    return Terminal.of(spec);
  }

  /** Loads the routes to look at them, with no broker and no log. */
  public Routes load() {
    Logging.turnOff();
    return Routes.load(folder, terminal().env(), new Secrets(), Clock.system());
  }
}
