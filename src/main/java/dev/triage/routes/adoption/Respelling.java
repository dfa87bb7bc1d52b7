package dev.triage.routes.adoption;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.OldSpellings;
import dev.triage.camel.http.HttpTarget;
import dev.triage.config.Place;
import dev.triage.routes.adoption.JmsEndpoints.Role;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.model.CatchDefinition;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.FromDefinition;
import org.apache.camel.model.HasExpressionType;
import org.apache.camel.model.InterceptSendToEndpointDefinition;
import org.apache.camel.model.LogDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.apache.camel.model.language.ConstantExpression;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.model.language.SimpleExpression;
import org.apache.hc.core5.net.PercentCodec;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a route in Camel's model to today's spellings and to Triage's JMS component. What needs
 * no change keeps its text, from which step keys are derived.
 */
final class Respelling {
  private static final Pattern LOGIN =
      Pattern.compile(
          "(?s)^(\\w+://)(?<authUsername>(?:\\{\\{[^}]*}}|[^/?@:${])*):(?<authPassword>[^/?]*)@(.*)");

  /** An endpoint in a list of them, which may hold Simple expressions. */
  private static final Pattern LISTED = Pattern.compile("(?<=^|,)\\s*+([\\w-]+)(?=:)");

  private final Sources sources;
  private final JmsEndpoints jms;
  private final RouteDefinition route;
  private final Readings readings;

  Respelling(Sources sources, JmsEndpoints jms, RouteDefinition route, Readings readings) {
    this.sources = sources;
    this.jms = jms;
    this.route = route;
    this.readings = readings;
  }

  void apply() {
    FromDefinition from = route.getInput();
    uri(from.getEndpointUri(), route, Role.INPUT, from::setUri);
    if (Definitions.errorHandlerOf(route, sources.camel())
        instanceof DeadLetterChannelDefinition channel) {
      uri(channel.getDeadLetterUri(), route, Role.HANDLER, channel::setDeadLetterUri);
    }
    Definitions.descendantsOf(route)
        .filter(node -> !Definitions.isDisabled(node))
        .forEach(node -> sources.check(node, () -> step(node)));
  }

  private void step(NamedNode node) {
    if (node instanceof SendDefinition<?> send) {
      uri(send.getEndpointUri(), node, send::setUri);
    } else if (node instanceof ToDynamicDefinition send) {
      uri(send.getUri(), node, send::setUri);
      change(send.getUri(), OldSpellings::simple, send::setUri);
    } else if (node instanceof InterceptSendToEndpointDefinition intercept) {
      change(intercept.getUri(), text -> schemes(text, node), intercept::setUri);
    } else if (node instanceof LogDefinition log) {
      change(log.getMessage(), OldSpellings::simple, log::setMessage);
    } else if (node instanceof OnExceptionDefinition clause) {
      clause.setExceptions(exceptions(clause.getExceptions()));
    } else if (node instanceof CatchDefinition clause) {
      clause.setExceptions(exceptions(clause.getExceptions()));
    } else if (node instanceof HasExpressionType step && step.getExpressionType() != null) {
      expression(node, step.getExpressionType());
    }
  }

  private void expression(NamedNode node, ExpressionDefinition it) {
    if (it instanceof SimpleExpression) {
      change(it.getExpression(), OldSpellings::simple, it::setExpression);
    } else if (!(it instanceof ConstantExpression)) {
      return;
    }
    if (node.getShortName().matches("enrich|pollEnrich")) {
      uri(it.getExpression(), node, it::setExpression);
    } else if (node.getShortName().matches("recipientList|routingSlip")) {
      change(it.getExpression(), text -> schemes(text, node), it::setExpression);
    }
  }

  private static List<String> exceptions(List<String> names) {
    return names.stream().map(OldSpellings::className).collect(toCollection(ArrayList::new));
  }

  private static void change(
      @Nullable String text, UnaryOperator<String> respell, Consumer<String> set) {
    if (text != null && !respell.apply(text).equals(text)) {
      set.accept(respell.apply(text));
    }
  }

  private String schemes(String list, NamedNode node) {
    Place place = sources.placeOf(node);
    return LISTED
        .matcher(list)
        .replaceAll(found -> respelt(EndpointUri.of(found.group(1)), Role.HANDLER, place).scheme());
  }

