package dev.triage.routes.language;

import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;

/** What the languages share while one version of a folder is loaded, and until it is closed. */
public final class Loading implements AutoCloseable {
  /**
   * Route builders that a file asks for.
   *
   * @param chosen whether a class in a package is meant
   * @param errorHandler that of the context that names them, for routes without one; or empty
   */
  record NamedBuilders(
      Kind kind, String name, Predicate<Class<?>> chosen, String errorHandler, Place place) {
    enum Kind {
      BEAN,
      CLASS,
      PACKAGE
    }
  }

  public final Beans beans;
  public final List<String> notes = new ArrayList<>();

  final CamelContext camel;
  final List<RouteFile> files;
  final RouteProperties properties;
  final Consumer<Element> oldXml;
  final Consumer<ConfigException> mistakes;

  /** Builders that are named, as they must be to run from a jar: beans, classes and packages. */
  final List<NamedBuilders> named = new ArrayList<>();

  private @Nullable BeanContainer container;

  /**
   * @param oldXml rewrites an element in Camel's namespace that has an old spelling
   * @param mistakes is told of each, and loading goes on with the next file if it returns
   */
  public Loading(
      CamelContext camel,
      List<RouteFile> files,
      RouteProperties properties,
      Consumer<Element> oldXml,
      Consumer<ConfigException> mistakes) {
    this.camel = camel;
    this.files = files;
    this.properties = properties;
    this.oldXml = oldXml;
    this.mistakes = mistakes;
    this.beans = new Beans(camel);
  }

  /** Made on first use, since a folder of YAML needs none. */
  BeanContainer container() {
    if (container == null) {
      container = new BeanContainer(camel, files, beans, properties, notes);
    }
    return container;
  }

  /** Runs one file's or one builder's part of the load. */
  void attempt(Runnable part) {
    try {
      part.run();
    } catch (ConfigException e) {
      mistakes.accept(e);
    }
  }

  /** Call once Camel has stopped. */
  @Override
  public void close() {
    if (container != null) {
      container.close();
    }
  }
}
