package dev.triage.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.triage.app.Logging;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.Table;
import dev.triage.cli.support.Terminal;
import dev.triage.demo.Lab;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "lab", description = "Compare the four orders on one stream of price updates.")
final class LabCommand implements Callable<Integer> {
  private static final int MOST = 20_000;

  @Spec CommandSpec spec;

  @Option(names = "--updates", paramLabel = "N", description = "Price updates. Default: 400.")
  int updates = 400;

  @Option(names = "--products", paramLabel = "N", description = "Products. Default: 40.")
  int products = 40;

  @Option(names = "--seed", paramLabel = "N", description = "Picks the stream. Default: 1.")
  long seed = 1;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  public Integer call() throws Exception {
    if (Math.min(updates, products) < 1 || Math.max(updates, products) > MOST) {
      throw CommandException.usage("--updates and --products take 1 to " + MOST + ".");
    }
    Terminal terminal = Terminal.of(spec);
    Logging.turnOff();
    terminal.warn(
        "Sending %s price updates under each order, to a partner that fails one call in five."
            .formatted(updates));
    List<Lab.Result> results = new Lab(seed, products, updates).run();
    if (json) {
      ArrayNode rows = Json.array();
      for (Lab.Result result : results) {
        rows.addObject()
            .put("order", result.order().toString())
            .put("stale", result.stale())
            .put("products", result.products())
            .put("seconds", seconds(result))
            .put("calls", result.calls());
      }
      terminal.json(rows);
      return 0;
    }
    Table table = new Table("ORDER", "STALE PRICES", "OF", "SECONDS", "CALLS");
    results.forEach(
        it -> table.row(it.order(), it.stale(), it.products(), seconds(it), it.calls()));
    table.print(terminal);
    terminal.line("");
    terminal.line("A stale price is an older update that landed after a newer one, and stayed.");
    terminal.line("Under `version` it is the partner that drops such updates.");
    return 0;
  }

  private static BigDecimal seconds(Lab.Result result) {
    return BigDecimal.valueOf(result.took().toMillis(), 3).setScale(2, RoundingMode.HALF_UP);
  }
}
