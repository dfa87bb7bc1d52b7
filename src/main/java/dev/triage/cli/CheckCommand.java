package dev.triage.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.RoutesCommand;
import dev.triage.config.FeedConfig;
import dev.triage.config.PartnerConfig;
import dev.triage.delivery.FeedPlan;
import dev.triage.messaging.DurableSubscription;
import dev.triage.policy.Durations;
import dev.triage.policy.Retry;
import dev.triage.routes.FeedOutline;
import dev.triage.routes.Routes;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    description = "Check the routes folder with no broker, and say what each feed will do.")
final class CheckCommand extends RoutesCommand {

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  protected void run() {
    try (Routes routes = load()) {
      if (json) {
        terminal.json(report(routes));
      } else {
        print(routes);
      }
    }
  }

  private void print(Routes routes) {
    for (FeedOutline feed : routes.feeds()) {
      FeedPlan plan = feed.plan();
      DurableSubscription topic = plan.topic();
      String from = topic == null ? "queue " + plan.queue() : "topic " + topic.topic();
      terminal.line("Feed " + plan.name() + ", from the " + from);
      if (topic != null) {
        terminal.line("  subscription  " + topic.name() + ", of the client id " + topic.clientId());
        terminal.line("  queue         " + plan.queue());
      }
      terminal.line("  order         " + order(plan.settings()));
      terminal.line("  dead letters  " + plan.deadLetterQueue());
      if (plan.settings().reply()) {
        terminal.line("  reply         the result or the error goes to JMSReplyTo");
      }
      for (FeedOutline.Call call : feed.calls()) {
        PartnerConfig partner = call.partner().config();
        terminal.line("  calls         " + (call.method() + " " + call.uri()).strip());
        String limit =
            "partner "
                + partner.name()
                + ", "
                + partner.concurrency()
                + (partner.hasTenants() ? " at once for each tenant; " : " at once; ");
        terminal.line("                " + limit + repeats(call));
        terminal.line("                " + retries(plan.retry(partner), partner));
        if (partner.verify() != null && !call.isSafeToRepeat() && !call.inVerifyRoute()) {
          terminal.line(
              "                an unknown outcome is verified by %s after %s"
                  .formatted(
                      partner.verify(),
                      Durations.text(Objects.requireNonNull(partner.verifyAfter()))));
        }
        if (feed.keySource(call) != FeedOutline.KeySource.TRIAGE) {
          terminal.line(
              "                the route sets its Idempotency-Key, so a replay after a rejection gets no new one");
        }
      }
      feed.adopted().forEach(line -> terminal.line("  adopted       " + line));
      feed.notes().forEach(note -> terminal.line("  warning       " + note));
      terminal.line("");
    }
    routes
        .plainRoutes()
        .forEach(from -> terminal.line("The route from " + from + " is plain Camel."));
    routes.notes().forEach(note -> terminal.line("warning: " + note));
    if (routes.config().alerts().to().isEmpty()) {
      terminal.line(
          "Alerts go only to the log. Set alerts.to in triage.yaml to send them to an operator.");
    }
    int count = routes.feeds().size();
    terminal.line("No mistakes found in " + count + (count == 1 ? " feed." : " feeds."));
  }

  private static String order(FeedConfig feed) {
    String key = Objects.requireNonNullElse(feed.key(), "JMSXGroupID");
    return switch (feed.order()) {
      case KEY -> "key: messages with the same " + key + " go in sequence";
      case NONE -> "none: messages go in any order";
      case VERSION -> "version: any order, with " + key + " and " + feed.version() + " as headers";
      case STRICT -> "strict: one message at a time";
    };
  }

  private static String repeats(FeedOutline.Call call) {
    return switch (call.repeat()) {
      case ALWAYS -> "safe to repeat";
      case IF_IN_DOUBT -> "repeated if its outcome is unknown, but never once it has finished";
      case NEVER ->
          call.partner().config().verify() == null
              ? "never repeated once it may have been acted on"
              : "repeated only if it was not acted on";
    };
  }

  static String retries(Retry retry, PartnerConfig partner) {
    String then = partner.fallback() == null ? "a dead letter" : partner.fallback();
    String waits =
        retry.multiplier() == 1
            ? Durations.text(retry.waitAfter(1, 1))
            : "from "
                + Durations.text(retry.firstWait())
                + " up to "
                + Durations.text(retry.maxWait());
    return retry.attempts() == 1
        ? "1 attempt, then " + then
        : "%d attempts, waiting %s, then %s".formatted(retry.attempts(), waits, then);
  }

  private static ObjectNode report(Routes routes) {
    ObjectNode report = Json.object();
    ArrayNode feeds = report.putArray("feeds");
    for (FeedOutline feed : routes.feeds()) {
      FeedPlan plan = feed.plan();
      ObjectNode entry =
          feeds
              .addObject()
              .put("name", plan.name())
              .put("queue", plan.queue())
              .put("topic", plan.topic() == null ? null : plan.topic().topic())
              .put("order", plan.settings().order().toString())
              .put("deadLetterQueue", plan.deadLetterQueue());
      ArrayNode calls = entry.putArray("calls");
      for (FeedOutline.Call call : feed.calls()) {
        Retry retry = plan.config().retryFor(plan.settings(), call.partner().config());
        calls
            .addObject()
            .put("method", call.method())
            .put("uri", call.uri())
            .put("partner", call.partner().name())
            .put("safeToRepeat", call.isSafeToRepeat())
            .put("verify", call.partner().config().verify())
            .put("attempts", retry.attempts());
      }
      feed.adopted().forEach(entry.putArray("adopted")::add);
      feed.notes().forEach(entry.putArray("warnings")::add);
    }
    routes.notes().forEach(report.putArray("warnings")::add);
    return report;
  }
}
