package dev.triage.routes.check;

import dev.triage.camel.MessageReader;
import dev.triage.camel.definition.Definitions;
import dev.triage.config.FeedConfig;
import dev.triage.config.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.NamedNode;
import org.apache.camel.model.AggregationStrategyAwareDefinition;
import org.apache.camel.model.ConvertHeaderDefinition;
import org.apache.camel.model.DataFormatDefinitionAware;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RemoveHeaderDefinition;
import org.apache.camel.model.RemoveHeadersDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.SetPropertyDefinition;
import org.apache.camel.model.dataformat.CsvDataFormat;
import org.apache.camel.model.dataformat.JsonDataFormat;
import org.apache.camel.support.PatternHelper;

/**
 * Warns where a feed relies on a Camel* header that only its sender can have set, since those are
 * dropped. It is silent if any earlier step may have set or removed the header, as any bean may.
 */
public final class DroppedHeaders {
  /** An endpoint that takes a header in place of an option, unless it has one of the others. */
  private record Implicit(String uri, List<String> headers, String otherwise) {}

  private static final List<Implicit> IMPLICIT =
      List.of(
          new Implicit(
              "(file|ftps?|sftp):(?!.*[?&]fileName=).*",
              List.of("CamelFileName", "CamelOverruleFileName"),
              "the file is named after the call's idempotency key"),
          new Implicit(
              "https?:(?!.*[?&]httpMethod=).*[?&]bridgeEndpoint=true.*",
              List.of("CamelHttpMethod", "CamelHttpPath", "CamelHttpQuery"),
              "each call is a POST to the URL as it is written"),
          new Implicit(
              "sql:.*[?&]allowQueryFromHeader=true.*",
              List.of("CamelSqlQuery"),
              "the endpoint's own statement is run"),
          new Implicit(
              "xslt:.*[?&]allowTemplateFromHeader=true.*",
              List.of("CamelXsltResourceUri", "CamelXsltStylesheet"),
              "the endpoint's own stylesheet is used"));

  /** As Simple, XPath, an SQL parameter and Java's header() write it. */
  private static final Pattern READ =
      Pattern.compile(
          "(?i)(?:\\bheaders?(?:As)?[.:\\[({]['\"]?|:#(?:in:)?)((?-i:[Cc]amel[A-Z])\\w*)|\\$\\{file:(?:only)?name");

  /** Camel sets these itself, as the results of steps. */
  private static final Pattern RESULT =
      Pattern.compile(
          "(?i)Camel(HttpResponse|Sql(?!Query)|Generated|Jdbc|FtpReply|FileNameProduced|FileChecksum|Mail"
              + "|JmsDestinationProduced|Redeliver|Split|Loop|Failure|Exception|Intercepted).*");

  private static final Set<String> RUNS_CODE =
      Set.of(
          "bean",
          "process",
          "script",
          "marshal",
          "unmarshal",
          "poll",
          "pollEnrich",
          "recipientList",
          "routingSlip",
          "dynamicRouter",
          "claimCheck",
          "policy",
          "kamelet");
  private static final Set<String> WITHOUT_CODE =
      Set.of(
          "simple", "constant", "header", "exchangeProperty", "variable", "xpath", "tokenize", "");

  private static final Pattern SETS_ONLY_RESULTS =
      Pattern.compile(
          "(?s)(https?|jms|activemq|sql|jdbc|file|ftps?|sftp|smtps?|log|jslt|xslt|validator):.*");

  private final CamelContext camel;
  private final Map<String, RouteDefinition> subRoutes;
  private final Function<NamedNode, Place> places;
  private final Set<RouteDefinition> visited = new HashSet<>();
  private final Set<String> notes = new LinkedHashSet<>();

  /** Names and patterns of the headers that the route may have set or removed by now. */
  private final List<String> settled = new ArrayList<>();

  /** {@code subRoutes} are the routes from {@code direct:}, by name. */
  public DroppedHeaders(
      CamelContext camel,
      Map<String, RouteDefinition> subRoutes,
      Function<NamedNode, Place> places) {
    this.camel = camel;
    this.subRoutes = subRoutes;
    this.places = places;
  }

  /** The warnings for one feed, each with its place. */
  public Set<String> of(RouteDefinition feed, FeedConfig settings) {
    readIn(
        String.valueOf(settings.key()),
        Objects.requireNonNullElse(settings.placeOf("key"), places.apply(feed)));
    readIn(
        String.valueOf(settings.version()),
        Objects.requireNonNullElse(settings.placeOf("version"), places.apply(feed)));
    follow(feed);
    return notes;
  }

