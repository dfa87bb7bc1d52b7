package dev.triage.cli;

import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.RoutesCommand;
import dev.triage.routes.Contract;
import dev.triage.routes.FeedOutline;
import dev.triage.routes.Routes;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "contract",
    description = "Print a feed's delivery terms as Markdown, for the partner's team.")
final class ContractCommand extends RoutesCommand {

  @Parameters(paramLabel = "FEED", description = "The feed's name.")
  String name;

  @Option(names = "--partner", paramLabel = "NAME", description = "Leave out the other partners.")
  @Nullable String partner;

  @Override
  protected void run() {
    try (Routes routes = load()) {
      FeedOutline feed = routes.feed(name);
      List<FeedOutline.Call> calls =
          feed.calls().stream()
              .filter(call -> partner == null || call.partner().name().equals(partner))
              .toList();
      if (partner != null && calls.isEmpty()) {
        List<String> names =
            feed.calls().stream().map(it -> it.partner().name()).distinct().toList();
        throw CommandException.usage(
            "%s calls no partner named %s. It calls: %s."
                .formatted(name, partner, String.join(", ", names)));
      }
      terminal.block(Contract.of(feed, calls));
    } catch (NoSuchElementException e) {
      throw CommandException.usage(String.valueOf(e.getMessage()));
    }
  }
}
