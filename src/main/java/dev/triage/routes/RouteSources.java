package dev.triage.routes;

import dev.triage.camel.definition.Catalog;
import dev.triage.camel.definition.Definitions;
import dev.triage.config.Config;
import dev.triage.config.ConfigException;
import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import dev.triage.routes.adoption.Sources;
import dev.triage.routes.check.UnreadParts;
import dev.triage.routes.language.Languages;
import dev.triage.routes.language.RouteFile;
import dev.triage.routes.language.YamlDocument;
import java.nio.file.Path;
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
import org.apache.camel.NoTypeConversionAvailableException;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.util.ObjectHelper;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.springframework.core.NestedExceptionUtils;

/** Leads from Camel's model and Camel's exceptions back to a file and a line. */
record RouteSources(
    Path folder, List<RouteFile> files, CamelContext camel, Mistakes mistakes, UnreadParts unread)
    implements Sources {
  private static final Pattern MISSING = Pattern.compile("(?:key \\[|key: |function: )([^]\\s]+)");

  private static final Pattern NO_DATA_SOURCE =
      Pattern.compile(
          "'dataSource' is required|^DataSource must be|^No default DataSource|^No bean .*sql\\.DataSource");
  private static final Pattern BEAN =
      Pattern.compile(
          "(?:Error creating bean: (?:\\S+ of type: )?(?:#class:)?|ClassNotFoundException: )([\\w.$]+)");

  @Override
  public Place placeOf(@Nullable NamedNode node) {
    if (node != null && isPlacedInCamel(node) && node.getParent() != null) {
      return afterPrevious(node, node.getParent());
    }
    for (NamedNode at = node; at != null; at = at.getParent()) {
      NamedNode located =
          at instanceof RouteDefinition route && route.getInput() != null ? route.getInput() : at;
      Optional<RouteFile> file = fileAt(located.getLocation());
      if (file.isPresent()) {
        return Languages.of(file.get().path()).locate(file.get(), located);
      }
    }
    // A builder in a jar is known by the name of its source.
    NamedNode own = node instanceof RouteDefinition route ? route.getInput() : node;
    String source = own == null ? "" : String.valueOf(own.getLocation());
    return own != null && source.matches("[\\w$]+\\.java")
        ? new Place(Path.of(source), Math.max(0, own.getLineNumber()))
        : new Place(folder, 0);
  }

  /** Camel takes its own builder for the source of Java's marshal().json() and the like. */
  private static boolean isPlacedInCamel(NamedNode node) {
    return String.valueOf(node.getLocation()).endsWith("DataFormatClause.java");
  }

  private Place afterPrevious(NamedNode node, NamedNode parent) {
    List<NamedNode> steps = List.copyOf(Definitions.childrenOf(parent));
    NamedNode previous = steps.indexOf(node) > 0 ? steps.get(steps.indexOf(node) - 1) : parent;
    Place before = placeOf(previous);
    int from = before.line() + (previous.getShortName().equals(node.getShortName()) ? 1 : 0);
    return find("." + node.getShortName() + "(", new Place(before.file(), from));
  }

  @Override
  public boolean isYaml(RouteDefinition route) {
    return Languages.of(placeOf(route).file()) == Languages.YAML;
  }

  /** The line of one of the folder's Java sources that a failure came from. */
  Optional<Place> lineThatThrew(Throwable thrown) {
    return Stream.of(NestedExceptionUtils.getMostSpecificCause(thrown).getStackTrace())
        .filter(at -> Languages.CLASS_LOADER.equals(at.getClassLoaderName()))
        .flatMap(at -> fileAt(at.getFileName()).map(file -> file.at(at.getLineNumber())).stream())
        .findFirst();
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

  @Override
  public Place placeOfErrorHandler(RouteDefinition route) {
    Place own = placeOf(route);
    for (RouteFile file : files) {
      List<String> lines =
          file.path().equals(own.file()) ? file.code().lines().toList() : List.of();
      for (int line = Math.min(own.line() + 1, lines.size()); line > 0; line--) {
        if (lines.get(line - 1).contains("errorHandler")) {
          return file.at(line);
        }
      }
    }
    return find("errorHandler", new Place(own.file(), 0));
  }

  private Optional<RouteFile> fileAt(@Nullable String location) {
    return files.stream().filter(file -> file.location().equals(location)).findFirst();
  }

  /** A URI with its placeholders filled in. */
  @Override
  public String resolve(String uri, NamedNode node) {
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
  @Override
  public boolean check(NamedNode node, Runnable unit) {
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
    Optional<String> notBundled = Catalog.explain(thrown);
    if (notBundled.isPresent()) {
      return otherwise.error(notBundled.get());
    }
    MarkedYamlEngineException yaml =
        ObjectHelper.getException(MarkedYamlEngineException.class, thrown);
    if (yaml != null) {
      int line = YamlDocument.lineOf(yaml.getProblemMark());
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
                  + Catalog.likelyFunction(String.valueOf(syntax.getMessage()))
                  + " Correct the expression "
                  + syntax.getExpression());
    }
    String problem = innermost(thrown);
    if (NO_DATA_SOURCE.matcher(problem).find()) {
      return otherwise.error(
          sentence(problem)
              + " Declare the database as a bean, such as `- beans: [ { name: db, type:"
              + " org.postgresql.ds.PGSimpleDataSource, properties: { url: JDBC_URL } } ]`, and name it"
              + " as in `sql:…?dataSource=#db` or `jdbc:db`.");
    }
    Matcher missing = MISSING.matcher(problem);
    if (missing.find() && problem.contains("Property")) {
      return find(missing.group(1), otherwise)
          .error(
              sentence(problem) + " " + Placeholders.howToSet(missing.group(1), problem, folder));
    }
    if (problem.endsWith(" does not exist")) {
      problem += ". Put it in the routes folder, or correct the name";
    }
    Matcher bean = BEAN.matcher(ExceptionUtils.getThrowableList(thrown).toString());
    return (bean.find() ? find(bean.group(1), otherwise) : otherwise).error(sentence(problem));
  }

  private Place find(@Nullable String text, Place otherwise) {
    String needle = text == null ? "" : text.lines().findFirst().orElse("");
    if (otherwise.line() > 0 && Config.isConfigFile(otherwise.file())) {
      return otherwise;
    }
    // The same text may stand in an earlier step too.
    Stream<Place> near =
        files.stream()
            .filter(file -> file.path().equals(otherwise.file()))
            .map(file -> file.find(needle, otherwise.line()));
    return Stream.concat(near, files.stream().map(file -> file.find(needle, 0)))
        .filter(found -> found.line() > 0 && !needle.isEmpty())
        .findFirst()
        .orElse(otherwise);
  }

  private static String innermost(Throwable thrown) {
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(thrown);
    Object absent =
        cause instanceof ClassNotFoundException || cause instanceof NoClassDefFoundError
            ? cause.getMessage()
            : cause instanceof NoTypeConversionAvailableException name
                    && Class.class.equals(name.getToType())
                ? name.getValue()
                : null;
    if (absent != null) {
      return "the class %s is not there. Check its name, or put its jar in lib/ or its source in the routes folder"
          .formatted(absent.toString().replace('/', '.'));
    }
    return cause.getMessage() == null
            || cause instanceof NullPointerException
            || cause.getMessage().equals("Unsupported definition: null")
        ? "Camel cannot build this. Check that it has every attribute and expression that it needs ("
            + cause.getClass().getSimpleName()
            + ")"
        : cause.getMessage().replaceAll(" on(:| bean:) [\\w.$]+@\\p{XDigit}+", "");
  }

  private static String sentence(String text) {
    String line = text.strip().lines().findFirst().orElse("");
    return line.endsWith(".") || line.endsWith("?") ? line : line + ".";
  }
}
