package dev.triage.routes.check;

import dev.triage.config.ConfigException;
import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import dev.triage.routes.language.RouteFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The parts of the route files that could not be read. Camel gives up on a file at its first
 * mistake. So the step, route or bean that has it is taken out, and the files are read again.
 */
public final class UnreadParts {
  private static final int MOST_ROUNDS = 50;

  private final List<RouteFile> files;
  private final Mistakes mistakes;
  private final StringBuilder unread = new StringBuilder();
  private final Set<Path> lost = new HashSet<>();
  private final Set<String> properties = new HashSet<>();
  private final boolean unknownText;
  private int rounds;

  /** {@code complete}: whether the text of every file could be had. */
  public UnreadParts(List<RouteFile> files, boolean complete, Mistakes mistakes) {
    this.files = new ArrayList<>(files);
    this.unknownText = !complete;
    this.mistakes = mistakes;
  }

  /** The files without the parts that were taken out. Every line keeps its number. */
  public List<RouteFile> files() {
    return List.copyOf(files);
  }

  /**
   * Takes the failures of one reading, and returns whether to read again. If so, only one is
   * reported now, since the others may follow from it.
   */
  public boolean takeOut(List<ConfigException> failures) {
    for (ConfigException failure : failures) {
      if (rounds < MOST_ROUNDS && takeOut(failure.mistakes().get(0).place())) {
        rounds++;
        mistakes.add(failure);
        return true;
      }
    }
    for (ConfigException failure : failures) {
      mistakes.add(failure);
      failure.mistakes().forEach(it -> lose(it.place().file()));
    }
    return false;
  }

  private boolean takeOut(Place place) {
    for (int i = 0; i < files.size(); i++) {
      RouteFile file = files.get(i);
      Optional<FilePart> part =
          file.path().equals(place.file()) ? FilePart.around(file, place.line()) : Optional.empty();
      if (part.isPresent()) {
        add(part.get().textIn(file));
        files.set(i, part.get().takenFrom(file));
        return true;
      }
    }
    return false;
  }

  /** Java sources are compiled together. A failure that names no file may have lost any. */
  private void lose(Path path) {
    boolean named = files.stream().anyMatch(file -> file.path().equals(path));
    for (RouteFile file : files) {
      if (!named || file.path().equals(path) || (isJava(path) && isJava(file.path()))) {
        add(file.text());
        lost.add(file.path());
      }
    }
  }

  private static boolean isJava(Path file) {
    return file.toString().endsWith(".java");
  }

  /** Reports a line of application.properties that Camel refuses, and leaves it out from now on. */
  public void takeOutProperty(String name, ConfigException failure) {
    properties.add(name);
    mistakes.add(failure);
  }

  public Set<String> properties() {
    return properties;
  }

  public boolean wasRead(RouteFile file) {
    return !lost.contains(file.path());
  }

  public void add(String text) {
    unread.append(text).append('\n');
  }

  public boolean mayHaveDataSource() {
    return unknownText || unread.indexOf("DataSource") >= 0;
  }

  /** Whether something of this name may seem to be missing only because it was not read. */
  public boolean mayHave(String name) {
    return unknownText
        || Pattern.compile("(?<![\\w-])" + Pattern.quote(name) + "(?![\\w-])")
            .matcher(unread)
            .find();
  }
}
