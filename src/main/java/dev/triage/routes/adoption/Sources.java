package dev.triage.routes.adoption;

import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;

/** What adoption needs to know of the files that the routes came from. */
public interface Sources {
  CamelContext camel();

  Place placeOf(@Nullable NamedNode node);

  /** The text with its placeholders filled in. */
  String resolve(String text, NamedNode node);

  /** Reports whatever the unit throws as a mistake at the node, and then gives false. */
  boolean check(NamedNode node, Runnable unit);

  Mistakes mistakes();

  /** Camel keeps no line for an error handler. */
  Place placeOfErrorHandler(RouteDefinition route);

  boolean isYaml(RouteDefinition route);
}
