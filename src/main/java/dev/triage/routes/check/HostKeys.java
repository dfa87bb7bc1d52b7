package dev.triage.routes.check;

import dev.triage.camel.definition.Definitions;
import dev.triage.config.Place;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.NamedNode;
import org.apache.camel.component.file.remote.SftpComponent;
import org.apache.camel.model.FromDefinition;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.PollDefinition;
import org.apache.camel.model.PollEnrichDefinition;
import org.apache.camel.model.ProcessorDefinition;

/** Warns of each SFTP endpoint that accepts any host key, which is Camel's default. */
public final class HostKeys {
  private static final Pattern OPTION =
      Pattern.compile("(?i)[?&]strict-?Host-?Key-?Checking=(?:RAW[({])?([^&)}]*)");

  /** JSch takes any other value, such as `true`, for `no`. Camel answers `ask` with a refusal. */
  private static final Set<String> STRICT = Set.of("yes", "ask");

  private HostKeys() {}

  /** Once Camel has started, and has set the options of its components. */
  public static List<String> warnings(CamelContext camel, Function<NamedNode, Place> places) {
    return ((ModelCamelContext) camel)
        .getRouteDefinitions().stream()
            .flatMap(
                route ->
                    Stream.concat(Stream.of(route.getInput()), Definitions.descendantsOf(route)))
            .filter(node -> !Definitions.isDisabled(node))
            .filter(node -> acceptsAnyKey(camel, StepChecks.placeholdersFilled(camel, uriOf(node))))
            .map(
                node ->
                    places.apply(node)
                        + ": this SFTP endpoint accepts any host key, so another server could pose as the"
                        + " real one. Add `strictHostKeyChecking=yes&knownHostsFile=FILE`, and put the"
                        + " server's key in that file.")
            .distinct()
            .toList();
  }

  private static String uriOf(NamedNode node) {
    String uri = null;
    if (node instanceof FromDefinition from) {
      uri = from.getEndpointUri();
    } else if (node instanceof PollDefinition poll) {
      uri = poll.getUri();
    } else if (node instanceof PollEnrichDefinition poll && poll.getExpression() != null) {
      uri = poll.getExpression().getExpression();
    } else if (node instanceof ProcessorDefinition<?> step) {
      uri = Definitions.uriOf(step);
    }
    return Objects.requireNonNullElse(uri, "");
  }

  private static boolean acceptsAnyKey(CamelContext camel, String written) {
    Object named =
        written.startsWith("ref:")
            ? camel.getRegistry().lookupByName(written.replaceFirst("ref:(//)?", ""))
            : null;
    String uri = named instanceof Endpoint endpoint ? endpoint.getEndpointUri() : written.strip();
    String scheme = uri.split(":", 2)[0];
    Object component =
        scheme.equals("sftp")
            ? camel.getComponent(scheme, true, false)
            : camel.hasComponent(scheme);
    Matcher option = OPTION.matcher(uri);
    return component instanceof SftpComponent sftp
        && !STRICT.contains(
            option.find() ? option.group(1) : String.valueOf(sftp.getStrictHostKeyChecking()));
  }
}
