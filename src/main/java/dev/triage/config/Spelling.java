package dev.triage.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Compares names as people type them. */
public final class Spelling {
  private Spelling() {}

  /** A sentence such as {@code " Did you mean `attempts`?"}, or nothing if no name is close. */
  public static String didYouMean(String typed, Collection<String> names) {
    String word = fold(typed);
    int allowed = Math.min(3, Math.max(1, word.length() / 3));
    return names.stream()
        .filter(name -> Math.abs(fold(name).length() - word.length()) <= allowed)
        .min(Comparator.comparingInt(name -> distance(word, fold(name))))
        .filter(name -> distance(word, fold(name)) <= allowed)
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

  /** Edit distance, in which swapping two neighbours is one edit. */
  private static int distance(String a, String b) {
    int[][] d = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          d[i][j] = i + j;
          continue;
        }
        int replace = d[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        d[i][j] = Math.min(replace, Math.min(d[i - 1][j], d[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          d[i][j] = Math.min(d[i][j], d[i - 2][j - 2] + 1);
        }
      }
    }
    return d[a.length()][b.length()];
  }
}
