package dev.triage.routes.language;

import static org.apache.camel.dsl.yaml.common.YamlDeserializerSupport.nodeAt;

import dev.triage.camel.http.HttpTarget;
import dev.triage.camel.uri.EndpointSteps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.camel.CamelContext;
import org.apache.camel.dsl.yaml.common.YamlDeserializerSupport;
import org.apache.camel.dsl.yaml.common.YamlSupport;
import org.apache.camel.util.StringHelper;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * The {@code parameters} of YAML steps, as written. Camel joins them to the step's {@code uri} with
 * no encoding, and turns a name such as api-version into apiVersion.
 */
public final class UriParameters {
  private static final Set<String> SENDING = Set.of("to", "toD", "wireTap");

  private record Written(Node step, String uri, MappingNode parameters, boolean dynamic) {}

  private final CamelContext camel;
  private final Map<String, Written> byJoinedUri = new HashMap<>();

  public UriParameters(CamelContext camel) {
    this.camel = camel;
  }

  /** Call with files that Camel has loaded, and so has found sound. */
  public void read(List<RouteFile> files) {
    files.stream()
        .filter(file -> Languages.of(file.path()) == Languages.YAML)
        .forEach(file -> new YamlDocument(file).root().ifPresent(this::collect));
  }

  private void collect(Node node) {
    if (node instanceof SequenceNode list) {
      list.getValue().forEach(this::collect);
    } else if (node instanceof MappingNode map) {
      for (NodeTuple entry : map.getValue()) {
        if (entry.getKeyNode() instanceof ScalarNode key
            && SENDING.contains(key.getValue())
            && entry.getValueNode() instanceof MappingNode step) {
          add(step, !key.getValue().equals("to"));
        }
        collect(entry.getValueNode());
      }
    }
  }

  private void add(MappingNode step, boolean dynamic) {
    if (nodeAt(step, "/uri") instanceof ScalarNode uri
        && nodeAt(step, "/parameters") instanceof MappingNode map) {
      byJoinedUri.put(
          YamlSupport.createEndpointUri(
              camel, step, uri.getValue(), YamlDeserializerSupport.asScalarMap(map)),
          new Written(step, uri.getValue(), map, dynamic));
    }
  }

  /** An HTTP URI with each of its {@code parameters} encoded. Call while its step is built. */
  public String exact(String joined) {
    Written written = byJoinedUri.get(joined);
    if (written == null) {
      return joined;
    }
    Map<String, Object> parameters = new TreeMap<>();
    for (NodeTuple entry : written.parameters().getValue()) {
      String name = YamlDeserializerSupport.asText(entry.getKeyNode());
      String option = StringHelper.dashToCamelCase(name);
      if (!(entry.getValueNode() instanceof ScalarNode scalar)) {
        return joined;
      } else if (HttpTarget.isOption(option)) {
        parameters.put(option, scalar.getValue());
        continue;
      }
      // An optional placeholder that is not set takes its parameter with it.
      String value =
          camel.getCamelContextExtension().resolvePropertyPlaceholders(scalar.getValue(), true);
      String text = Objects.requireNonNullElse(HttpTarget.insideRaw(value), value);
      if (!text.startsWith("{{?")) {
        parameters.put(
            HttpTarget.encode(camel.resolvePropertyPlaceholders(name)),
            written.dynamic()
                ? EndpointSteps.encodeAroundExpressions(text)
                : HttpTarget.encode(text));
      }
    }
    return YamlSupport.createEndpointUri(camel, written.step(), written.uri(), parameters);
  }
}