  /** An interceptor may run before any step, and a handler after any. */
  private void follow(RouteDefinition route) {
    if (visited.add(route)) {
      route.getOutputs().stream()
          .sorted(
              Comparator.comparing(
                  step ->
                      step.getShortName().startsWith("intercept")
                          ? 0
                          : step.getShortName().startsWith("on") ? 2 : 1))
          .forEach(this::visit);
    }
  }

  private void visit(NamedNode node) {
    if (node instanceof ProcessorDefinition<?> step && "true".equals(step.getDisabled())) {
      return;
    }
    List<StepExpression> expressions = StepExpression.of(node, this::filled);
    settle(node instanceof SetHeadersDefinition several ? several.getHeaders() : List.of());
    expressions.forEach(it -> read(it, places.apply(node)));
    if (RUNS_CODE.contains(node.getShortName()) && !isBundledFormat(node)) {
      settled.add("*");
    }
    String uri = node instanceof ProcessorDefinition<?> step ? Definitions.uriOf(step) : null;
    if (uri != null) {
      send(filled(uri), places.apply(node));
    }
    settle(List.of(node));
    Definitions.childrenOf(node).forEach(this::visit);
    if (node instanceof AggregationStrategyAwareDefinition<?> merging
        && (merging.getAggregationStrategyBean() != null
            || merging.getAggregationStrategyRef() != null)) {
      settled.add("*");
    }
  }

  private static boolean isBundledFormat(NamedNode node) {
    return node instanceof DataFormatDefinitionAware step
        && (step.getDataFormatType() instanceof JsonDataFormat
            || step.getDataFormatType() instanceof CsvDataFormat);
  }

  private void settle(List<? extends NamedNode> steps) {
    for (NamedNode step : steps) {
      String name = null;
      if (step instanceof SetHeaderDefinition set) {
        name = set.getName();
      } else if (step instanceof SetPropertyDefinition set) {
        name = set.getName(); // Camel falls back on the property of a header's name.
      } else if (step instanceof ConvertHeaderDefinition convert) {
        name = convert.getToName();
      } else if (step instanceof RemoveHeaderDefinition remove) {
        name = remove.getName();
      } else if (step instanceof RemoveHeadersDefinition remove) {
        excluded(remove).forEach(kept -> warn(kept, places.apply(step), "there is none to keep"));
        name = remove.getPattern();
      }
      if (name != null) {
        settled.add(name.contains("${") ? "*" : filled(name));
      }
    }
  }

  private static Stream<String> excluded(RemoveHeadersDefinition step) {
    String[] several = Objects.requireNonNullElse(step.getExcludePatterns(), new String[0]);
    return Stream.concat(Stream.ofNullable(step.getExcludePattern()), Stream.of(several))
        .flatMap(pattern -> Stream.of(pattern.split("[|,]")))
        .filter(name -> name.matches("(?i)Camel\\w+"));
  }

  private void read(StepExpression expression, Place place) {
    if (expression.language().equals("header") && MessageReader.steersCamel(expression.text())) {
      warn(expression.text(), place, "it is empty here");
    } else if (!expression.language().equals("constant")) {
      readIn(expression.text(), place);
    }
    if (!WITHOUT_CODE.contains(expression.language()) || expression.text().contains("${bean:")) {
      settled.add("*");
    }
  }

  private void readIn(String text, Place place) {
    READ.matcher(text)
        .results()
        .forEach(
            read ->
                warn(
                    Objects.requireNonNullElse(read.group(1), "CamelFileName"),
                    place,
                    "it is empty here"));
  }

  private void send(String uri, Place place) {
    if (uri.startsWith("sql:")) {
      readIn(uri, place);
    }
    for (Implicit use : IMPLICIT) {
      if (uri.matches("(?s)" + use.uri()) && use.headers().stream().noneMatch(this::isSettled)) {
        warn(use.headers().get(0), place, use.otherwise());
      }
    }
    RouteDefinition next =
        uri.startsWith("direct:")
            ? subRoutes.get(Definitions.withoutOptions(uri).replaceFirst("^direct:(//)?", ""))
            : null;
    if (next != null) {
      follow(next);
    } else if (!SETS_ONLY_RESULTS.matcher(uri).matches()) {
      settled.add("*");
    }
  }

  private void warn(String header, Place place, String result) {
    if (!isSettled(header)
        && !RESULT.matcher(header).matches()
        && ExchangePropertyKey.asExchangePropertyKey(header) == null) {
      notes.add(
          "%s: no step sets %s, and a sender's Camel* headers are dropped, so %s. Have the sender use another name, and read that."
              .formatted(place, header, result));
    }
  }

  private boolean isSettled(String header) {
    return settled.stream().anyMatch(pattern -> PatternHelper.matchPattern(header, pattern));
  }

  private String filled(String text) {
    return StepChecks.placeholdersFilled(camel, text);
  }
}
