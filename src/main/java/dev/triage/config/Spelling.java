package dev.triage.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Compares names as people type them. */
public final class Spelling {
  private Spelling() {}

  /** A sentence such as {@code " Did you mean `attempts`?"}, or nothing if no name is close. */
  public static String didYouMean(String typed, Collection<String> names) {
    String word = fold(typed);
    var edits = new DamerauLevenshteinDistance();
    int allowed = Math.min(3, Math.max(1, word.length() / 3));
    return names.stream()
        .filter(name -> Math.abs(fold(name).length() - word.length()) <= allowed)
        .min(Comparator.comparingInt(name -> edits.apply(word, fold(name))))
        .filter(name -> edits.apply(word, fold(name)) <= allowed)
        .map(name -> " Did you mean `" + name + "`?")
        .orElse("");
  }

  /** Takes {@code First-Wait}, {@code first_wait} and {@code firstWait} for the same name. */
  static Optional<String> find(String typed, Collection<String> names) {
    return names.stream().filter(name -> fold(name).equals(fold(typed))).findFirst();
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
  }
}
