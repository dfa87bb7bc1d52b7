package dev.triage.routes.check;

import static org.assertj.core.api.Assertions.assertThat;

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

class DroppedHeadersTest {
  /** Each line is one feed's steps, and the header that it is warned of, if any. */
  private static final String FEEDS =
      """
      CamelFileName   | { log: "${header.CamelFileName}" }
      CamelFileName   | { log: "${file:name.noext}" }
      CamelHttpPath   | { toD: "http://a.example/${headers[CamelHttpPath]}" }
      CamelHttpMethod | { filter: { header: CamelHttpMethod, steps: [ { log: a } ] } }
      CamelFileName   | { to: "file:out" }
      CamelFileName   | { unmarshal: { csv: {} } }, { to: "sftp://a.example/in" }
      CamelFileName   | { to: "file:out" }, { setHeader: { name: CamelFileName, constant: a } }
      CamelFileName   | { to: "direct:write" }
      CamelHttpMethod | { to: "http://a.example?bridgeEndpoint=true" }
      CamelHttpMethod | { removeHeaders: { pattern: "*", excludePattern: CamelHttpMethod } }
      CamelKafkaKey   | { log: "${in.header.CamelKafkaKey}" }
                      | { to: "http://a.example/orders" }, { log: "${header.CamelHttpResponseCode}" }
                      | { to: "http://a.example?bridgeEndpoint=true&httpMethod=PUT" }
                      | { removeHeaders: { pattern: "Camel*" } }, { to: "http://a.example?bridgeEndpoint=true" }
                      | { to: "file:out?fileName=${header.name}" }
                      | { setHeader: { name: camelfilename, constant: a } }, { to: "direct:write" }
                      | { to: "direct:name" }, { to: "file:out" }
                      | { bean: { beanType: java.lang.StringBuilder, method: length } }, { to: "file:out" }
                      | { split: { tokenize: ",", steps: [ { log: "${header.CamelSplitIndex}" } ] } }
                      | { log: "CamelFileName is ${header.camelot}" }
                      | { setBody: { constant: "${header.CamelFileName}" } }
      """;

  @TempDir Path folder;

  private Routes load() {
    return Routes.load(folder, Map.of(), new Secrets(), Clock.system());
  }

  private static List<String> warnings(Routes routes, String feed) {
    return routes.feed(feed).notes().stream()
        .filter(note -> note.contains("are dropped"))
        .map(note -> note.replaceFirst(".*no step sets (\\w+).*", "$1"))
        .toList();
  }

  @Test
  void onlyAHeaderThatNoStepCanHaveSetIsWarnedOf() throws IOException {
    List<String[]> feeds = FEEDS.lines().map(line -> line.split("\\|", 2)).toList();
    StringBuilder yaml =
        new StringBuilder(
            """
            - from: { uri: "direct:write", steps: [ { to: "file:out" } ] }
            - from: { uri: "direct:name", steps: [ { setHeader: { name: CamelFileName, constant: a } } ] }
            """);
    for (int i = 0; i < feeds.size(); i++) {
      yaml.append("- from: { uri: 'jms:f%d', steps: [ %s ] }\n".formatted(i, feeds.get(i)[1]));
    }
    Files.writeString(folder.resolve("in.camel.yaml"), yaml);

    try (Routes routes = load()) {
      for (int i = 0; i < feeds.size(); i++) {
        assertThat(String.join(",", warnings(routes, "f" + i)))
            .as(feeds.get(i)[1])
            .isEqualTo(feeds.get(i)[0].strip());
      }
    }
  }

  @Test
  void inXmlInJavaAndInAKey() throws IOException {
    Files.writeString(
        folder.resolve("triage.yaml"), "feeds: { xml: { key: '${header.CamelKafkaKey}' } }");
    Files.writeString(
        folder.resolve("in.camel.xml"),
        """
        <route><from uri="jms:xml"/><setBody><header>CamelHttpUri</header></setBody><to uri="file:out"/></route>
        """);
    Files.writeString(
        folder.resolve("In.java"),
        """
        public class In extends org.apache.camel.builder.RouteBuilder {
          public void configure() {
            from("jms:java")
                .setBody(header("CamelHttpUri"))
                .choice().when(header("CamelFileName").endsWith(".xml")).log("a").end()
                .process(it -> it.getIn().setHeader("CamelFileName", "a"))
                .to("file:out");
          }
        }
        """);

    try (Routes routes = load()) {
      assertThat(warnings(routes, "xml"))
          .containsExactly("CamelKafkaKey", "CamelHttpUri", "CamelFileName");
      assertThat(warnings(routes, "java")).containsExactly("CamelHttpUri", "CamelFileName");
    }
  }
}
