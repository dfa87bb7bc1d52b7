package dev.triage.routes;

import dev.triage.config.ConfigException;
import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.ExpressionIllegalSyntaxException;
import org.apache.camel.NamedNode;
import org.apache.camel.NoSuchEndpointException;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.springframework.core.NestedExceptionUtils;

/** Leads from Camel's model and Camel's exceptions back to a file and a line. */
record RouteSources(Path folder, List<RouteFile> files, CamelContext camel, Mistakes mistakes) {
  private static final Pattern MISSING = Pattern.compile("(?:key \\[|key: |function: )([^]\\s]+)");

  Place placeOf(@Nullable NamedNode node) {
    for (NamedNode at = node; at != null; at = at.getParent()) {
      NamedNode located = at instanceof RouteDefinition route ? route.getInput() : at;
      Optional<RouteFile> file = fileAt(located.getLocation());
      if (file.isPresent()) {
        // Camel's number is that of the line before the node's first key, wherever that stands.
        int line = located.getLineNumber();
        Place key = file.get().find(located == at ? at.getShortName() + ":" : "uri:", line);
        return key.line() <= line + 1 ? key : file.get().at(line);
      }
    }
    return new Place(folder, 0);
  }

  /** The file that a failure to read the files is about, as far as it says. */
  Place fileOf(Throwable thrown) {
    var yaml = ObjectHelper.getException(MarkedYamlEngineException.class, thrown);
    String name = yaml == null ? null : yaml.getProblemMark().map(Mark::getName).orElse(null);
    String message = String.valueOf(thrown.getMessage());
    Stream<RouteFile> named =
        files.stream().filter(file -> files.size() == 1 || message.contains(file.location()));
    return fileAt(name).or(named::findFirst).map(file -> file.at(0)).orElse(new Place(folder, 0));
  }

  /** Where a key stands that Camel's model keeps no line for: in the node's file, or in any. */
  Place placeOfKey(String key, NamedNode near) {
    return find(key, placeOf(near));
  }

  private Optional<RouteFile> fileAt(@Nullable String location) {
    return files.stream().filter(file -> file.location().equals(location)).findFirst();
  }

  /** A URI with its placeholders filled in. */
  String resolve(String uri, NamedNode node) {
    RouteDefinition route = ProcessorDefinitionHelper.getRoute(node);
    String text = uri;
    if (route != null && route.getTemplateParameters() != null) {
      for (Map.Entry<String, Object> parameter : route.getTemplateParameters().entrySet()) {
        text = text.replace("{{" + parameter.getKey() + "}}", String.valueOf(parameter.getValue()));
      }
    }
    try {
      return Objects.requireNonNullElse(camel.resolvePropertyPlaceholders(text), "");
    } catch (RuntimeException e) {
      throw explain(e, placeOf(node));
    }
  }

  /** Checks one route or step. Whatever that throws is reported, and gives false. */
  boolean check(NamedNode node, Runnable unit) {
    try {
      unit.run();
      return true;
    } catch (RuntimeException | LinkageError e) {
      mistakes.add(explain(e, placeOf(node)));
      return false;
    }
  }

  /** A failure to load, as a mistake at the place that it points to, else at the one given. */
  ConfigException explain(Throwable thrown, Place otherwise) {
    ConfigException known = ObjectHelper.getException(ConfigException.class, thrown);
    if (known != null) {
      return known;
    }
    MarkedYamlEngineException yaml =
        ObjectHelper.getException(MarkedYamlEngineException.class, thrown);
    if (yaml != null) {
      int line = RouteFile.lineOf(yaml.getProblemMark());
      String detail = yaml.getCause() == null ? yaml.getProblem() : innermost(yaml);
      if (detail.equals(UnsupportedOperationException.class.getName())) {
        detail = "this step has no one-line form; give it keys, such as `uri:`";
      }
      return new Place(otherwise.file(), line > 0 ? line : otherwise.line())
          .error(
              sentence(detail)
                  + " Check its spelling and its indentation against Camel's YAML DSL.");
    }
    var syntax = ObjectHelper.getException(ExpressionIllegalSyntaxException.class, thrown);
    if (syntax != null) {
      return find(syntax.getExpression(), otherwise)
          .error(
              sentence(String.valueOf(syntax.getMessage()))
                  + " Correct the expression "
                  + syntax.getExpression());
    }
    var endpoint = ObjectHelper.getException(NoSuchEndpointException.class, thrown);
    if (endpoint != null) {
      return otherwise.error(
          "no component knows the endpoint "
              + endpoint.getUri()
              + ". Check its scheme, or put the component's jars in lib/ beside the launcher.");
    }
    String problem = innermost(thrown);
    Matcher missing = MISSING.matcher(problem);
    return missing.find() && problem.contains("Property")
        ? find(missing.group(1), otherwise)
            .error(sentence(problem) + " Set it, or give it a default: {{env:NAME:default}}.")
        : otherwise.error(sentence(problem));
  }

  private Place find(@Nullable String text, Place otherwise) {
    String needle = text == null ? "" : text.lines().findFirst().orElse("");
    return files.stream()
        .sorted(Comparator.comparing(file -> !file.path().equals(otherwise.file())))
        .map(file -> file.find(needle, 0))
        .filter(found -> found.line() > 0 && !needle.isEmpty())
        .findFirst()
        .orElse(otherwise);
  }

  private static String innermost(Throwable thrown) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(thrown);
    return cause instanceof ClassNotFoundException || cause.getMessage() == null
        ? cause.toString()
        : cause.getMessage();
  }

  private static String sentence(String text) {
    String line = text.strip().lines().findFirst().orElse("");
    return line.endsWith(".") || line.endsWith("?") ? line : line + ".";
  }
}
