package dev.triage.routes.adoption;

import dev.triage.config.Place;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The lines in which {@code check} says how a route was read, and what differs. */
final class Readings {
  private final Set<String> lines = new LinkedHashSet<>();

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not among the dependencies.
  void add(Place place, String format, Object... values) {
    lines.add(place + ": " + format.formatted(values));
  }

  void addAll(Readings others) {
    lines.addAll(others.lines);
  }

  List<String> lines() {
    return List.copyOf(lines);
  }

  /** Ends a line about a setting that triage.yaml may have too. */
  static String unless(boolean inSettings) {
    return inSettings ? " But triage.yaml wins." : "";
  }
}
