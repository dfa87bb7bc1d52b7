package dev.triage.routes.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EndpointChecksTest {
  @TempDir Path folder;

  private Routes load() {
    return Routes.load(folder, Map.of(), new Secrets(), Clock.system());
  }

  private List<String> placesThatAcceptAnyKey() {
    try (Routes routes = load()) {
      return routes.notes().stream()
          .filter(note -> note.contains("strictHostKeyChecking=yes"))
          .map(note -> note.replaceFirst(".*\\.(\\w+:\\d+): this SFTP .*", "$1"))
          .toList();
    }
  }

  @Test
  void anSftpEndpointIsWarnedOfUnlessItOrItsComponentChecksTheHostKey() throws IOException {
    Files.writeString(
        folder.resolve("in.camel.yaml"),
        """
        - from:
            uri: jms:in
            steps:
              - to: "{{env:SERVER:sftp://127.0.0.1:1/a}}"
              - toD: "sftp://127.0.0.1:1/${header.folder}"
              - pollEnrich: { constant: "sftp://127.0.0.1:1/b", timeout: 1 }
              - to: "sftp://127.0.0.1:1/c?strictHostKeyChecking=no"
              - to: "sftp://127.0.0.1:1/d?strictHostKeyChecking=true"
              - to: { uri: "sftp://127.0.0.1:1/e", parameters: { strictHostKeyChecking: "yes" } }
              - to: { uri: "sftp://127.0.0.1:1/f", disabled: true }
              - to: "ftp://127.0.0.1:1/g"
        - from: { uri: "sftp://127.0.0.1:1/h", steps: [ { to: "jms:in" } ] }
        """);
    Files.writeString(
        folder.resolve("context.xml"),
        """
        <camelContext xmlns="http://camel.apache.org/schema/spring">
          <endpoint id="server" uri="sftp://127.0.0.1:1/i"/>
          <route><from uri="jms:xml"/><to uri="ref:server"/></route>
        </camelContext>
        """);
    assertThat(placesThatAcceptAnyKey())
        .containsExactlyInAnyOrder(
            "yaml:4", "yaml:5", "yaml:6", "yaml:7", "yaml:8", "yaml:12", "xml:3");

    Files.writeString(
        folder.resolve("application.properties"), "camel.component.sftp.strictHostKeyChecking=yes");
    assertThat(placesThatAcceptAnyKey()).containsExactly("yaml:7", "yaml:8");
  }

  @Test
  void aMissingDataSourceComesWithItsDeclaration() throws IOException {
    Files.writeString(
        folder.resolve("in.camel.yaml"),
        """
        - from:
            uri: jms:in
            steps:
              - to: "sql:select 1"
              - to: "sql:select 1?dataSource=#db"
              - to: "sql-stored:RUN()"
              - to: "jdbc:db"
              - to: "jdbc:default"
        """);
    assertThatThrownBy(this::load)
        .isInstanceOfSatisfying(
            ConfigException.class,
            e ->
                assertThat(e.mistakes())
                    .hasSize(5)
                    .allMatch(it -> it.problemAndFix().contains("Declare the database as a bean")));
  }
}
