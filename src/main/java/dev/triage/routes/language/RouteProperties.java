package dev.triage.routes.language;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.config.SmallFile;
import dev.triage.util.Text;
import dev.triage.util.Variables;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.PropertiesComponent;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Profiles;
import org.springframework.util.PlaceholderResolutionException;
import org.springframework.util.PropertyPlaceholderHelper;

/**
 * One set of properties for Camel's {{name}} and Spring's ${name}. The environment comes first,
 * then application.properties, then the files that placeholders name, and then their defaults.
 */
public final class RouteProperties {
  /** Simple's expressions stand in beans and endpoints too, and are no placeholders. */
  private static final Pattern SIMPLE =
      Pattern.compile(
          "\\$\\{(?=(date|file|bean):|(in\\.)?(body|headers?)\\b|exchange(Id|Property)\\b)");

  private final CamelContext camel;
  private final Path folder;
  private final Collection<Path> files;
  private final Map<String, String> env;
  private final Secrets secrets;
  private final Map<String, String> added = new LinkedHashMap<>();

  /** {@code files} are those of the folder that another file mentions. */
  public RouteProperties(
      CamelContext camel,
      Path folder,
      Collection<Path> files,
      Map<String, String> env,
      Secrets secrets) {
    this.camel = camel;
    this.folder = folder;
    this.files = files;
    this.env = env;
    this.secrets = secrets;
  }

  Path ownFile() {
    return folder.resolve("application.properties");
  }

  @Nullable String get(String name) {
    String value = Variables.find(env, name);
    if (value == null && !name.contains(":")) {
      value = camel.getPropertiesComponent().resolveProperty(name).orElse(added.get(name));
    }
    if (value != null) {
      learn(name, value);
    }
    return value;
  }

  /** Has the value masked, if its name is a secret's. */
  void learn(String name, String value) {
    if (Secrets.isSensitive(name) && !value.contains("://") && !value.contains("${")) {
      secrets.add(value);
    }
    secrets.learnUri(value);
  }

  /** Fills in Spring's placeholders. Throws PlaceholderResolutionException if one is not set. */
  String fill(String text) {
    return new PropertyPlaceholderHelper("${", "}", ":", '\\', false)
        .replacePlaceholders(SIMPLE.matcher(text).replaceAll("\\\\$0"), this::get);
  }

  String fill(String text, Place place) {
    try {
      return fill(text);
    } catch (PlaceholderResolutionException e) {
      throw notSet(e, place);
    }
  }

  static ConfigException notSet(PlaceholderResolutionException thrown, Place place) {
    return place.error(
        "the property "
            + thrown.getPlaceholder()
            + " is not set. Set it in application.properties.");
  }

  String fillIfSet(String text) {
    try {
      return fill(text);
    } catch (IllegalArgumentException e) {
      return text;
    }
  }

  /** Whether one of Spring's profile expressions holds. */
  boolean isActive(String... profiles) {
    String active = Objects.requireNonNullElse(get("spring.profiles.active"), "default");
    return Profiles.of(profiles).matches(List.of(active.strip().split("\\s*,\\s*"))::contains);
  }

  void addDefault(String name, String value) {
    added.putIfAbsent(name, value);
  }

  /**
   * Reads the file at a location, or else the folder's file of the same name: a location is mostly
   * one in the application that the routes came from.
   *
   * @return false if there is none
   */
  boolean addFile(String location, Place namedAt) {
    String path = fillIfSet(location).replaceFirst("^(classpath\\*?|file):(//(?=/))?", "");
    path = path.replaceFirst(";.*", "");
    Path file = find(location.startsWith("file:") ? path : path.replaceFirst("^/", ""));
    if (file == null) {
      return false;
    }
    byte[] bytes = SmallFile.bytes(file, namedAt);
    String text = Objects.requireNonNullElse(Text.utf8(bytes), new String(bytes, ISO_8859_1));
    Properties read = new Properties();
    try {
      read.load(new StringReader(Text.withoutByteOrderMark(text)));
    } catch (IOException | IllegalArgumentException e) {
      throw new ConfigException(file, 0, "it cannot be read: " + e.getMessage());
    }
    read.stringPropertyNames().forEach(name -> added.put(name, read.getProperty(name)));
    return true;
  }

  private @Nullable Path find(String path) {
    File given = path.startsWith("/") ? new File(path) : new File(folder.toFile(), path);
    return given.isFile()
        ? given.toPath()
        : Stream.concat(files.stream(), Stream.of(ownFile()))
            .filter(it -> it.toFile().getName().equals(given.getName()) && Files.exists(it))
            .findFirst()
            .orElse(null);
  }

  /** Gives Camel the files' properties and the defaults. */
  void publish() {
    PropertiesComponent component = camel.getPropertiesComponent();
    Properties own = component.loadProperties();
    added.forEach(
        (name, value) -> {
          if (!own.containsKey(name)) {
            String filled = fillIfSet(value);
            learn(name, filled);
            component.addInitialProperty(name, filled);
          }
        });
  }
}
