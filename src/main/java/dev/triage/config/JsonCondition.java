package dev.triage.config;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A preset's {@code json} condition. A pattern over the whole body cannot tell a vendor's {@code
 * errors} from user data of that name, and JSONPath cannot read a body that was cut off.
 *
 * <p>A condition is one or more clauses joined by {@code and}. A clause is a path from the root,
 * such as {@code errors/0/code}, whose steps are {@code *} or patterns for a whole key or index. It
 * holds if a value there is not null or empty. With {@code = pattern}, the value must match
 * instead; null and empty values read as {@code null}, {@code []} and <code>{}</code>.
 *
 * <p>The patterns are the JDK's, for look-ahead. They can backtrack, so users cannot write these.
 */
final class JsonCondition {
  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern START = Pattern.compile("\\s*+[{\\[]");

  private final List<Predicate<String>> path;
  private final @Nullable Predicate<String> value;

  private JsonCondition(String clause) {
    String[] sides = clause.split(" = ", 2);
    this.path = Arrays.stream(sides[0].split("/", -1)).map(JsonCondition::whole).toList();
    this.value = sides.length == 2 ? whole(sides[1]) : null;
  }

  static Predicate<String> parse(String condition) {
    List<JsonCondition> clauses =
        Arrays.stream(condition.split(" and ", -1)).map(JsonCondition::new).toList();
    return body ->
        START.matcher(body).lookingAt() && clauses.stream().allMatch(it -> it.holds(body));
  }

  private static Predicate<String> whole(String pattern) {
    return pattern.equals("*")
        ? text -> true
        : Pattern.compile(pattern, Pattern.DOTALL).asMatchPredicate();
  }

  private boolean holds(String body) {
    try (JsonParser parser = JSON.createParser(body)) {
      parser.nextToken();
      return findsWithin(parser, 0);
    } catch (IOException cutOffOrNotJson) {
      return false;
    }
  }

  /** Starts at a container's first token. Unless it finds a value, it ends at the last. */
  private boolean findsWithin(JsonParser parser, int depth) throws IOException {
    boolean array = parser.isExpectedStartArrayToken();
    for (int index = 0; !parser.nextValue().isStructEnd(); index++) {
      if (!path.get(depth).test(array ? Integer.toString(index) : parser.currentName())) {
        parser.skipChildren();
      } else if (depth == path.size() - 1) {
        if (accepts(parser)) {
          return true;
        }
      } else if (parser.currentToken().isStructStart() && findsWithin(parser, depth + 1)) {
        return true;
      }
    }
    return false;
  }

  /** Starts at a value's first token. Unless it accepts the value, it ends at the last. */
  private boolean accepts(JsonParser parser) throws IOException {
    JsonToken first = parser.currentToken();
    if (first.isScalarValue()) {
      return value == null ? first != JsonToken.VALUE_NULL : value.test(parser.getText());
    }
    if (parser.nextValue().isStructEnd()) {
      return value != null && value.test(first == JsonToken.START_ARRAY ? "[]" : "{}");
    }
    if (value == null) {
      return true;
    }
    do {
      parser.skipChildren();
    } while (!parser.nextValue().isStructEnd());
    return false;
  }
}
