package dev.triage.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.triage.config.Config;
import dev.triage.config.Secrets;
import dev.triage.util.Variables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Gives a value to each variable that is not set and that only production needs: those of logins
 * and alerts in triage.yaml, and any with a secret's name. Another one that is missing stays a
 * mistake, since its value would change what the routes do.
 */
final class StandInVariables {
  /** It is fit to sign webhooks with, too. */
  static final String SECRET = "whsec_StandInStandInStandInStandInStandIn0";

  private static final String ADDRESS = "https://stand-in.invalid";
  private static final Pattern WITHOUT_DEFAULT = Pattern.compile("\\{\\{env:([^:{}]+)}}");
  private static final Pattern ROUTES_AND_SETTINGS =
      Pattern.compile("(?i).*\\.(ya?ml|xml|java|properties)");

  private final Map<String, String> env;

  private StandInVariables(Map<String, String> given) {
    this.env = new HashMap<>(given);
  }

  /** What cannot be read is passed over, and the loader reports it. */
  static Map<String, String> addTo(Map<String, String> given, Path folder) {
    StandInVariables all = new StandInVariables(given);
    try (Stream<Path> tree = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files =
          tree.filter(
                  it ->
                      ROUTES_AND_SETTINGS.matcher(it.toString()).matches()
                          && Files.isRegularFile(it))
              .toList();
      for (Path file : files) {
        if (Config.isConfigFile(file)) {
          all.fillSettings(
              "", new Load(LoadSettings.builder().build()).loadFromString(Files.readString(file)));
        }
      }
      for (Path file : files) {
        all.fill(Files.readString(file, ISO_8859_1), false, StandInVariables::isOfSecret);
      }
      return all.env;
    } catch (IOException | UncheckedIOException | YamlEngineException e) {
      return all.env;
    }
  }

  /** A name such as TOKEN_URL is of an address. */
  private static boolean isOfSecret(String variable) {
    return Secrets.isSensitive(variable) && !variable.matches("(?i).*ur[il]");
  }

  private void fillSettings(String path, @Nullable Object node) {
    if (path.length() > 1_000) {
      return; // An alias can refer to itself.
    } else if (node instanceof Map<?, ?> map) {
      map.forEach((key, value) -> fillSettings(path + "/" + key, value));
    } else if (node instanceof List<?> list) {
      list.forEach(item -> fillSettings(path + "/-", item));
    } else if (node instanceof String text
        && path.matches("(?i)/partners/[^/]+/(auth|sign|tls)/.*|/alerts/(to|link).*")) {
      fill(text, path.matches("(?i)/alerts/.*|.*url"), variable -> true);
    }
  }

  private void fill(String text, boolean isAddress, Predicate<String> wanted) {
    for (Matcher found = WITHOUT_DEFAULT.matcher(text); found.find(); ) {
      String variable = found.group(1);
      if (wanted.test(variable) && Variables.find(env, variable) == null) {
        String inAddress =
            found.start() == 0
                ? ADDRESS
                : text.charAt(found.start() - 1) == ':' ? "1025" : "stand-in";
        env.put(variable, isAddress ? inAddress : SECRET);
      }
    }
  }
}
