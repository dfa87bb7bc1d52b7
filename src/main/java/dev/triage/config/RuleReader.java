package dev.triage.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.triage.policy.Bucket;
import dev.triage.policy.Rule;
import dev.triage.policy.Rule.Condition;
import dev.triage.policy.Rule.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads {@code rules}. Patterns are RE2, whose time is linear in a reply that we do not control.
 */
final class RuleReader {
  /** Time is also linear in the size of the compiled pattern, which counted repeats multiply. */
  private static final int LARGEST_PROGRAM = 2000;

  /** The bundled sets of rules that {@code like} names. */
  static final List<String> PRESETS =
      List.of("aws", "github", "google", "salesforce", "shopify", "slack", "soap", "stripe");

  private static final List<String> KEYS =
      List.of("status", "method", "path", "header", "body", "exception", "then", "acted", "why");

  private RuleReader() {}

  static List<Rule> readAll(Setting rules) {
    return rules.items(rule -> read(rule, KEYS));
  }

  /**
   * A preset's rule may also give the {@code wait} that its vendor asks for and does not send, and
   * a {@link JsonCondition}.
   */
  static List<Rule> preset(String name) {
    String file = "presets/" + name + ".yaml";
    List<String> keys = Stream.concat(KEYS.stream(), Stream.of("wait", "json")).toList();
    Mistakes mistakes = new Mistakes();
    try (InputStream in = requireNonNull(RuleReader.class.getResourceAsStream("/" + file), file)) {
      Setting rules =
          new Document(Path.of(file), Map.of(), mistakes)
              .parse(new String(in.readAllBytes(), UTF_8));
      List<Rule> read = rules.items(rule -> read(rule, keys));
      mistakes.throwIfAny();
      return read;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Rule read(Setting setting, List<String> keys) {
    Section rule = new Section(setting, keys);
    List<Condition> when = new ArrayList<>();
    rule.read("status", it -> when.add(anyOf(Part.STATUS, it, RuleReader::status)));
    rule.read("method", it -> when.add(anyOf(Part.METHOD, it, m -> anyCase(m, m.text())::matches)));
    rule.read("path", it -> when.add(anyOf(Part.PATH, it, RuleReader::search)));
    rule.read("header", it -> when.addAll(headers(it)));
    rule.read("exception", it -> when.add(anyOf(Part.EXCEPTION, it, RuleReader::type)));
    rule.read("json", it -> when.add(anyOf(Part.BODY, it, one -> JsonCondition.parse(one.text()))));
    rule.read("body", it -> when.add(anyOf(Part.BODY, it, RuleReader::search)));

    List<String> outcomes = List.of("transient", "permanent", "credential", "delivered");
    rule.read("then", it -> it.oneOf(outcomes));
    Boolean acted = rule.read("acted", Setting::flag).orElse(null);
    rule.stopIfWrong();
    if (when.stream().allMatch(it -> it.part() == Part.METHOD || it.part() == Part.PATH)) {
      throw setting.error(
          "would match successes and failures alike. Add status, header, body or exception.");
    }
    if (rule.has("exception") && (rule.has("status") || rule.has("header"))) {
      throw setting.error("can never match: an exception has no status or header. Make two rules.");
    }
    String then =
        rule.require("then", "Add one of: " + String.join(", ", outcomes) + ".").oneOf(outcomes);
    return new Rule(
        when,
        then.equals("delivered") ? null : Bucket.valueOf(then.toUpperCase(Locale.ROOT)),
        acted,
        rule.read("wait", Setting::duration).orElse(null),
        rule.require("why", "Add a sentence for whoever is on call: it is shown when it decides.")
            .text());
  }

  private static Condition anyOf(
      Part part, Setting setting, Function<Setting, Predicate<String>> reader) {
    List<Setting> items = setting.items();
    Predicate<String> test =
        items.stream()
            .map(reader)
            .reduce(Predicate::or)
            .orElseThrow(() -> setting.error("is empty. Give it a value, or remove it."));
    return new Condition(
        part, String.join(" or ", items.stream().map(Setting::text).toList()), test);
  }

  private static Predicate<String> status(Setting setting) {
    String text = setting.text().toLowerCase(Locale.ROOT);
    Predicate<String> test;
    if (text.matches("\\d{3} ?- ?\\d{3}")) {
      String last = text.substring(text.length() - 3);
      test = code -> code.compareTo(text.substring(0, 3)) >= 0 && code.compareTo(last) <= 0;
    } else {
      test = compile(setting, text.replace('x', '.'), 0)::matches;
    }
    Set<String> codes = new HashSet<>();
    IntStream.range(100, 1000).mapToObj(Integer::toString).filter(test).forEach(codes::add);
    if (codes.isEmpty()) {
      throw setting.wrong("Write a status such as 400, 5xx, 500-504 or [400, 409].");
    }
    return codes::contains;
  }

  /** Either a pattern for {@code Name: value}, or a map from names to patterns for their values. */
  private static List<Condition> headers(Setting setting) {
    if (!setting.isMap()) {
      return List.of(anyOf(Part.HEADER, setting, it -> finder(anyCase(it, it.text()))));
    }
    return setting.entries().entrySet().stream()
        .map(it -> header(it.getKey(), it.getValue()))
        .toList();
  }

  private static Condition header(String name, Setting value) {
    String start = name + ": ";
    Predicate<String> test = finder(anyCase(value, value.text()));
    return new Condition(
        Part.HEADER,
        start + value.text(),
        line ->
            line.regionMatches(true, 0, start, 0, start.length())
                && test.test(line.substring(start.length())));
  }

  /** A class by its full or simple name. */
  private static Predicate<String> type(Setting setting) {
    Pattern pattern = compile(setting, setting.text(), 0);
    return name ->
        name.equals(setting.text())
            || pattern.matches(name)
            || pattern.matches(
                name.substring(Math.max(name.lastIndexOf('.'), name.lastIndexOf('$')) + 1));
  }

  private static Predicate<String> search(Setting setting) {
    return finder(compile(setting, setting.text(), Pattern.DOTALL));
  }

  private static Predicate<String> finder(Pattern pattern) {
    return text -> pattern.matcher(text).find();
  }

  private static Pattern anyCase(Setting setting, String regex) {
    return compile(setting, regex, Pattern.CASE_INSENSITIVE);
  }

  private static Pattern compile(Setting setting, String regex, int flags) {
    String tooLarge = "That pattern is too large to match quickly. Use * or + for long repeats.";
    // Nested counts multiply, and RE2/J would run out of memory before it could be asked the size.
    double nested =
        java.util.regex.Pattern.compile("\\)\\{(?:\\d*,)?(\\d{1,4}),?}")
            .matcher(regex)
            .results()
            .mapToDouble(count -> Math.max(1, Integer.parseInt(count.group(1))))
            .reduce(1, (a, b) -> a * b);
    if (nested > LARGEST_PROGRAM) {
      throw setting.wrong(tooLarge);
    }
    try {
      Pattern pattern = Pattern.compile(regex, flags);
      if (pattern.programSize() > LARGEST_PROGRAM) {
        throw setting.wrong(tooLarge);
      }
      return pattern;
    } catch (PatternSyntaxException e) {
      throw setting.wrong(
          "That is not a regular expression: "
              + e.getDescription()
              + ". Put \\ before a literal ( ) [ ] * + or ?. Look-around and back-references are"
              + " not supported.");
    }
  }
}
