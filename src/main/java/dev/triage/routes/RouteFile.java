package dev.triage.routes;

import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.ResourceHelper;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * One route file's text, and places in it.
 *
 * @param location the name that Camel knows it by, which picks the loader by all that follows a dot
 */
record RouteFile(Path path, String location, String text) {
  private static final int DEEPEST = 200;

  static RouteFile of(Path folder, Path path, String text) {
    String name = folder.relativize(path).toString();
    return new RouteFile(
        path,
        name.matches("[^.]*(\\.camel)?\\.yaml") ? name : name.replace('.', '_') + ".yaml",
        text);
  }

  Resource resource() {
    return ResourceHelper.fromBytes(location, text.getBytes(StandardCharsets.UTF_8));
  }

  /** Empty if the file has only comments. */
  Optional<Node> root() {
    return new Compose(LoadSettings.builder().build()).composeString(text);
  }

  Place at(int line) {
    return new Place(path, Math.max(0, line));
  }

  /** The first line, from the one given, that has this text outside a comment; else that line. */
  Place find(String needle, int from) {
    List<String> lines = text.lines().toList();
    for (int line = Math.max(1, from); line <= lines.size(); line++) {
      String candidate = lines.get(line - 1);
      if (candidate.contains(needle) && !candidate.stripLeading().startsWith("#")) {
        return at(line);
      }
    }
    return at(from);
  }

  /**
   * Refuses what Camel would pass over, or get wrong, without a word.
   *
   * @return false if the file has only comments
   */
  boolean checkShape() {
    if (text.isBlank()) {
      throw at(0).error("the file is empty. Write a route in it, or delete it.");
    }
    Optional<Node> root;
    try {
      root = root();
    } catch (MarkedYamlEngineException e) {
      Place pasted = find("\u00A0", 0);
      if (pasted.line() > 0) {
        throw pasted.error("this line has a no-break space. Type an ordinary space in its place.");
      }
      throw at(lineOf(e.getProblemMark()))
          .error(
              "this is not valid YAML: "
                  + e.getProblem()
                  + ". Indent with spaces, and quote a value that starts with { or holds ': '.");
    } catch (YamlEngineException e) {
      throw at(0).error("this is not valid YAML: " + e.getMessage());
    }
    if (root.isPresent() && !(root.get() instanceof SequenceNode)) {
      throw at(lineOf(root.get().getStartMark()))
          .error(
              "a route file is a list: begin with `- route:`. Settings go in triage.yaml, at the"
                  + " top of the folder.");
    }
    root.ifPresent(node -> checkKeys(node, 0));
    for (String function : List.of("sum", "min", "max", "average")) {
      Place used = find("${" + function + "(", 0);
      if (used.line() > 0) {
        throw used.error(
            "Simple's "
                + function
                + " gets decimals wrong without a word. Compute it in a jslt: step.");
      }
    }
    return root.isPresent();
  }

  private void checkKeys(Node node, int depth) {
    if (depth > DEEPEST) {
      throw at(lineOf(node.getStartMark())).error("this is nested too deeply, or holds itself.");
    }
    if (node instanceof SequenceNode list) {
      list.getValue().forEach(item -> checkKeys(item, depth + 1));
    } else if (node instanceof MappingNode map) {
      Set<String> keys = new HashSet<>();
      for (NodeTuple entry : map.getValue()) {
        if (entry.getKeyNode() instanceof ScalarNode key && !keys.add(key.getValue())) {
          throw duplicate(key);
        }
        checkKeys(entry.getValueNode(), depth + 1);
      }
    }
  }

  private ConfigException duplicate(ScalarNode key) {
    return at(lineOf(key.getStartMark()))
        .error("`" + key.getValue() + "` is given twice. Keep one, or begin a new step with `- `.");
  }

  static int lineOf(Optional<Mark> mark) {
    return mark.map(at -> at.getLine() + 1).orElse(0);
  }
}
