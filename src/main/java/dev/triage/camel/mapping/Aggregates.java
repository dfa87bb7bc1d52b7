package dev.triage.camel.mapping;

import com.jayway.jsonpath.DocumentContext;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSONPath's sum, avg, min and max in decimals. The library's own compute in doubles. */
final class Aggregates {
  private static final Pattern CALL =
      Pattern.compile("(?s)(.*?)\\.(sum|avg|min|max)\\((.*)\\)\\s*");

  /** A comma that stands in no brackets. */
  private static final Pattern COMMA = Pattern.compile(",(?![^\\[]*])");

  private enum Aggregate {
    SUM,
    AVG,
    MIN,
    MAX
  }

  private Aggregates() {}

  /** Reads any path, whether or not it ends in one of these functions. */
  static @Nullable Object read(DocumentContext json, String path) {
    Matcher call = CALL.matcher(path);
    if (!path.endsWith(")") || !call.matches()) {
      return json.read(path);
    }
    Aggregate function = Aggregate.valueOf(call.group(2).toUpperCase(Locale.ROOT));
    Object subject = json.read(call.group(1));
    if (call.group(3).isBlank()
        && subject instanceof List<?> lists
        && !lists.isEmpty()
        && lists.stream().allMatch(List.class::isInstance)) {
      return lists.stream().map(list -> compute(function, numbersIn(list))).toList();
    }
    List<BigDecimal> numbers = numbersIn(subject);
    for (String argument : COMMA.split(call.group(3), -1)) {
      String text = argument.strip();
      if (!text.isEmpty()) {
        numbers.addAll(numbersIn(text.matches("[$@].*") ? read(json, text) : new BigDecimal(text)));
      }
    }
    // The library's options say whether an aggregate of nothing is an error.
    return numbers.isEmpty() ? json.read(path) : compute(function, numbers);
  }

  private static List<BigDecimal> numbersIn(@Nullable Object value) {
    List<BigDecimal> numbers = new ArrayList<>();
    for (Object item : value instanceof List<?> list ? list : Collections.singleton(value)) {
      if (item instanceof Number number) {
        numbers.add(new BigDecimal(number.toString()));
      } else if (item instanceof String text) {
        numbers.add(parse(text));
      }
    }
    return numbers;
  }

  /** The library would leave a text out, and give a wrong total. */
  private static Decimal parse(String text) {
    try {
      return new Decimal(new BigDecimal(text.strip()));
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("'" + text + "' is not a number.");
    }
  }

  private static Decimal compute(Aggregate function, List<BigDecimal> numbers) {
    BigDecimal sum = numbers.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
    return new Decimal(
        switch (function) {
          case SUM -> sum;
          case AVG -> sum.divide(BigDecimal.valueOf(numbers.size()), MathContext.DECIMAL128);
          case MIN -> Collections.min(numbers);
          case MAX -> Collections.max(numbers);
        });
  }
}
