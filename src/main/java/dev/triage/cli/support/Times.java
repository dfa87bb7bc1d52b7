package dev.triage.cli.support;

/** Times as people say them. */
public final class Times {
  private Times() {}

  /** "3m 20s ago" or "in 45s", for a time in milliseconds since 1970. */
  public static String relative(long at) {
    long ahead = at - System.currentTimeMillis();
    return ahead > 0 ? "in " + span(ahead + 999) : span(-ahead) + " ago";
  }

  /** The two largest units of a length of time. */
  public static String span(long millis) {
    long s = millis / 1000;
    if (s < 60) {
      return s + "s";
    } else if (s < 3600) {
      return s / 60 + "m " + s % 60 + "s";
    } else if (s < 86_400) {
      return s / 3600 + "h " + s % 3600 / 60 + "m";
    }
    return s / 86_400 + "d " + s % 86_400 / 3600 + "h";
  }
}
