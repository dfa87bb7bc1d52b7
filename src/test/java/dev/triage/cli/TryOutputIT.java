package dev.triage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Child;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs a process of its own, because libraries log when their classes are first loaded. */
class TryOutputIT {
  @TempDir Path folder;

  @Test
  void noLogLineComesBeforeTheJson() throws Exception {
    Path message = Files.writeString(folder.resolve("order.json"), "{\"order\": {\"id\": 42}}");
    List<String> command =
        Child.java(
            Child.SHORT_LIVED,
            "-jar",
            Path.of("target/triage.jar").toAbsolutePath().toString(),
            "try",
            "payments",
            message.toString(),
            "--json",
            "--routes",
            Path.of("routes").toAbsolutePath().toString());
    try (Child child = new Child(command, Map.of(), folder.resolve("try.log"))) {
      assertThat(child.awaitExit()).as(child.log()).isZero();
      assertThat(child.log()).startsWith("{").contains("/bank/charges");
    }
  }
}