  private void uri(@Nullable String written, NamedNode node, Consumer<String> set) {
    boolean shared =
        node instanceof ProcessorDefinition<?> step
            && ProcessorDefinitionHelper.isParentOfType(OnExceptionDefinition.class, step, true);
    uri(written, node, shared ? Role.HANDLER : Role.STEP, set);
  }

  private void uri(@Nullable String written, NamedNode node, Role role, Consumer<String> set) {
    if (written == null) {
      return;
    }
    EndpointUri old = EndpointUri.of(sources.resolve(written, node));
    EndpointUri now = respelt(old, role, sources.placeOf(node));
    if (now.equals(old)) {
      return;
    }
    // A new scheme alone leaves the rest of the text as it is.
    String text = written.strip();
    set.accept(
        text.startsWith(old.scheme() + ":")
                && now.options().equals(old.options())
                && now.path().equals(old.path())
            ? now.scheme() + text.substring(old.scheme().length())
            : withPlaceholders(now, EndpointUri.of(text), node).toString());
  }

  /** With them, a step has one key in every environment, and after a change of password. */
  private EndpointUri withPlaceholders(EndpointUri now, EndpointUri written, NamedNode node) {
    Map<String, String> asWritten = new HashMap<>();
    Stream.concat(Stream.of(written.path()), written.options().values().stream())
        .forEach(part -> asWritten.put(sources.resolve(part, node), part));
    Map<String, String> options = new LinkedHashMap<>(now.options());
    options.replaceAll((name, value) -> asWritten.getOrDefault(value, value));
    return new EndpointUri(now.scheme(), asWritten.getOrDefault(now.path(), now.path()), options);
  }

  private EndpointUri respelt(EndpointUri uri, Role role, Place place) {
    if (jms.isJms(uri.scheme(), place)) {
      return jms.rewrite(uri, route, role, place, readings);
    }
    String scheme = OldSpellings.scheme(uri.scheme());
    boolean known = jms.made(uri.scheme()) != null;
    if (!known && scheme.matches("(?i)[\\w-]*(jms|activemq|amq(?!p)|artemis)[\\w-]*")) {
      throw place.error(
          "no file declares the component "
              + scheme
              + ". If it is on the broker that --broker names, write jms: in its place.");
    }
    scheme = known ? uri.scheme() : scheme;
    if (!scheme.equals(uri.scheme())) {
      readings.add(place, "%s: is read as %s:.", uri.scheme(), scheme);
    }
    Map<String, String> options = new LinkedHashMap<>();
    for (Map.Entry<String, String> option : uri.options().entrySet()) {
      if (scheme.equals("sql") && option.getKey().equals("dataSourceRef")) {
        options.put("dataSource", "#" + option.getValue());
      } else {
        options.put(OldSpellings.option(scheme, option.getKey()), option.getValue());
      }
    }
    return new EndpointUri(scheme, uri.path(), options);
  }

  static boolean hasLoginBeforeHost(String uri) {
    return LOGIN.matcher(uri).matches();
  }

  /** Moves a login from before an HTTP endpoint's host into its options, and so out of labels. */
  static void loginAsOptions(ProcessorDefinition<?> step, Sources sources) {
    String written = String.valueOf(Definitions.uriOf(step));
    String resolved = sources.resolve(written, step);
    if (!HttpTarget.isHttp(resolved) || !LOGIN.matcher(resolved).matches()) {
      return;
    }
    Matcher login = LOGIN.matcher(LOGIN.matcher(written).matches() ? written : resolved);
    EndpointUri now = EndpointUri.of(login.replaceFirst("$1$4"));
    for (String option : List.of("authUsername", "authPassword")) {
      String part = login.group(option);
      String value = sources.resolve(part, step);
      String decoded = PercentCodec.decode(value, UTF_8);
      now.options().put(option, EndpointUri.encode(decoded.equals(value) ? part : decoded));
    }
    if (step instanceof SendDefinition<?> send) {
      send.setUri(now.toString());
    } else if (step instanceof ToDynamicDefinition send) {
      send.setUri(now.toString());
    } else if (step instanceof EnrichDefinition enrich) {
      enrich.getExpression().setExpression(now.toString());
    }
  }
}
