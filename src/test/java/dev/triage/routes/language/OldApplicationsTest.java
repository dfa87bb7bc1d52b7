package dev.triage.routes.language;

import static dev.triage.routes.language.Folder.feedsOf;
import static dev.triage.routes.language.Folder.javaRoute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.routes.Routes;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a route file brings along from the application that it ran in. */
class OldApplicationsTest {
  private static final String FEED = "- from: { uri: 'jms:{{queue}}', steps: [ { log: a } ] }\n";

  @TempDir Path path;

  @Test
  void camel2AndOsgiClassesNeedNoJar() {
    String source =
        """
        import org.apache.camel.impl.SimpleRegistry;
        import org.osgi.service.component.annotations.Component;
        @Component(service = org.apache.camel.RoutesBuilder.class, immediate = true)
        public class A extends org.apache.camel.builder.RouteBuilder {
          public void configure() { from("jms:in").log("a"); }
          public static void main(String[] args) {
            SimpleRegistry registry = new SimpleRegistry();
            registry.put("name", "bean");
            new org.apache.camel.impl.DefaultCamelContext(registry);
          }
        }
        """;
    try (Routes routes = new Folder(path).write("A.java", source).load()) {
      assertThat(feedsOf(routes)).containsExactly("in");
    }
  }

  @Test
  void aMissingPartOfCamelIsReportedOnceWithItsCommand() {
    String imports =
        """
        import org.apache.camel.component.kafka.KafkaConstants;
        import org.apache.camel.builder.component.ComponentsBuilderFactory;
        """;
    Folder folder =
        new Folder(path)
            .write(
                "A.java",
                imports + javaRoute("A", "KafkaConstants a; ComponentsBuilderFactory.jms();"));
    assertThatThrownBy(folder::load)
        .hasMessageContainingAll("-Dadd=camel-kafka", "-Dadd=camel-componentdsl")
        .hasMessageNotContaining("cannot find symbol");
  }

  @Test
  void aPropertiesFileIsReadOnceABeanNamesIt() {
    Folder folder = new Folder(path).write("shop.properties", "queue=in").write("a.yaml", FEED);
    folder.isRefused("shop.properties has it, but is not read");

    String bean =
        """
        - beans:
            - name: values
              type: org.apache.camel.component.properties.PropertiesComponent
              properties: { location: 'classpath:shop.properties' }
        """;
    try (Routes routes = folder.write("a.yaml", bean + FEED).load()) {
      assertThat(feedsOf(routes)).containsExactly("in");
    }
  }
}
