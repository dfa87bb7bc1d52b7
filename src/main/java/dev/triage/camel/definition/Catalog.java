package dev.triage.camel.definition;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.config.Spelling;
import dev.triage.util.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.NoSuchEndpointException;
import org.apache.camel.NoSuchLanguageException;
import org.apache.camel.util.ObjectHelper;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** What Camel has beyond the bundled jars, and how to get it. */
public final class Catalog {
  private static final Pattern DATA_FORMAT =
      Pattern.compile(
          "Data format '([\\w-]+)' could not be created|Cannot find data format with name: (\\S+)");
  private static final Pattern COMPONENT =
      Pattern.compile("cannot find component with name ([\\w-]+)");
  private static final Pattern NAMED_JAR = Pattern.compile("Add (camel-[\\w-]+) to classpath");
  private static final Pattern PACKAGE =
      Pattern.compile(
          "org\\.apache\\.camel\\.(?:builder\\.(component|endpoint)|component\\.(\\w+))\\b");
  private static final Pattern FUNCTION = Pattern.compile("Unknown function: (\\w+)");

  private Catalog() {}

  /** The problem and its fix, if the failure is for want of a part of Camel. */
  public static Optional<String> explain(Throwable thrown) {
    var endpoint = ObjectHelper.getException(NoSuchEndpointException.class, thrown);
    var language = ObjectHelper.getException(NoSuchLanguageException.class, thrown);
    if (endpoint != null) {
      return Optional.of(missingComponent(Schemes.schemeOf(endpoint.getUri())));
    } else if (language != null) {
      return Optional.of(missing("languages", "language", language.getLanguage()));
    }
    String words = String.valueOf(ExceptionUtils.getRootCause(thrown).getMessage());
    Matcher format = DATA_FORMAT.matcher(words);
    if (format.find()) {
      String name = format.group(1) != null ? format.group(1) : format.group(2);
      return Optional.of(missing("dataformats", "data format", name));
    }
    Matcher component = COMPONENT.matcher(words);
    if (component.find()) {
      return Optional.of(missingComponent(component.group(1)));
    }
    Matcher jar = NAMED_JAR.matcher(words);
    return jar.find()
        ? Optional.of("this needs " + jar.group(1) + ". " + howToAdd(jar.group(1)))
        : Optional.empty();
  }

  public static String missingComponent(String scheme) {
    return scheme.matches("[\\w+-]+")
        ? missing("components", "scheme", scheme)
        : "this is no endpoint. Begin it with a scheme, such as https: or direct:.";
  }

  private static String missing(String folder, String kind, String name) {
    List<String> known = read(folder + ".properties").lines().toList();
    if (!known.contains(name)) {
      return "Camel has no %s `%s`.%s If it is your own, put its jar in lib/ beside the launcher."
          .formatted(kind, name, Spelling.didYouMean(name, known));
    }
    return "the %s `%s` is not bundled. %s"
        .formatted(kind, name, howToAdd(artifactOf(folder, name)));
  }

  /** The artifact of Camel's that has this Java package, as far as its name shows. */
  public static Optional<String> artifactOf(String javaPackage) {
    Matcher name = PACKAGE.matcher(javaPackage);
    if (!name.lookingAt()) {
      return Optional.empty();
    } else if (name.group(1) != null) {
      return Optional.of("camel-" + name.group(1) + "dsl");
    }
    return read("components.properties")
        .lines()
        .filter(name.group(2)::equals)
        .map(scheme -> artifactOf("components", scheme))
        .findFirst();
  }

  private static String artifactOf(String folder, String name) {
    return Json.read(read(folder + "/" + name + ".json"), JsonNode.class)
        .findValue("artifactId")
        .asText();
  }

  public static String howToAdd(String artifact) {
    String pom = Path.of(System.getProperty("triage.home", ""), "lib", "pom.xml").toString();
    return "Put it in lib/ with this command, and start Triage again: mvn -f %s -Dadd=%s"
        .formatted(
            pom.matches("[\\w./-]+") ? pom : "'" + pom.replace("'", "'\\''") + "'", artifact);
  }

  /** A suggestion, if these words of Simple's are about a misspelt function. */
  public static String likelyFunction(String complaint) {
    Matcher unknown = FUNCTION.matcher(complaint);
    if (!unknown.find()) {
      return "";
    }
    List<String> names = new ArrayList<>(List.of("urlEncode", "urlRaw"));
    Json.read(read("languages/simple.json"), JsonNode.class)
        .path("functions")
        .fieldNames()
        .forEachRemaining(name -> names.add(name.replaceFirst("\\W.*", "")));
    return names.contains(unknown.group(1)) ? "" : Spelling.didYouMean(unknown.group(1), names);
  }

  private static String read(String name) {
    try (InputStream in = Catalog.class.getResourceAsStream("/org/apache/camel/catalog/" + name)) {
      return new String(Objects.requireNonNull(in, name).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
