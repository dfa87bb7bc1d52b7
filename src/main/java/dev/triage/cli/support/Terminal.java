package dev.triage.cli.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.util.Printable;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a command reads and writes. Text printed through it cannot act on the terminal, whoever
 * wrote it. Output is UTF-8 in every locale, since Java 17 would print "?" under LANG=C.
 *
 * @param answers the same input as {@code in}, as lines
 * @param out standard output with nothing escaped: only for text that Triage wrote itself
 * @param err standard error, likewise
 * @param interactive whether a user is typing and watching
 */
public record Terminal(
    Map<String, String> env,
    InputStream in,
    BufferedReader answers,
    PrintWriter out,
    PrintWriter err,
    boolean interactive) {
  public Terminal(
      Map<String, String> env,
      InputStream in,
      OutputStream out,
      OutputStream err,
      boolean interactive) {
    this(
        env,
        in,
        new BufferedReader(new InputStreamReader(in, UTF_8)),
        new PrintWriter(out, true, UTF_8),
        new PrintWriter(err, true, UTF_8),
        interactive);
  }

  public static Terminal system() {
    return new Terminal(System.getenv(), System.in, System.out, System.err, isTerminal());
  }

  /** Java 22 gives a pipe a console too, and adds the method that tells the two apart. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isTerminal() {
    Console console = System.console();
    try {
      return console != null && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException beforeJava22) {
      return true;
    }
  }

  /** A variable's value, or null if it is unset or blank. */
  public @Nullable String env(String name) {
    String value = env.get(name);
    return value == null || value.isBlank() ? null : value.strip();
  }

  /** Prints exactly one line. */
  public void line(String text) {
    out.println(Printable.line(text));
  }

  /** Prints text that may have several lines. */
  public void block(String text) {
    out.println(Printable.block(text));
  }

  /** Prints a value beside its name, unless it is empty. */
  public void fact(String indent, String name, String value) {
    if (!value.isEmpty()) {
      line("%s%-15s %s".formatted(indent, name, value));
    }
  }

  public void json(JsonNode value) {
    block(Json.write(value, true));
  }

  /** Prints to standard error. */
  public void warn(String text) {
    err.println(Printable.block(text));
  }

  /** Asks a question to which anything but a yes, the end of input included, is a no. */
  public boolean confirm(String question) throws IOException {
    err.print(Printable.block(question) + " [y/N] ");
    err.flush();
    String answer = answers.readLine();
    if (!interactive || answer == null) {
      err.println();
    }
    return answer != null && Set.of("y", "yes").contains(answer.strip().toLowerCase(Locale.ROOT));
  }
}
