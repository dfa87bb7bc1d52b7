package dev.triage.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.triage.policy.Rule;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The bundled rules that {@code like} names. */
final class Presets {
  static final List<String> NAMES =
      List.of("aws", "github", "google", "salesforce", "shopify", "slack", "soap", "stripe");

  private Presets() {}

  static List<Rule> rules(String name) {
    String file = "presets/" + name + ".yaml";
    try (InputStream in = requireNonNull(Presets.class.getResourceAsStream("/" + file), file)) {
      String text = new String(in.readAllBytes(), UTF_8);
      return RuleReader.readPreset(
          requireNonNull(new Document(Path.of(file), Map.of()).parse(text)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
