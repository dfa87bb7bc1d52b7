package dev.triage.routes.language;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The route languages. */
public final class Languages {
  public static final RouteLanguage YAML = new YamlLanguage();
  public static final RouteLanguage XML = new XmlLanguage();
  public static final RouteLanguage JAVA = new JavaLanguage();

  /** In the order in which they are read: a Java class may be a bean that XML has declared. */
  public static final List<RouteLanguage> ALL = List.of(YAML, XML, JAVA);

  /** The name that a stack trace gives for the loader of the folder's own classes. */
  public static final String CLASS_LOADER = JavaSources.NAME;

  private Languages() {}

  /** The language of a route file. */
  public static RouteLanguage of(Path file) {
    String name = file.toString().toLowerCase(Locale.ROOT);
    return name.endsWith(".xml") ? XML : name.endsWith(".java") ? JAVA : YAML;
  }
}
