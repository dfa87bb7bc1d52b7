package dev.triage.routes.language;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** The beans that a folder's files declare, as data. */
public final class Beans {
  /** The jms and activemq components that builders set up. Known once the routes are loaded. */
  public final List<BeanDeclaration> addedByBuilders = new ArrayList<>();

  private final List<BeanDeclaration> all = new ArrayList<>();
  private final Set<String> dropped = new HashSet<>();
  private final CamelContext camel;

  Beans(CamelContext camel) {
    this.camel = camel;
  }

  void declare(BeanDeclaration bean) {
    all.add(bean);
  }

  /** With their references followed, and those placeholders filled in that are set. */
  public List<BeanDeclaration> declared() {
    return all.stream().map(bean -> followed(bean, Set.of())).toList();
  }

  /** The bean is never made. Call before the routes are loaded. */
  public void drop(String name) {
    dropped.add(name);
  }

  boolean isDropped(String name) {
    return dropped.contains(name);
  }

  /** As {@link #declared} gives it. Throws if files disagree about it and none is {@code near}. */
  Optional<BeanDeclaration> find(String name, @Nullable Path near) {
    List<BeanDeclaration> named = named(name, near);
    for (BeanDeclaration other : named) {
      if (!other.toString().equals(named.get(0).toString())) {
        throw other
            .place()
            .error(
                "another bean is named %s too, at %s. Rename one."
                    .formatted(name, named.get(0).place()));
      }
    }
    return named.stream().findFirst().map(bean -> followed(bean, Set.of()));
  }

  private List<BeanDeclaration> named(String name, @Nullable Path near) {
    List<BeanDeclaration> named = all.stream().filter(it -> it.name().equals(name)).toList();
    List<BeanDeclaration> own =
        named.stream().filter(it -> it.place().file().equals(near)).toList();
    return own.isEmpty() ? named : own;
  }

  private BeanDeclaration followed(BeanDeclaration bean, Set<String> around) {
    Set<String> visited = new HashSet<>(around);
    visited.add(bean.name());
    return bean.map(
        text -> {
          String name = text.replaceFirst("^#(bean:)?", "");
          List<BeanDeclaration> named =
              name.equals(text) || visited.contains(name)
                  ? List.of()
                  : named(name, bean.place().file());
          return named.isEmpty() ? filled(text) : followed(named.get(0), visited);
        });
  }

  private String filled(String text) {
    try {
      return Objects.requireNonNullElse(camel.resolvePropertyPlaceholders(text), text);
    } catch (RuntimeException e) {
      return text; // It is reported if the bean is made.
    }
  }
}
