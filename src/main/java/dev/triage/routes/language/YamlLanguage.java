package dev.triage.routes.language;

import dev.triage.config.Place;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.FromDefinition;
import org.apache.camel.model.WhenDefinition;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.util.StringHelper;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** Camel's YAML DSL. */
final class YamlLanguage implements RouteLanguage {
  /** A list whose first item, after any comments, is an entry of Camel's YAML DSL. */
  private static final Pattern CAMEL =
      Pattern.compile(
          "(?:\\s++|#.*+|---)*+-\\s++(?:from(?=(?s:.*)\\buri:)|route(?:Template|Configuration)?"
              + "|templatedRoute|beans|errorHandler|onException|onCompletion):\\s*?[\\n{#]");

  @Override
  public boolean accepts(Path file) {
    String name = String.valueOf(file.getFileName());
    return !name.startsWith(".") && name.matches("(?i).*\\.ya?ml");
  }

  /** A log line or a longer name may hold a route file's name, and must not switch it off. */
  @Override
  public boolean isSurelyRoutes(Path file, String text) {
    return file.toString().matches("(?is).*\\.camel\\.ya?ml") || CAMEL.matcher(text).lookingAt();
  }

  /** Camel picks its loader by all that follows a dot. */
  @Override
  public String locationOf(String name) {
    return name.matches("[^.]*(\\.camel)?\\.yaml") ? name : name.replace('.', '_') + ".yaml";
  }

  @Override
  public Builders read(List<RouteFile> files, Loading loading) {
    Map<RouteFile, List<MappingNode>> beansByFile = new LinkedHashMap<>();
    for (RouteFile file : files) {
      loading.attempt(
          () -> {
            Optional<Node> root = new YamlDocument(file).checked();
            if (root.isEmpty()) {
              loading.notes.add(file.path() + ": it has only comments, and so no routes.");
            } else {
              List<MappingNode> beans = beansIn(root.get());
              for (MappingNode node : beans) {
                BeanDeclaration bean = declaration(node, file);
                loading.beans.declare(bean);
                readProperties(bean, loading);
              }
              beansByFile.put(file, beans);
            }
          });
    }
    return () -> make(beansByFile, loading);
  }

  /** Reads the files that a PropertiesComponent names, as for such a bean in XML. */
  private static void readProperties(BeanDeclaration bean, Loading loading) {
    if (bean.type().endsWith(".PropertiesComponent")
        && bean.properties().get("location") instanceof String locations) {
      new XmlPlaceholders(loading).readFiles(locations, false, bean.place());
      loading.properties.publish();
    }
  }

  private static Map<RoutesBuilder, Place> make(
      Map<RouteFile, List<MappingNode>> beansByFile, Loading loading) throws Exception {
    Map<Resource, Place> resources = new LinkedHashMap<>();
    beansByFile.forEach(
        (file, beans) ->
            resources.put(file.resource(withoutDropped(file, beans, loading.beans)), file.at(0)));
    Map<RoutesBuilder, Place> builders = new LinkedHashMap<>();
    for (RoutesBuilder builder :
        PluginHelper.getRoutesLoader(loading.camel).findRoutesBuilders(resources.keySet())) {
      builders.put(
          builder, Objects.requireNonNull(resources.get(((RouteBuilder) builder).getResource())));
    }
    return builders;
  }

  private static List<MappingNode> beansIn(Node root) {
    return itemsOf(root)
        .flatMap(entry -> itemsOf(entriesOf(entry).get("beans")))
        .filter(MappingNode.class::isInstance)
        .map(MappingNode.class::cast)
        .toList();
  }

  private static BeanDeclaration declaration(MappingNode node, RouteFile file) {
    Map<String, Node> bean = entriesOf(node);
    Map<String, Object> properties = new LinkedHashMap<>();
    entriesOf(bean.get("properties"))
        .forEach((name, value) -> flatten(StringHelper.dashToCamelCase(name), value, properties));
    return new BeanDeclaration(
        textOf(bean.get("name")),
        textOf(bean.get("type")).replaceFirst("^#class:", ""),
        new TreeMap<>(entriesOf(bean.get("constructors")))
            .values().stream().<Object>map(YamlLanguage::textOf).toList(),
        properties,
        file.at(YamlDocument.lineOf(node.getStartMark())));
  }

  private static void flatten(String name, Node value, Map<String, Object> properties) {
    if (value instanceof MappingNode) {
      entriesOf(value).forEach((key, inner) -> flatten(name + "." + key, inner, properties));
    } else if (value instanceof SequenceNode) {
      properties.put(name, itemsOf(value).map(YamlLanguage::textOf).toList());
    } else {
      properties.put(name, textOf(value));
    }
  }

  /** Camel makes every bean that it reads, so a dropped one gives its lines to an idle object. */
  private static String withoutDropped(RouteFile file, List<MappingNode> beans, Beans declared) {
    StringBuilder text = new StringBuilder(file.text());
    List<MappingNode> lastFirst =
        beans.stream()
            .filter(bean -> declared.isDropped(textOf(entriesOf(bean).get("name"))))
            .distinct()
            .sorted(Comparator.comparing(bean -> -bean.getStartMark().orElseThrow().getIndex()))
            .toList();
    for (MappingNode bean : lastFirst) {
      int start = text.offsetByCodePoints(0, bean.getStartMark().orElseThrow().getIndex());
      int end = text.offsetByCodePoints(0, bean.getEndMark().orElseThrow().getIndex());
      String lines = text.substring(start, end).replaceFirst(".*", "").replaceAll("[^\\r\\n]", " ");
      text.replace(start, end, "{ name: droppedBean, type: java.lang.Object }" + lines);
    }
    return text.toString();
  }

  private static Stream<Node> itemsOf(@Nullable Node node) {
    return node instanceof SequenceNode list ? list.getValue().stream() : Stream.empty();
  }

  private static Map<String, Node> entriesOf(@Nullable Node node) {
    Map<String, Node> entries = new LinkedHashMap<>();
    if (node instanceof MappingNode map) {
      map.getValue().forEach(it -> entries.put(textOf(it.getKeyNode()), it.getValueNode()));
    }
    return entries;
  }

  private static String textOf(@Nullable Node node) {
    return node instanceof ScalarNode scalar ? scalar.getValue() : "";
  }

  /** Camel's number is that of the line before the node's first key, wherever that stands. */
  @Override
  public Place locate(RouteFile file, NamedNode node) {
    int line = node.getLineNumber();
    if (node instanceof WhenDefinition) {
      return file.at(line + 1); // An item of a list, with no key of its own.
    }
    String key = node instanceof FromDefinition ? "uri:" : node.getShortName() + ":";
    Place first = file.find(key, line);
    boolean twice = first.line() == line && line > 0 && textOf(file, line + 1).contains(key);
    if (twice && isOfAnother(StringHelper.after(textOf(file, line), key, "").strip(), node)) {
      return file.at(line + 1);
    }
    return first.line() <= line + 1 ? first : file.at(line);
  }

  private static String textOf(RouteFile file, int line) {
    return file.text().lines().skip(line - 1L).findFirst().orElse("");
  }

  /** Only a step with a single value gets the number of its own line. */
  private static boolean isOfAnother(String value, NamedNode node) {
    String start = value.replaceFirst("^[\"']", "").split("[\"'?,\\s]", 2)[0];
    return value.matches("\\{(?!\\{).*")
        || !node.toString().contains(start.replaceFirst("^#.*", ""));
  }
}
