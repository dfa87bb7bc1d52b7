package dev.triage.routes.adoption;

import java.util.List;
import org.apache.camel.model.RouteDefinition;

/**
 * A feed as adoption sees it.
 *
 * @param routes its own first, and then each that it can reach
 */
public record Feed(
    String name, String queue, ConsumerOptions options, List<RouteDefinition> routes) {
  RouteDefinition route() {
    return routes.get(0);
  }
}
