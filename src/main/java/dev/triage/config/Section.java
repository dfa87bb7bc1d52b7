package dev.triage.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A YAML map with a fixed set of keys. Any other key is an error as soon as it is opened. */
final class Section {
  private final Setting whole;
  private final Map<String, Setting> given = new LinkedHashMap<>();

  Section(Setting whole, List<String> keys) {
    this.whole = whole;
    whole
        .entries()
        .forEach(
            (typed, setting) -> {
              String key =
                  Spelling.find(typed, keys).orElseThrow(() -> unknown(typed, setting, keys));
              setting.refuseRepeatOf(given.put(key, setting));
            });
  }

  private ConfigException unknown(String typed, Setting setting, List<String> keys) {
    if (typed.contains(":")) {
      // What follows the colon was meant as the value, and may be a secret.
      String key = typed.substring(0, typed.indexOf(':'));
      return setting.place().error("`" + key + ":` needs a space after the colon.");
    }
    return setting.error(
        "is not a setting.%s The settings here are: %s."
            .formatted(Spelling.didYouMean(typed, keys), String.join(", ", keys)));
  }

  Optional<Setting> get(String key) {
    return Optional.ofNullable(given.get(key));
  }

  boolean has(String key) {
    return given.containsKey(key);
  }

  /** What is under the key. If that is left out, it reads as an empty list or map. */
  Setting part(String key) {
    return given.getOrDefault(key, Setting.ABSENT);
  }

  Setting require(String key, String fix) {
    return get(key).orElseThrow(() -> whole.error("has no `" + key + "`. " + fix));
  }

  Map<String, Setting> given() {
    return given;
  }

  /**
   * A secret that is written under {@code key}, or kept in the file that {@code key-file} names.
   */
  Optional<Secret> secret(String key) {
    Setting inline = given.get(key);
    Setting file = given.get(key + "-file");
    if (inline != null && file != null) {
      throw file.error("and `" + key + "` are both set. Keep one of the two.");
    }
    if (file != null) {
      return Optional.of(new Secret.InFile(file.path(), file.place()));
    }
    return Optional.ofNullable(inline).map(it -> new Secret.Inline(it.text(), it.place()));
  }

  Secret requireSecret(String key) {
    return secret(key)
        .orElseThrow(() -> whole.error("needs `%s` or `%s-file`.".formatted(key, key)));
  }
}
