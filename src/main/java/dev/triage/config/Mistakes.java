package dev.triage.config;

import dev.triage.config.ConfigException.Mistake;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects the mistakes of a routes folder, so that one run reports them all. Code that finds a
 * mistake throws {@link ConfigException}, which ends only the unit being checked: a setting, a
 * file, a route or a step. A mistake that is found twice is reported once.
 */
public final class Mistakes {
  private final Set<Mistake> found = new LinkedHashSet<>();

  public void add(ConfigException thrown) {
    found.addAll(thrown.mistakes());
  }

  /** Returns false if the unit threw a mistake. */
  public boolean check(Runnable unit) {
    try {
      unit.run();
      return true;
    } catch (ConfigException e) {
      add(e);
      return false;
    }
  }

  /** Empty if the unit threw a mistake, or gave null. */
  public <T> Optional<T> read(Supplier<@Nullable T> unit) {
    try {
      return Optional.ofNullable(unit.get());
    } catch (ConfigException e) {
      add(e);
      return Optional.empty();
    }
  }

  public boolean isEmpty() {
    return found.isEmpty();
  }

  /** Where the mistakes are that have been found so far. */
  public List<Place> places() {
    return found.stream().map(Mistake::place).toList();
  }

  /** Throws them all as one exception, by file and line. */
  public void throwIfAny() {
    if (!isEmpty()) {
      Comparator<Mistake> byFile = Comparator.<Mistake, Path>comparing(it -> it.place().file());
      throw new ConfigException(
          found.stream().sorted(byFile.thenComparing(it -> it.place().line())).toList());
    }
  }
}
