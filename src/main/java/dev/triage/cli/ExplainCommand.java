package dev.triage.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Json;
import dev.triage.cli.support.RoutesCommand;
import dev.triage.config.Config;
import dev.triage.config.ConfigException;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Spelling;
import dev.triage.policy.Bucket;
import dev.triage.policy.Classifier;
import dev.triage.policy.Failure;
import dev.triage.policy.Outlook;
import dev.triage.policy.Reply;
import dev.triage.policy.Retry;
import dev.triage.policy.Verdict;
import dev.triage.routes.FeedOutline;
import dev.triage.routes.RouteFolder;
import dev.triage.routes.Routes;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "explain", description = "Say what a partner's response would cause, and why.")
final class ExplainCommand extends RoutesCommand {

  @Option(
      names = "--partner",
      paramLabel = "NAME",
      required = true,
      description = "A partner's name in triage.yaml, or the host or URL of a call.")
  String partner;

  @Option(names = "--status", paramLabel = "N", required = true, description = "The HTTP status.")
  int status;

  @Option(names = "--header", paramLabel = "'K: V'", description = "A header of the response.")
  List<String> headers = new ArrayList<>();

  @Option(names = "--body", paramLabel = "TEXT", description = "The response's body.")
  String body = "";

  @Option(
      names = "--method",
      paramLabel = "METHOD",
      description = "The call's method. Default: POST.")
  String method = "POST";

  @Option(
      names = "--path",
      paramLabel = "PATH",
      description = "The call's path, for rules that look at it.")
  String path = "";

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @Override
  protected void run() {
    if (status < 100 || status > 999) {
      throw CommandException.usage("--status is " + status + ". Give one such as 429.");
    }
    Config written = Config.load(folder, terminal.env());
    try (Routes routes = RouteFolder.read(folder).routes().isEmpty() ? null : load()) {
      explain(
          routes == null ? written : routes.config(), routes == null ? List.of() : routes.feeds());
    } catch (ConfigException e) {
      explain(written, List.of());
      if (!json) {
        terminal.line(
            "The routes have mistakes, so their retries are left out. Run `triage check`.");
      }
    }
  }

  private void explain(Config settings, List<FeedOutline> feeds) {
    PartnerConfig config = partner(settings);
    String verb = method.toUpperCase(Locale.ROOT);
    Failure failure = new Failure(verb, path(config), new Reply(status, headers(), body), null);
    Verdict verdict = Classifier.classify(config.rules(), failure, false, Instant.now());
    String bucket = verdict.delivered() ? "delivered" : String.valueOf(verdict.bucket());
    boolean safe = config.safeToRepeat(verb);
    Map<String, Retry> retries = new TreeMap<>();
    if (verdict.bucket() == Bucket.TRANSIENT && (safe || !verdict.mayHaveActed())) {
      feeds.stream()
          .filter(
              feed ->
                  feed.calls().stream()
                      .anyMatch(it -> it.partner().config().name().equals(config.name())))
          .map(FeedOutline::plan)
          .forEach(plan -> retries.put(plan.name(), plan.retry(config)));
    }
    Retry longest =
        retries.values().stream()
            .max(Comparator.comparingInt(Retry::attempts))
            .orElse(settings.retryFor(config));
    String action = Outlook.of(verdict, safe, config.verifyAfter(), longest);
    if (!json) {
      terminal.line("bucket  " + bucket);
      terminal.line("why     " + verdict.why());
      terminal.line("action  " + action);
      retries.forEach(
          (feed, retry) ->
              terminal.line("feed    " + feed + ": " + CheckCommand.retries(retry, config)));
      return;
    }
    ObjectNode answer = Json.object().put("bucket", bucket).put("why", verdict.why());
    if (verdict.namedWait() != null) {
      BigDecimal seconds = BigDecimal.valueOf(verdict.namedWait().toMillis(), 3);
      answer.put("waitSeconds", new BigDecimal(seconds.stripTrailingZeros().toPlainString()));
    }
    retries.forEach(
        (feed, retry) -> answer.withObjectProperty("attempts").put(feed, retry.attempts()));
    terminal.json(answer.put("mayHaveActed", verdict.mayHaveActed()).put("action", action));
  }

  private PartnerConfig partner(Config config) {
    for (PartnerConfig listed : config.partners()) {
      if (listed.name().equals(partner)) {
        return listed;
      }
    }
    if (isUrl()) {
      return config.partnerFor(partner);
    }
    if (partner.matches("[\\w-]+(\\.[\\w-]+)+(:\\d+)?|[\\w-]+:\\d+|localhost")) {
      return config.partnerFor("https://" + partner);
    }
    List<String> names = config.partners().stream().map(PartnerConfig::name).toList();
    throw CommandException.usage(
        "There is no partner `%s` in %s.%s Give a URL%s."
            .formatted(
                partner,
                folder,
                Spelling.didYouMean(partner, names),
                names.isEmpty() ? "" : ", or one of: " + String.join(", ", names)));
  }

  private boolean isUrl() {
    return partner.matches("(?i)https?://.+");
  }

  private String path(PartnerConfig config) {
    String url = isUrl() ? partner : config.url();
    return path.isEmpty() ? url.replaceAll("^[^/]*//[^/?]*|\\?.*", "") : path;
  }

  private Map<String, String> headers() {
    Map<String, String> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String header : headers) {
      String[] parts = header.split("[:=]", 2);
      if (parts.length < 2 || parts[0].isBlank()) {
        throw CommandException.usage(
            "--header is `" + header + "`. Write it as 'Retry-After: 120', in quotes.");
      }
      byName.putIfAbsent(parts[0].strip(), parts[1].strip());
    }
    return byName;
  }
}
