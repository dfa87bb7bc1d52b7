package dev.triage.kit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ManualTest {
  static final Path EXAMPLE = Path.of("src/test/java/dev/triage/kit/OrdersTest.java");

  /** The first block of code in this language on the kit's page. */
  static String block(String language) throws IOException {
    String page = Files.readString(Path.of("docs/testing-routes.md"));
    return page.split("```" + language + "\n", 2)[1].split("```", 2)[0];
  }

  @Test
  void thePageOpensWithATestThatRuns() throws IOException {
    assertThat(Files.readString(EXAMPLE)).endsWith(block("java"));
  }
}
