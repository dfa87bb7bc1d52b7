package dev.triage.kit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

/** Follows the manual, with a Maven repository of its own for what it installs. */
class OutsideProjectIT {
  private static final String UNFINISHED =
      """
      class UnfinishedTest extends dev.triage.kit.TriageTestSupport {
        @org.junit.jupiter.api.Test
        void forgetsTheClock() {
          partner("warehouse").replies(status(503), ok());
          send("orders", "{\\"order\\": {\\"id\\": 42}}");
        }
      }
      """;

  @TempDir Path folder;

  @Test
  void theProductsJarHasNeitherTheKitNorJUnit() throws IOException {
    try (ZipFile jar = new ZipFile("target/triage.jar")) {
      assertThat(jar.stream().map(ZipEntry::getName))
          .contains("dev/triage/sandbox/Sandbox.class")
          .noneMatch(
              name -> name.matches("(dev/triage/kit|org/(junit|mockito|apache/camel/test))/.+"));
    }
  }

  @Test
  @Tag("system")
  void aProjectTestsItsRoutesWithOneDependency() throws Exception {
    linkAllButTriage();
    String checkout = Path.of("pom.xml").toAbsolutePath().toString();
    maven(
        "install",
        "-f",
        checkout,
        "-Dquick",
        "jar:jar@default-jar",
        "install:install",
        "install:install-file@kit");

    Files.writeString(folder.resolve("pom.xml"), ManualTest.block("xml"));
    FileSystemUtils.copyRecursively(Path.of("routes"), folder.resolve("routes"));
    Path tests = Files.createDirectories(folder.resolve("src/test/java"));
    Files.writeString(
        tests.resolve("OrdersTest.java"),
        Files.readString(ManualTest.EXAMPLE)
            .replace("package dev.triage.kit;", "import dev.triage.kit.TriageTestSupport;"));
    Files.writeString(tests.resolve("UnfinishedTest.java"), UNFINISHED);

    assertThat(maven("test", "test", "-Dmaven.test.failure.ignore"))
        .contains("Tests run: 2, Failures: 1, Errors: 0")
        .contains("warehouse was never asked for these replies of its script: [200]")
        .contains("A message of orders waits for its next attempt, in 500ms.")
        .doesNotContain("DEBUG", "SLF4J");
  }

  /** The libraries come from the repository that this build uses. */
  private void linkAllButTriage() throws Exception {
    Path junit = Path.of(Test.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path shared = junit.resolve("../../../../../..").normalize();
    for (String group : List.of("", "dev")) {
      Path own = Files.createDirectories(folder.resolve("repository").resolve(group));
      try (Stream<Path> children = Files.list(shared.resolve(group))) {
        for (Path child : children.toList()) {
          if (!child.endsWith(group.isEmpty() ? "dev" : "triage")) {
            Files.createSymbolicLink(own.resolve(child.getFileName()), child);
          }
        }
      }
    }
  }

  private String maven(String name, String... arguments) {
    List<String> command =
        new ArrayList<>(List.of("mvn", "-B", "-Dmaven.repo.local=" + folder.resolve("repository")));
    command.addAll(List.of(arguments));
    Map<String, String> quick = Map.of("MAVEN_OPTS", String.join(" ", Child.SHORT_LIVED));
    try (Child maven = new Child(command, quick, folder.resolve(name + ".log"))) {
      assertThat(maven.awaitExit(Duration.ofMinutes(5))).as(maven.log()).isZero();
      return maven.log();
    }
  }
}
