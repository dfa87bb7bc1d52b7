package dev.triage.routes.language;

import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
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

/** A route file as a tree of YAML nodes. */
public record YamlDocument(RouteFile file) {
  private static final int DEEPEST = 200;

  /** Empty if the file has only comments. */
  Optional<Node> root() {
    return new Compose(LoadSettings.builder().build()).composeString(file.text());
  }

  /**
   * Refuses what Camel would pass over, or get wrong, without a word.
   *
   * @return empty if the file has only comments
   */
  Optional<Node> checked() {
    if (file.text().isBlank()) {
      throw file.at(0).error("the file is empty. Write a route in it, or delete it.");
    }
    Optional<Node> root;
    try {
      root = root();
    } catch (MarkedYamlEngineException e) {
      Place pasted = file.find("\u00A0", 0);
      if (pasted.line() > 0) {
        throw pasted.error("this line has a no-break space. Type an ordinary space in its place.");
      }
      throw file.at(lineOf(e.getProblemMark()))
          .error(
              "this is not valid YAML: "
                  + e.getProblem()
                  + ". Indent with spaces, and quote a value that starts with { or holds ': '.");
    } catch (YamlEngineException e) {
      throw file.at(0).error("this is not valid YAML: " + e.getMessage());
    }
    if (root.isPresent() && !(root.get() instanceof SequenceNode)) {
      throw file.at(lineOf(root.get().getStartMark()))
          .error(
              "a route file is a list: begin with `- route:`. Settings go in triage.yaml, at the"
                  + " top of the folder.");
    }
    root.ifPresent(node -> checkKeys(node, 0));
    return root;
  }

  private void checkKeys(Node node, int depth) {
    if (depth > DEEPEST) {
      throw file.at(lineOf(node.getStartMark()))
          .error("this is nested too deeply, or holds itself.");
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
    return file.at(lineOf(key.getStartMark()))
        .error("`" + key.getValue() + "` is given twice. Keep one, or begin a new step with `- `.");
  }

  public static int lineOf(Optional<Mark> mark) {
    return mark.map(at -> at.getLine() + 1).orElse(0);
  }
}
