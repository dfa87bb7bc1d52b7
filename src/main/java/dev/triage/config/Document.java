package dev.triage.config;

import dev.triage.util.Variables;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** A YAML file, and the environment that fills its placeholders. */
final class Document {
  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\{\\{(?:env:([^:{}]+)(?::(.*?))?|[A-Za-z ][\\w.: -]*)}}");

  /** In the indentation or after a key, where YAML takes it for a letter. */
  private static final Pattern NO_BREAK_SPACE =
      Pattern.compile("(?m)^[ -]*+(?:[\\w-]++: ?)?\\x{A0}");

  final Path file;
  final Mistakes mistakes;
  private final Map<String, String> env;

  Document(Path file, Map<String, String> env, Mistakes mistakes) {
    this.mistakes = mistakes;
    this.file = file;
    this.env = env;
  }

  Setting parse(String text) {
    Matcher pasted = NO_BREAK_SPACE.matcher(text);
    if (pasted.find()) {
      throw new ConfigException(
          file,
          (int) text.substring(0, pasted.end()).lines().count(),
          "this line has a no-break space, as text from a web page does. Type a plain space.");
    }
    LoadSettings settings =
        LoadSettings.builder().setSchema(new CoreSchema()).setAllowNonScalarKeys(true).build();
    try {
      return new Compose(settings)
          .composeString(text)
          .map(root -> new Setting(this, "", root, root))
          .orElse(Setting.ABSENT);
    } catch (MarkedYamlEngineException e) {
      // The library's own message quotes the line, which may hold a secret.
      int line = e.getProblemMark().map(Mark::getLine).orElse(-1) + 1;
      String source = text.lines().skip(Math.max(0, line - 1)).findFirst().orElse("");
      throw new ConfigException(file, line, "not valid YAML: " + advice(e, source));
    } catch (YamlEngineException e) {
      throw new ConfigException(
          file, 0, "not valid YAML: " + e.getMessage() + ". Save it as plain UTF-8 text.");
    } catch (StackOverflowError e) {
      throw new ConfigException(file, 0, "not valid YAML: it is nested too deeply.");
    }
  }

  private static String advice(MarkedYamlEngineException e, String source) {
    if (source.matches(" *\t.*")) {
      return "this line is indented with a tab. Use spaces.";
    }
    if (source.matches(".*[:\\[,-] *\\{\\{.*")) {
      return "a value that starts with {{ needs quotes, as in \"{{env:NAME}}\".";
    }
    if (e.getProblem().contains("another document")) {
      return "a second document starts here. Remove the --- and join the two.";
    }
    if (e.getProblem().contains("escape")) {
      return "a backslash inside double quotes starts an escape. Use 'single quotes'.";
    }
    if (e.getProblem().contains("alias")) {
      return "a value that starts with * refers to an anchor. Put it in 'single quotes'.";
    }
    int start = e.getContextMark().map(Mark::getLine).orElse(-1) + 1;
    return e.getProblem()
        + (start > 0 ? " (" + e.getContext() + " from line " + start + ")" : "")
        + ". Check the indentation, and put a value that holds any of : # { } [ ] in quotes.";
  }

  /** Fills in {@code {{env:NAME}}} and {@code {{env:NAME:default}}}. */
  String resolve(String text, Setting at) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(valueOf(found, at)));
  }

  private String valueOf(MatchResult found, Setting at) {
    String name = found.group(1);
    if (name == null) {
      throw at.error("has the placeholder " + found.group() + ". Write it as {{env:NAME}}.");
    }
    String value = Variables.find(env, name);
    if (value == null && found.group(2) == null) {
      throw at.error(
          "needs the environment variable %s. Set it, or write {{env:%s:default}}."
              .formatted(name, name));
    }
    return value != null ? value : found.group(2);
  }
}
