package dev.triage.routes;

import dev.triage.config.ConfigException;
import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import dev.triage.config.Secrets;
import dev.triage.routes.adoption.JmsBeans;
import dev.triage.routes.language.RouteFile;
import dev.triage.util.Variables;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.camel.spi.PropertiesFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.support.PropertiesLoaderUtils;

/** What a route's {{placeholders}} read. A value with a secret's name is masked from then on. */
final class Placeholders {
  /** These name route builders in jars. */
  static final List<String> BUILDERS =
      List.of("camel.main.routesBuilderClasses", "camel.main.basePackageScan");

  private Placeholders() {}

  static Properties read(
      Path folder, @Nullable String text, Secrets secrets, JmsBeans jms, Mistakes mistakes) {
    Path file = folder.resolve(RouteFolder.PROPERTIES);
    Properties properties = new Properties();
    try {
      properties.load(new StringReader(text == null ? "" : text));
    } catch (IOException | IllegalArgumentException e) {
      throw new ConfigException(file, 0, "it cannot be read: " + e.getMessage());
    }
    // Camel would start these builders before it is fitted for feeds.
    for (String name : BUILDERS) {
      if (properties.containsKey(name)) {
        properties.put("triage." + name, properties.remove(name));
      }
    }
    jms.readProperties(properties, new Place(file, 0));
    for (String name : properties.stringPropertyNames()) {
      if (name.matches(
              "camel\\.(?!(component|dataformat|language|beans|jms|activemq|springboot)\\.).*")
          || name.matches("camel\\.component\\.https?\\..*")) {
        Place place = placeOf(name, folder, text);
        mistakes.add(
            place.error(
                name + " is Triage's to set. Remove it; partners are set up in triage.yaml."));
        properties.remove(name);
        continue;
      }
      if (Secrets.isSensitive(name)) {
        secrets.add(properties.getProperty(name));
      }
    }
    properties.setProperty("camel.main.yamlDslCompactNotationWarn", "false");
    return properties;
  }

  static Place placeOf(String name, Path folder, @Nullable String text) {
    return new RouteFile(folder.resolve(RouteFolder.PROPERTIES), "", String.valueOf(text))
        .find(name, 0);
  }

  /** The fix for a placeholder that has no value. {@code problem} is in Camel's words. */
  static String howToSet(String name, String problem, Path folder) {
    if (name.contains(":") || problem.contains("function")) {
      return "Set it, or give it a default: {{env:NAME:default}}.";
    }
    return Stream.ofNullable(folder.toFile().listFiles())
        .flatMap(Stream::of)
        .filter(
            file ->
                file.getName().matches("(?!application\\.).*\\.(properties|cfg)")
                    && sets(file, name))
        .map(File::getName)
        .sorted()
        .findFirst()
        .map(file -> file + " has it, but is not read. Copy the line to application.properties.")
        .orElse(
            "Set it in application.properties, or give it a default: {{" + name + ":default}}.");
  }

  private static boolean sets(File file, String name) {
    try {
      return PropertiesLoaderUtils.loadProperties(new FileSystemResource(file)).containsKey(name);
    } catch (IOException | IllegalArgumentException e) {
      return false;
    }
  }

  /** The camel.* property that a failure names, if any. */
  static @Nullable String blamedFor(Throwable thrown, Properties properties) {
    String words = String.valueOf(thrown.getMessage());
    return properties.stringPropertyNames().stream()
        .filter(name -> name.startsWith("camel.") && words.contains(name))
        .max(Comparator.comparing(String::length))
        .orElse(null);
  }

  /** Makes {{env:NAME}} read these variables. */
  record Env(Map<String, String> env, Secrets secrets) implements PropertiesFunction {
    @Override
    public String getName() {
      return "env";
    }

    @Override
    @SuppressWarnings("NullAway") // Camel takes null as "not set", whatever its annotation says.
    public @Nullable String apply(String remainder) {
      String[] nameAndDefault = remainder.split(":", 2);
      String value = Variables.find(env, nameAndDefault[0]);
      if (value == null) {
        return nameAndDefault.length > 1 ? nameAndDefault[1] : null;
      }
      // A name such as TOKEN_URL is of an address, which dead letters need to show.
      if (Secrets.isSensitive(nameAndDefault[0]) && !value.contains("://")) {
        secrets.add(value);
      }
      secrets.learnUri(value);
      return value;
    }
  }
}
