package dev.triage.cli.support;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.util.Printable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Aligned columns, one line to a row. A column of numbers is aligned to the right. */
public final class Table {
  private final List<String[]> rows = new ArrayList<>();
  private final boolean[] numeric;

  public Table(String... headings) {
    rows.add(headings);
    numeric = new boolean[headings.length];
  }

  /** Takes text, numbers and JSON values. What is null or empty shows as a dash. */
  public void row(@Nullable Object... cells) {
    String[] row = new String[numeric.length];
    for (int i = 0; i < row.length; i++) {
      Object cell = cells[i];
      if (cell instanceof JsonNode node) {
        cell = node.isNumber() ? node.numberValue() : node.asText("");
      }
      numeric[i] |= cell instanceof Number;
      String text = cell == null ? "" : cell.toString();
      row[i] = text.isEmpty() ? "-" : Printable.line(text);
    }
    rows.add(row);
  }

  public void print(Terminal terminal) {
    int[] widths = new int[numeric.length];
    for (String[] row : rows) {
      Arrays.setAll(widths, i -> Math.max(widths[i], width(row[i])));
    }
    for (String[] row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.length; i++) {
        String padding = " ".repeat(widths[i] - width(row[i]));
        line.append(numeric[i] ? padding : row[i]).append(numeric[i] ? row[i] : padding);
        line.append("  ");
      }
      terminal.out().println(line.toString().stripTrailing());
    }
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
