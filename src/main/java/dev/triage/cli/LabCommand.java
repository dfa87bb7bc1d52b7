package dev.triage.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.triage.app.Logging;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.Subcommand;
import dev.triage.cli.support.Table;
import dev.triage.demo.Lab;
import java.math.BigDecimal;
import java.math.RoundingMode;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "lab",
    description =
        "Compare the `order` settings (key, none, version, strict) on the same price updates.")
final class LabCommand extends Subcommand {
  private static final int MOST = 20_000;

  @Option(names = "--updates", paramLabel = "N", description = "Price updates. Default: 400.")
  int updates = 400;

  @Option(names = "--products", paramLabel = "N", description = "Products. Default: 40.")
  int products = 40;

  @Option(names = "--seed", paramLabel = "N", description = "Picks the stream. Default: 1.")
  long seed = 1;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  protected void run() throws Exception {
    if (Math.min(updates, products) < 1 || Math.max(updates, products) > MOST) {
      throw CommandException.usage("--updates and --products take 1 to " + MOST + ".");
    }
    Logging.turnOff();
    terminal.warn(
        "Sending %s price updates under each `order` setting, to a partner that fails one call in five."
            .formatted(updates));
    ArrayNode rows = Json.array();
    for (Lab.Result result : new Lab(seed, products, updates).run()) {
      BigDecimal seconds = BigDecimal.valueOf(result.took().toMillis(), 3);
      rows.addObject()
          .put("order", result.order().toString())
          .put("stale", result.stale())
          .put("products", result.products())
          .put("seconds", seconds.setScale(2, RoundingMode.HALF_UP))
          .put("calls", result.calls());
    }
    if (json) {
      terminal.json(rows);
      return;
    }
    new Table()
        .column("ORDER", "order")
        .column("STALE PRICES", "stale")
        .column("OF", "products")
        .column("SECONDS", "seconds")
        .column("CALLS", "calls")
        .rows(rows)
        .print(terminal);
    terminal.line("");
    terminal.line("A stale price is an older update that landed after a newer one, and stayed.");
    terminal.line("Under `version` it is the partner that drops such updates.");
  }
}
