package dev.triage.config;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A YAML map with a fixed set of keys. Each key is read on its own, so a mistake in one is reported
 * and leaves that key at its default.
 */
final class Section {
  private final Setting whole;
  private final Map<String, Setting> given = new LinkedHashMap<>();
  private @Nullable ConfigException unknownKey;
  private @Nullable ConfigException wrongValue;

  Section(Setting whole, List<String> keys) {
    this.whole = whole;
    whole.entries().forEach((typed, setting) -> add(typed, setting, keys));
  }

  private void add(String typed, Setting setting, List<String> keys) {
    Optional<String> key = Spelling.find(typed, keys);
    if (key.isPresent()) {
      whole.mistakes().check(() -> setting.refuseRepeatOf(given.putIfAbsent(key.get(), setting)));
    } else {
      unknownKey = unknown(typed, setting, keys);
      whole.mistakes().add(unknownKey);
    }
  }

  /** Empty if the key is left out, or if its value has a mistake. */
  <T> Optional<T> read(String key, Function<Setting, @Nullable T> reader) {
    try {
      return get(key).map(reader);
    } catch (ConfigException e) {
      wrongValue = e;
      whole.mistakes().add(e);
      return Optional.empty();
    }
  }

  /** Call before a check of several keys together, which a mistake in one would mislead. */
  void stopIfWrong() {
    ConfigException reported = unknownKey != null ? unknownKey : wrongValue;
    if (reported != null) {
      throw reported;
    }
  }

  /** A key that seems to be missing may be the one that is misspelt, and reported already. */
  private ConfigException missing(String problemAndFix) {
    return unknownKey != null ? unknownKey : whole.error(problemAndFix);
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
    return get(key).orElseThrow(() -> missing("has no `" + key + "`. " + fix));
  }

  Map<String, Place> places() {
    return given.entrySet().stream()
        .collect(toUnmodifiableMap(Map.Entry::getKey, it -> it.getValue().place()));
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
    return secret(key).orElseThrow(() -> missing("needs `%s` or `%s-file`.".formatted(key, key)));
  }
}
