package dev.triage.routes.check;

import dev.triage.config.ConfigException;
import dev.triage.routes.language.RouteFile;
import dev.triage.routes.language.XmlDocument;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * A step, a route or a bean in a file's text.
 *
 * @param standIn what can take its place and does nothing
 */
record FilePart(int start, int end, String standIn) {
  private static final int DEEPEST = 200;

  /** By the key of the list that the part is in. */
  private static final Map<String, String> YAML_STAND_INS =
      Map.of(
          "",
          "{ beans: [] }",
          "steps",
          "{ stop: {} }",
          "beans",
          "{ name: unread, type: java.lang.Object }");

  private static final Pattern TAG =
      Pattern.compile(
          "(?s)<!--.*?-->|<!\\[CDATA\\[.*?]]>|<(/?)([\\w.-]+:)?([\\w.-]+)(?:\"[^\"]*+\"|'[^']*+'|[^>])*+>");

  /** The smallest part that has this line. Empty in Java, and in a file that is not well formed. */
  static Optional<FilePart> around(RouteFile file, int line) {
    List<FilePart> parts = new ArrayList<>();
    String name = file.path().toString();
    try {
      if (name.matches("(?is).*\\.ya?ml")) {
        new Compose(LoadSettings.builder().build())
            .composeString(file.text())
            .ifPresent(root -> yaml(root, "", file.text(), 0, parts));
      } else if (name.matches("(?is).*\\.xml")) {
        XmlDocument.parse(file);
        xml(file.text(), parts);
      }
    } catch (YamlEngineException | ConfigException | StackOverflowError e) {
      return Optional.empty();
    }
    return parts.stream()
        .filter(part -> lineAt(file, part.start) <= line && line <= lineAt(file, part.end - 1))
        .filter(part -> !part.textIn(file).equals(part.standIn))
        .min(Comparator.comparing(part -> part.end - part.start));
  }

  private static void yaml(Node node, String key, String text, int depth, List<FilePart> parts) {
    if (depth > DEEPEST || node.getAnchor().isPresent()) {
      return; // Aliases would lead here again.
    } else if (node instanceof MappingNode map) {
      for (NodeTuple entry : map.getValue()) {
        String name = entry.getKeyNode() instanceof ScalarNode word ? word.getValue() : "?";
        yaml(entry.getValueNode(), name, text, depth + 1, parts);
      }
    } else if (node instanceof SequenceNode list) {
      for (Node item : list.getValue()) {
        int start = text.offsetByCodePoints(0, item.getStartMark().orElseThrow().getIndex());
        int end = text.offsetByCodePoints(0, item.getEndMark().orElseThrow().getIndex());
        String written = text.substring(start, end).stripTrailing();
        String standIn = YAML_STAND_INS.get(key);
        if (standIn != null && !written.isEmpty() && item.getAnchor().isEmpty()) {
          parts.add(new FilePart(start, start + written.length(), standIn));
        }
        yaml(item, "?", text, depth + 1, parts);
      }
    }
  }

  private static final class OpenTag {
    final int start;
    final String name;
    int children;

    OpenTag(int start, String name) {
      this.start = start;
      this.name = name;
    }
  }

  private static void xml(String text, List<FilePart> parts) {
    Deque<OpenTag> open = new ArrayDeque<>();
    for (Matcher tag = TAG.matcher(text); tag.find(); ) {
      if (tag.group(3) == null) {
        continue;
      }
      if (tag.group(1).isEmpty()) {
        open.push(new OpenTag(tag.start(), tag.group(3)));
      }
      if (open.size() > 1 && (!tag.group(1).isEmpty() || tag.group().endsWith("/>"))) {
        OpenTag closed = open.pop();
        OpenTag parent = open.element();
        // The first tag in a route is its `from`, and in most other steps their expression.
        boolean step =
            parent.name.matches("otherwise|doTry|doFinally|multicast|pipeline|step")
                || (parent.children > 0
                    && parent.name.matches("route|when|filter|split|loop|doCatch|onException"));
        parent.children += closed.name.equals("description") ? 0 : 1;
        if (step) {
          parts.add(
              new FilePart(
                  closed.start,
                  tag.end(),
                  "<" + Objects.requireNonNullElse(tag.group(2), "") + "stop/>"));
        } else if (parent.name.matches("routes|camel|beans|blueprint|\\w+Context")) {
          parts.add(new FilePart(closed.start, tag.end(), ""));
        }
      }
    }
  }

  private static long lineAt(RouteFile file, int index) {
    return file.text().substring(0, index + 1).lines().count();
  }

  String textIn(RouteFile file) {
    return file.text().substring(start, end);
  }

  RouteFile takenFrom(RouteFile file) {
    String lines = textIn(file).replaceAll("[^\\r\\n]", "");
    return new RouteFile(
        file.path(),
        file.location(),
        file.text().substring(0, start) + standIn + lines + file.text().substring(end));
  }
}
