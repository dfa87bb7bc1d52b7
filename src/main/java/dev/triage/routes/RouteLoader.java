package dev.triage.routes;

import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import dev.triage.routes.language.Beans;
import dev.triage.routes.language.Languages;
import dev.triage.routes.language.Loading;
import dev.triage.routes.language.PlainModel;
import dev.triage.routes.language.RouteFile;
import dev.triage.routes.language.RouteLanguage;
import dev.triage.routes.language.RouteProperties;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.camel.CamelContext;
import org.apache.camel.RouteConfigurationsBuilder;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;

/** Brings a folder's files into Camel's model, each through its language. */
final class RouteLoader implements AutoCloseable {
  private final RouteSources sources;
  private final Loading loading;
  private final Consumer<ConfigException> mistakes;
  private final List<RouteLanguage.Builders> read = new ArrayList<>();

  /**
   * @param oldXml rewrites an element in Camel's namespace that has an old spelling
   * @param mistakes is told of each, and loading goes on with the next file if it returns
   */
  RouteLoader(
      RouteSources sources,
      RouteProperties properties,
      Consumer<Element> oldXml,
      Consumer<ConfigException> mistakes) {
    this.sources = sources;
    this.mistakes = mistakes;
    this.loading = new Loading(sources.camel(), sources.files(), properties, oldXml, mistakes);
  }

  /** Parses and compiles the files. No bean is made yet. */
  void read() {
    for (RouteLanguage language : Languages.ALL) {
      List<RouteFile> files =
          sources.files().stream().filter(file -> Languages.of(file.path()) == language).toList();
      read.add(language.read(files, loading));
      for (RouteFile file : files) {
        attempt(() -> PlainModel.refuseInexact(file.code(), text -> file.find(text, 0)), null);
      }
    }
  }

  Beans beans() {
    return loading.beans;
  }

  /** Route configurations and templates come from all files first, since any file may use them. */
  void load() {
    CamelContext camel = sources.camel();
    Map<RoutesBuilder, Place> builders = new LinkedHashMap<>();
    read.forEach(language -> attempt(() -> builders.putAll(language.make()), null));
    builders.forEach(
        (builder, place) -> {
          if (builder instanceof RouteConfigurationsBuilder configurations) {
            attempt(() -> camel.addRoutesConfigurations(configurations), place);
          }
        });
    builders.forEach((builder, place) -> attempt(() -> camel.addRoutes(builder), place));
    builders.forEach((builder, place) -> attempt(() -> camel.addTemplatedRoutes(builder), place));
    PlainModel model = new PlainModel(loading, sources::placeOf);
    for (RouteDefinition route : ((ModelCamelContext) camel).getRouteDefinitions()) {
      attempt(() -> model.rewrite(route), sources.placeOf(route));
    }
  }

  /** Complete once Camel has started, since beans are made until then. */
  List<String> notes() {
    return loading.notes;
  }

  private interface Part {
    void run() throws Exception;
  }

  private void attempt(Part part, @Nullable Place place) {
    try {
      part.run();
    } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
      Place blamed = sources.lineThatThrew(e).orElse(place == null ? sources.fileOf(e) : place);
      mistakes.accept(sources.explain(e, blamed));
    }
  }

  @Override
  public void close() {
    loading.close();
  }
}
