package dev.triage.config;

import dev.triage.util.Quantities;
import dev.triage.util.Text;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** One value in a YAML file, with the name and line to blame if it is not what was asked for. */
final class Setting {
  private static final Node NOTHING = new ScalarNode(Tag.NULL, "", ScalarStyle.PLAIN);

  /** Stands for what was left out, so that each setting that is read from it has its default. */
  static final Setting ABSENT =
      new Setting(new Document(Path.of(""), Map.of(), new Mistakes()), "", NOTHING, NOTHING);

  private final Document document;
  private final String name;
  private final Node key;
  private final Node node;

  Setting(Document document, String name, Node key, Node node) {
    this.document = document;
    this.name = name;
    this.key = key;
    this.node = node;
  }

  private boolean isBlank() {
    return node instanceof ScalarNode scalar
        && scalar.isPlain()
        && List.of("", "~", "null").contains(scalar.getValue());
  }

  Place place() {
    return new Place(document.file, key.getStartMark().map(mark -> mark.getLine() + 1).orElse(0));
  }

  /** An error whose text continues a sentence that starts with this setting's name. */
  ConfigException error(String problemAndFix) {
    return place().error((name.isEmpty() ? "the file" : name) + " " + problemAndFix);
  }

  /** An error that quotes the value, so not for secrets. */
  ConfigException wrong(String fix) {
    return error("is `%s`. %s".formatted(Text.shorten(new Secrets().mask(text()), 81), fix));
  }

  boolean isMap() {
    return node instanceof MappingNode;
  }

  /** The value with placeholders filled in and outer white space removed. Never empty. */
  String text() {
    String text = exactText().strip();
    if (text.isEmpty()) {
      throw error("is empty. Give it a value, or remove it.");
    }
    return text;
  }

  /** The text, which must match the pattern as a whole. Not for secrets. */
  String matching(String pattern, String fix) {
    if (!text().matches(pattern)) {
      throw wrong(fix);
    }
    return text();
  }

  String exactText() {
    if (node instanceof ScalarNode scalar) {
      return isBlank() ? "" : document.resolve(scalar.getValue(), this);
    }
    if (node instanceof MappingNode map
        && map.getValue().stream().anyMatch(entry -> entry.getKeyNode() instanceof MappingNode)) {
      throw unquotedPlaceholder();
    }
    throw error("takes one value. If it starts with [ or {, put it in quotes.");
  }

  int whole(int least, int most) {
    String text = text();
    if (!text.matches("\\d{1,10}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
      throw wrong("Write a whole number from " + least + " to " + most + ".");
    }
    return Integer.parseInt(text);
  }

  double number(int least, int most) {
    double number = text().matches("\\d+(\\.\\d+)?") ? Double.parseDouble(text()) : -1;
    if (number < least || number > most) {
      throw wrong("Write a number from " + least + " to " + most + ", such as 1.5.");
    }
    return number;
  }

  boolean flag() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw wrong("Write true or false.");
    };
  }

  /** A duration from 1 ms to a year. */
  Duration duration() {
    Duration duration = Quantities.duration(text());
    if (duration == null) {
      throw wrong("Write a duration with its unit, such as 500ms, 30s, 5m or 24h.");
    }
    if (duration.compareTo(Duration.ofMillis(1)) < 0
        || duration.compareTo(Duration.ofDays(366)) > 0) {
      throw wrong("Write a duration from 1ms to 366d.");
    }
    return duration;
  }

  double rate() {
    Double rate = Quantities.perSecond(text());
    if (rate == null || rate <= 0) {
      throw wrong("Write a rate above zero, such as 100/s or 600/min. For no limit, remove it.");
    }
    return rate;
  }

  /** A path, which starts from the file's own folder if it is relative. */
  Path path() {
    try {
      return document.file.resolveSibling(text());
    } catch (InvalidPathException e) {
      throw error("is not a path. Name a file.");
    }
  }

  String headerName() {
    if (!text().matches("[\\w!#$%&'*+.^`|~-]+")) {
      throw error("is not one header name. Write a name such as X-Tenant, or several as [A, B].");
    }
    return text();
  }

  String oneOf(List<String> words) {
    String fix = "Write one of: " + String.join(", ", words) + ".";
    return Spelling.find(text(), words)
        .orElseThrow(() -> wrong(fix + Spelling.didYouMean(text(), words)));
  }

  <E extends Enum<E>> E oneOf(E[] values) {
    List<String> words = Arrays.stream(values).map(Object::toString).toList();
    return values[words.indexOf(oneOf(words))];
  }

  /** The items of a list. A single value is a list of one. */
  List<Setting> items() {
    if (!(node instanceof SequenceNode list)) {
      return isBlank() ? List.of() : List.of(this);
    }
    List<Setting> items = new ArrayList<>();
    for (Node item : list.getValue()) {
      items.add(new Setting(document, name + "[" + (items.size() + 1) + "]", item, item));
    }
    return items;
  }

  /** What the reader makes of each item. An item with a mistake is reported and left out. */
  <T> List<T> items(Function<Setting, @Nullable T> reader) {
    return items().stream()
        .flatMap(item -> mistakes().<T>read(() -> reader.apply(item)).stream())
        .toList();
  }

  Mistakes mistakes() {
    return document.mistakes;
  }

  /** The entries of a map whose keys the user chooses. */
  Map<String, Setting> entries() {
    Map<String, Setting> entries = new LinkedHashMap<>();
    if (isBlank()) {
      return entries;
    }
    if (!(node instanceof MappingNode map)) {
      throw error("takes `key: value` lines, with a space after the colon and no dash before.");
    }
    for (NodeTuple entry : map.getValue()) {
      if (!(entry.getKeyNode() instanceof ScalarNode word)) {
        throw unquotedPlaceholder();
      }
      String childName = name.isEmpty() ? word.getValue() : name + "." + word.getValue();
      Setting child = new Setting(document, childName, word, entry.getValueNode());
      mistakes().check(() -> child.refuseRepeatOf(entries.putIfAbsent(word.getValue(), child)));
    }
    return entries;
  }

  void refuseRepeatOf(@Nullable Setting earlier) {
    if (earlier != null) {
      throw error("is already set on line " + earlier.place().line() + ". Keep one of the two.");
    }
  }

  /** A map that may have only the given keys. */
  Section section(String... keys) {
    return new Section(this, List.of(keys));
  }

  private ConfigException unquotedPlaceholder() {
    return error("starts with {{, which needs quotes, as in \"{{env:NAME}}\".");
  }
}
