package dev.triage.routes.language;

import dev.triage.config.Place;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A bean as it is written, whether or not its class is there. Each argument and property is a
 * string, another declaration, or a list of those.
 *
 * @param name empty for an inner bean
 */
public record BeanDeclaration(
    String name, String type, List<Object> arguments, Map<String, Object> properties, Place place) {
  /** As Camel writes a reference to another bean. */
  static final String REFERENCE = "#bean:";

  BeanDeclaration(String name, String type, Place place) {
    this(name, type, List.of(), Map.of(), place);
  }

  /** With each of its texts replaced, at any depth. */
  BeanDeclaration map(Function<String, Object> change) {
    Map<String, Object> changed = new LinkedHashMap<>();
    properties.forEach((key, value) -> changed.put(key, map(value, change)));
    return new BeanDeclaration(
        name, type, arguments.stream().map(it -> map(it, change)).toList(), changed, place);
  }

  private static Object map(Object value, Function<String, Object> change) {
    if (value instanceof List<?> list) {
      return list.stream().map(item -> map(item, change)).toList();
    }
    return value instanceof BeanDeclaration bean ? bean.map(change) : change.apply((String) value);
  }

  /** Leaves out the place, so that a copy in another file has the same text. */
  @Override
  public String toString() {
    return type + arguments + new TreeMap<>(properties);
  }
}
