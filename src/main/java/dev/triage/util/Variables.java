package dev.triage.util;

import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What {{env:NAME}} reads, in routes and settings alike. */
public final class Variables {
  private Variables() {}

  /** Like Camel, takes {@code db-url}, {@code db.url} and {@code dbUrl} to mean DB_URL. */
  public static @Nullable String find(Map<String, String> env, String name) {
    String words = name.replaceAll("(?<=[a-z])(?=[A-Z])", "_");
    for (String form : new String[] {name, words}) {
      String value = env.get(form.toUpperCase(Locale.ROOT).replaceAll("[-.]", "_"));
      if (value != null) {
        return value;
      }
    }
    return env.get(name);
  }
}
