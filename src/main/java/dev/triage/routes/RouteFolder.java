package dev.triage.routes;

import dev.triage.config.Config;
import dev.triage.config.ConfigException;
import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import dev.triage.config.SmallFile;
import dev.triage.routes.language.Languages;
import dev.triage.routes.language.RouteFile;
import dev.triage.routes.language.RouteLanguage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files of a routes folder, read at one moment. Two readings are equal if nothing that matters
 * has changed between them.
 *
 * @param routes the text of each route file
 * @param properties the text of application.properties
 * @param others a hash of triage.yaml, and of each file that a route or a setting names
 */
public record RouteFolder(
    Map<Path, String> routes, @Nullable String properties, Map<Path, Integer> others) {
  static final String PROPERTIES = "application.properties";

  private static final int DEPTH = 4;
  private static final int MOST_FILES = 2_000;

  private static final Pattern INCLUDE =
      Pattern.compile("(?:href|schemaLocation)\\s*=\\s*[\"'][^\"']*");

  public static RouteFolder read(Path folder) {
    Mistakes mistakes = new Mistakes();
    RouteFolder read = read(folder, new ArrayList<>(), mistakes);
    mistakes.throwIfAny();
    return read;
  }

  /** Adds the files that nothing uses to {@code unused}. */
  static RouteFolder read(Path folder, List<Path> unused, Mistakes mistakes) {
    List<Path> files = list(folder);
    Map<Path, String> texts = new LinkedHashMap<>();
    Map<Path, RouteLanguage> languages = new HashMap<>();
    for (Path file : files) {
      RouteLanguage language = Languages.of(file);
      if (language.accepts(file)) {
        languages.put(file, language);
        mistakes.check(() -> texts.put(file, language.text(file)));
        // A template may import another, so it is searched for names too.
      } else if (isTemplate(file) || file.equals(folder.resolve(PROPERTIES))) {
        mistakes.check(() -> texts.put(file, SmallFile.text(file, new Place(file, 0))));
      }
    }
    String mentions =
        Stream.concat(
                texts.values().stream(),
                files.stream().filter(RouteFolder::mayInclude).map(RouteFolder::namesIn))
            .flatMap(String::lines)
            .filter(line -> !line.stripLeading().startsWith("#") || line.contains("$schema="))
            .collect(Collectors.joining("\n"));
    Map<Path, String> routes = new LinkedHashMap<>();
    Map<Path, Integer> others = new LinkedHashMap<>();
    for (Path file : files) {
      String name = String.valueOf(file.getFileName());
      boolean settings = Config.isConfigFile(file) && folder.equals(file.getParent());
      String text = texts.get(file);
      RouteLanguage language = languages.get(file);
      boolean surely = language != null && text != null && language.isSurelyRoutes(file, text);
      // Blueprint names its NAME.cfg by a persistent-id.
      boolean named =
          !surely
              && (mentions.contains(name)
                  || mentions.contains(name.replaceFirst("(.*)\\.cfg$", "persistent-id=\"$1\"")));
      if (settings || named) {
        others.put(file, text != null ? text.hashCode() : hashOf(file));
      } else if (text != null && language != null) {
        routes.put(file, text);
      } else if (text == null || isTemplate(file)) {
        unused.add(file);
      }
    }
    return new RouteFolder(routes, texts.get(folder.resolve(PROPERTIES)), others);
  }

  /** XML is known by its content, so a file that a save has cut short would just lose its feeds. */
  public void checkKeeps(RouteFolder before) {
    for (Path file : before.routes.keySet()) {
      if (Languages.of(file) == Languages.XML && !routes.containsKey(file) && Files.exists(file)) {
        throw new ConfigException(
            file, 0, "it no longer has routes or beans. Put them back, or delete it.");
      }
    }
  }

  List<RouteFile> routeFiles(Path folder) {
    List<RouteFile> all = new ArrayList<>();
    routes.forEach(
        (path, text) -> {
          String location = Languages.of(path).locationOf(folder.relativize(path).toString());
          all.add(new RouteFile(path, location, text));
        });
    return all;
  }

  private static int hashOf(Path file) {
    return Arrays.asList(file.toFile().length(), file.toFile().lastModified()).hashCode();
  }

  private static boolean mayInclude(Path file) {
    return file.toString().matches("(?is).*\\.(xsl|xslt|xsd)");
  }

  /** The files that a stylesheet or a schema includes. It may be in any charset. */
  private static String namesIn(Path file) {
    try (Scanner xml = new Scanner(file, StandardCharsets.ISO_8859_1)) {
      return xml.findAll(INCLUDE).map(MatchResult::group).collect(Collectors.joining("\n"));
    } catch (IOException e) {
      return ""; // The step that names it reports that.
    }
  }

  private static boolean isTemplate(Path file) {
    return file.toString().endsWith(".jslt");
  }

  /** Hidden folders are left out: Git's, and the copies that Kubernetes keeps of a ConfigMap. */
  private static List<Path> list(Path folder) {
    Config.requireFolder(folder);
    List<Path> files = new ArrayList<>();
    try {
      list(folder, DEPTH, files);
    } catch (IOException | UncheckedIOException e) {
      throw new ConfigException(folder, 0, "this folder cannot be read: " + e.getMessage());
    }
    if (files.size() > MOST_FILES) {
      throw new ConfigException(
          folder,
          0,
          "it has over " + MOST_FILES + " files. Give the routes a folder of their own.");
    }
    return files;
  }

  private static void list(Path folder, int depth, List<Path> files) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      for (Path entry : entries.sorted().toList()) {
        boolean hidden = String.valueOf(entry.getFileName()).startsWith(".");
        if (!Files.isDirectory(entry) || (depth == 0 && !hidden)) {
          if (!hidden || entry.toString().matches("(?i).*\\.ya?ml")) {
            files.add(entry);
          }
        } else if (!hidden && files.size() <= MOST_FILES) {
          list(entry, depth - 1, files);
        }
      }
    }
  }
}
