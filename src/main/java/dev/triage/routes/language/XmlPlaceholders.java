package dev.triage.routes.language;

import dev.triage.config.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.w3c.dom.Element;

/** Reads the property placeholders of Camel, Spring and Blueprint, and takes them out of a file. */
final class XmlPlaceholders {
  private static final Pattern BEAN =
      Pattern.compile(".*(PlaceholderConfigurer|\\.PropertiesComponent)");

  private static final Pattern OPTIONAL =
      Pattern.compile("ignore(-resource-not-found=true|MissingLocation=true|ResourceNotFound)");

  private final Loading loading;

  XmlPlaceholders(Loading loading) {
    this.loading = loading;
  }

  void take(Element parent) {
    for (Element element : XmlDocument.childrenOf(parent)) {
      String name = element.getLocalName();
      String profile = element.getAttribute("profile").strip();
      if (name.equals("beans")
          && !profile.isEmpty()
          && !loading.properties.isActive(profile.split("[,;\\s]+"))) {
        parent.removeChild(element);
      } else if (name.matches("beans|camelContext")) {
        take(element);
      } else if (name.matches("propertyPlaceholder|property-placeholder")
          || BEAN.matcher(element.getAttribute("class")).matches()) {
        read(element);
        parent.removeChild(element);
      } else if (name.matches("(cm-)?properties") && !XmlDocument.isCamel(element)) {
        read(element); // A placeholder may refer to these, and so may a bean.
      }
    }
  }

  private void read(Element placeholder) {
    Place place = XmlDocument.placeOf(placeholder);
    List<String> locations = new ArrayList<>();
    XmlDocument.attributesOf(placeholder)
        .forEach(
            (name, value) -> {
              if (name.matches("(\\w+:)?locations?")) {
                locations.add(value);
              }
            });
    for (Element inner : XmlDocument.descendantsOf(placeholder, "*")) {
      String name = inner.getAttribute("name");
      switch (inner.getLocalName()) {
        case "propertiesLocation" -> locations.add(inner.getAttribute("path"));
        case "location" -> locations.add(inner.getTextContent());
        case "prop" -> loading.properties.addDefault(inner.getAttribute("key"), valueOf(inner));
        case "property" -> {
          if (inner.getParentNode().getLocalName().equals("default-properties")) {
            loading.properties.addDefault(name, valueOf(inner));
          } else if (name.matches("locations?")) {
            locations.add(inner.getAttribute("value"));
            XmlDocument.descendantsOf(inner, "value").forEach(it -> locations.add(valueOf(it)));
          }
        }
        default -> {}
      }
    }
    if (placeholder.hasAttribute("persistent-id")) {
      loading.properties.addFile(placeholder.getAttribute("persistent-id") + ".cfg", place);
    }
    boolean optional =
        Stream.concat(Stream.of(placeholder), XmlDocument.childrenOf(placeholder).stream())
            .anyMatch(it -> OPTIONAL.matcher(XmlDocument.attributesOf(it).toString()).find());
    readFiles(String.join(",", locations), optional, place);
  }

  /** {@code locations} are separated by commas. */
  void readFiles(String locations, boolean optional, Place place) {
    for (String location : locations.strip().split("\\s*,\\s*", -1)) {
      if (!location.matches("|(blueprint|ref):.*")
          && !loading.properties.addFile(location, place)
          && !optional) {
        loading.notes.add(
            "%s: the properties at %s are not found. Copy that file into the routes folder, or set them in application.properties."
                .formatted(place, location));
      }
    }
  }

  private static String valueOf(Element element) {
    return element.hasAttribute("value")
        ? element.getAttribute("value")
        : element.getTextContent().strip();
  }
}
