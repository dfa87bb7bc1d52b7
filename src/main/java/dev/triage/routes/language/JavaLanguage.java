package dev.triage.routes.language;

import dev.triage.config.ConfigException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Camel's Java DSL: sources in the folder, and the builders in jars that a file names. */
final class JavaLanguage implements RouteLanguage {
  @Override
  public boolean accepts(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    return name.endsWith(".java") && !name.endsWith("-info.java");
  }

  /**
   * Camel takes it from a stack trace, which has no folders, and it goes into a URI before that.
   */
  @Override
  public String locationOf(String pathInFolder) {
    String name = pathInFolder.replaceAll("[/\\\\]", ".");
    return name.matches("[\\w.$-]+")
        ? name
        : Integer.toHexString(pathInFolder.hashCode()) + name.replaceAll("[^\\w.]", "_");
  }

  @Override
  public Builders read(List<RouteFile> files, Loading loading) {
    JavaBuilders builders = new JavaBuilders(loading);
    if (!files.isEmpty()) {
      loading.attempt(() -> compile(files, builders, loading));
    }
    loading.attempt(builders::declareNamed);
    return builders::make;
  }

  private static void compile(List<RouteFile> files, JavaBuilders builders, Loading loading) {
    if (ModuleLayer.boot().findModule("jdk.compiler").isEmpty()) {
      throw files
          .get(0)
          .at(0)
          .error(
              "a Java source needs a compiler, and this Java has none. Set JAVA_HOME to a JDK, or"
                  + " put the compiled class in a jar in lib/.");
    }
    for (RouteFile file : files) {
      if (file.text().isBlank()) {
        throw file.at(0).error("the file is empty. Write a route in it, or delete it.");
      }
    }
    JavaSources sources = new JavaSources();
    List<ConfigException> errors = sources.compile(files);
    errors.forEach(loading.mistakes);
    if (errors.isEmpty()) {
      loading.camel.getClassResolver().addClassLoader(sources);
      loading.container().factory.setBeanClassLoader(sources);
      builders.declare(sources.classes());
    }
  }
}
