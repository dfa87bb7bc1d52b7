package dev.triage.config;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;

/** One or more mistakes in files that the user wrote. The message is ready to show as it is. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What is wrong at one place, and how to correct it. */
  public record Mistake(Place place, String problemAndFix) {
    @Override
    public String toString() {
      return place + ": " + problemAndFix;
    }
  }

  private final transient List<Mistake> mistakes;

  /** Line 0 stands for the file as a whole. */
  public ConfigException(Path file, int line, String problemAndFix) {
    this(List.of(new Mistake(new Place(file, line), problemAndFix)));
  }

  ConfigException(List<Mistake> mistakes) {
    super(mistakes.stream().map(Mistake::toString).collect(joining("\n")));
    this.mistakes = mistakes;
  }

  /** A library's words may quote a URI or an expression with its placeholders filled in. */
  public ConfigException masked(Secrets secrets) {
    return new ConfigException(
        mistakes.stream()
            .map(it -> new Mistake(it.place, secrets.maskConfigured(it.problemAndFix)))
            .toList());
  }

  public List<Mistake> mistakes() {
    return mistakes;
  }
}
