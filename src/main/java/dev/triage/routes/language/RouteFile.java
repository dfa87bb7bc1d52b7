package dev.triage.routes.language;

import dev.triage.config.Place;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.ResourceHelper;

/**
 * One route file's text, and places in it.
 *
 * @param location the name that Camel knows it by
 */
public record RouteFile(Path path, String location, String text) {
  /** The text as it is searched: without the comments of its language, and with all its lines. */
  public String code() {
    String name = path.toString().toLowerCase(Locale.ROOT);
    String comment =
        name.endsWith(".xml")
            ? "(?s)<!--.*?-->"
            : name.endsWith(".java") ? "(?m)^\\h*(//.*|/\\*(?s:.*?)\\*/)" : "(?m)^\\h*#.*";
    return Pattern.compile(comment)
        .matcher(text)
        .replaceAll(found -> found.group().replaceAll("[^\\r\\n]", ""));
  }

  public Place at(int line) {
    return new Place(path, Math.max(0, line));
  }

  /** The first line, from the one given, that has this text outside a comment; else that line. */
  public Place find(String needle, int from) {
    List<String> lines = code().lines().toList();
    for (int line = Math.max(1, from); line <= lines.size(); line++) {
      if (lines.get(line - 1).contains(needle)) {
        return at(line);
      }
    }
    return at(from);
  }

  /** Other text for Camel to read under this file's name. */
  Resource resource(String content) {
    return ResourceHelper.fromBytes(location, content.getBytes(StandardCharsets.UTF_8));
  }
}
