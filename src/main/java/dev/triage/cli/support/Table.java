package dev.triage.cli.support;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.util.Printable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Aligned columns, one line to a JSON object. A column of numbers is aligned to the right. */
public final class Table {
  private final List<String> headings = new ArrayList<>();
  private final List<Function<JsonNode, @Nullable Object>> cells = new ArrayList<>();
  private final List<List<String>> rows = new ArrayList<>(List.of(headings));
  private final BitSet numeric = new BitSet();

  public Table column(String heading, String field) {
    return column(heading, row -> row.path(field));
  }

  /** A cell is text, a number or a JSON value. What is null or empty shows as a dash. */
  public Table column(String heading, Function<JsonNode, @Nullable Object> cell) {
    headings.add(heading);
    cells.add(cell);
    return this;
  }

  public Table rows(JsonNode array) {
    for (JsonNode object : array) {
      rows.add(IntStream.range(0, cells.size()).mapToObj(i -> text(object, i)).toList());
    }
    return this;
  }

  private String text(JsonNode object, int column) {
    Object cell = cells.get(column).apply(object);
    if (cell instanceof JsonNode node) {
      cell = node.isNumber() ? node.numberValue() : node.asText("");
    }
    if (cell instanceof Number) {
      numeric.set(column);
    }
    return cell == null || cell.equals("") ? "-" : Printable.line(cell.toString());
  }

  public void print(Terminal terminal) {
    int[] widths = new int[cells.size()];
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], width(row.get(i)))));
    for (List<String> row : rows) {
      StringJoiner line = new StringJoiner("  ");
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - width(row.get(i)));
        line.add(numeric.get(i) ? padding + row.get(i) : row.get(i) + padding);
      }
      terminal.out().println(line.toString().stripTrailing());
    }
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
