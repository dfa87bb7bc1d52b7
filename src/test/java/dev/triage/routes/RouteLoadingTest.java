package dev.triage.routes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which routes are loaded, and where the files that they name are found. */
class RouteLoadingTest {
  private static final String XSL =
      "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>%s</xsl:stylesheet>";
  private static final String XSD =
      "<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema'>%s</xs:schema>";

  @TempDir Path folder;

  private void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }

  private Routes load() {
    return Routes.load(folder, Map.of(), new Secrets(), Clock.system());
  }

  @Test
  void stylesheetsAndSchemasAreFoundBesideTheRoutesWithWhatTheyInclude() throws IOException {
    write("xml/order.xsl", XSL.formatted("<xsl:include href='part.xsl'/>"));
    write(
        "xml/part.xsl",
        XSL.formatted("<xsl:output method='text'/><xsl:template match='a'>ok</xsl:template>"));
    write("order.xsd", XSD.formatted("<xs:include schemaLocation='xml/part.xsd'/>"));
    write("xml/part.xsd", XSD.formatted("<xs:element name='a'/>"));
    write(
        "a.camel.yaml",
        Rig.route(
            "direct:a",
            "- to: validator:order.xsd\n- to: validator:file:order.xsd\n- to: xslt:xml/order.xsl"));

    try (Routes routes = load()) {
      var sender = routes.camel().createProducerTemplate();
      assertThat(sender.requestBody("direct:a", "<a/>", String.class)).isEqualTo("ok");
      assertThatThrownBy(() -> sender.sendBody("direct:a", "<b/>")).hasStackTraceContaining("'b'");
      assertThat(routes.notes()).isEmpty();
      write("xml/part.xsl", XSL.formatted(""));
      assertThat(RouteFolder.read(folder)).isNotEqualTo(routes.files);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"xslt:gone.xsl", "validator:gone.xsd"})
  void aMissingFileIsReportedAtTheStepThatNamesIt(String uri) throws IOException {
    write("a.camel.yaml", Rig.route("jms:a", "- log: one\n- to: " + uri + "\n- log: two"));
    write("b.camel.yaml", Rig.route("jms:b", "- log: three"));

    assertThatThrownBy(this::load)
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("a.camel.yaml:5: ", "gone.xs");
  }

  @Test
  void aRouteWhosePreconditionIsFalseIsSkipped() throws IOException {
    write(
        "a.camel.yaml",
        """
        - route: { id: old, precondition: "'{{new}}' == 'no'", from: { uri: 'jms:in', steps: [ { log: a } ] } }
        - route: { id: new, precondition: "'{{new}}' == 'yes'", from: { uri: 'jms:in', steps: [ { log: b } ] } }
        - route: { id: tick, precondition: false, from: { uri: 'timer:t', steps: [ { log: c } ] } }
        """);
    write("application.properties", "new=yes\ncamel.language.jsonpath.suppressExceptions=true");
    write("triage.yaml", "feeds: { old: { order: none } }");

    try (Routes routes = load()) {
      assertThat(routes.feeds()).extracting(feed -> feed.plan().name()).containsExactly("new");
      assertThat(routes.plainRoutes()).isEmpty();
      assertThat(routes.notes()).hasSize(2).allMatch(note -> note.contains("precondition"));
    }
  }

  @Test
  void theJsonPathLanguageTakesItsDefaultsFromTheProperties() throws IOException {
    write("a.camel.yaml", Rig.route("direct:a", "- setBody: { jsonpath: $.o }"));
    write("application.properties", "camel.language.jsonpath.writeAsString=true");

    try (Routes routes = load()) {
      assertThat(
              routes
                  .camel()
                  .createProducerTemplate()
                  .requestBody("direct:a", "{\"o\":{\"n\":1.0}}"))
          .isEqualTo("{\"n\":1.0}");
    }
  }

  /** The test's class path names a JMS component for this scheme, as a jar in lib/ would. */
  @Test
  void aQueueOnAnotherJmsComponentIsAFeed() throws IOException {
    write("a.camel.yaml", Rig.route("other-jms:queue:in", "- log: one"));

    try (Routes routes = load()) {
      assertThat(routes.feed("in").adopted())
          .singleElement()
          .asString()
          .contains("a.camel.yaml:2: other-jms gives way");
    }
  }
}
