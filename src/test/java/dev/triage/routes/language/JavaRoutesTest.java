package dev.triage.routes.language;

import static dev.triage.routes.language.Folder.ask;
import static dev.triage.routes.language.Folder.feedsOf;
import static dev.triage.routes.language.Folder.javaRoute;
import static dev.triage.routes.language.Folder.spring;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.routes.Routes;
import dev.triage.testing.Rig;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.annotation.Value;

class JavaRoutesTest {
  /** Stands for a builder in a jar: it is on the class path, and not in the folder. */
  public static final class InJar extends RouteBuilder {
    @Value("${queue:jar}")
    String queue;

    @Override
    public void configure() {
      from("jms:" + queue).to("http://shop.example/a");
    }
  }

  private Folder folder;

  @BeforeEach
  void open(@TempDir Path path) {
    folder = new Folder(path);
  }

  private void writeApplication() {
    folder
        .write("application.properties", "shop.queue=orders\nprefix=to ")
        .write(
            "com/acme/Orders.java",
            """
            package com.acme;
            import com.acme.parts.*;
            import org.apache.camel.*;
            import org.apache.camel.builder.*;
            import org.springframework.beans.factory.annotation.*;
            import org.springframework.context.annotation.*;
            @org.springframework.stereotype.Component
            public class Orders extends RouteBuilder {
              @Value("${shop.queue}") private String queue;
              @Value("${shop.limit:3s}") private java.time.Duration limit;
              @PropertyInject("prefix") String prefix;
              @Autowired Greeter greeter;
              @Autowired org.springframework.transaction.PlatformTransactionManager unused;
              @EndpointInject("http://shop.example/orders") Endpoint shop;
              record Order(String id) {}
              @Override public void configure() {
                getContext().addComponent("activemq", new org.apache.camel.component.jms.JmsComponent());
                from("activemq:" + queue)
                    .choice().when(header("a").isEqualTo("b"))
                        .to(shop)
                    .end();
                from("direct:greet")
                    .unmarshal().json(Order.class)
                    .process(e -> e.getIn().setBody(prefix + e.getIn().getBody(Order.class).id() + limit.toSeconds()))
                    .bean(greeter).to("bean:greeter").setBody().simple("${body} ${ref:mark}");
              }
              @Bean String mark(@Value("${from.env}") String text) { return text; }
              @Bean LambdaRouteBuilder more() { return it -> it.from("jms:lambda").log("a"); }
              @Profile("test") public static class Off extends RouteBuilder {
                public void configure() { from("jms:off").log("a"); }
              }
            }
            """)
        .write(
            "a.camel.yaml",
            "- beans: [{ name: text, type: com.acme.parts.Text }]\n"
                + Rig.route("direct:yaml", "- to: bean:text"))
        .write(
            "Text.java",
            "package com.acme.parts; public class Text { public int size(String it) { return it.length(); } }")
        .write(
            "Greeter.java",
            """
            package com.acme.parts;
            @org.springframework.stereotype.Service
            public class Greeter { public String greet(String name) { return "hi " + name; } }
            """)
        .write(
            "quarkus route.java",
            """
            import jakarta.enterprise.context.ApplicationScoped;
            import jakarta.inject.Inject;
            import lombok.extern.slf4j.Slf4j;
            import org.eclipse.microprofile.config.inject.ConfigProperty;
            @ApplicationScoped @Slf4j
            public class Cdi extends org.apache.camel.builder.RouteBuilder {
              @ConfigProperty(name = "cdi.queue", defaultValue = "cdi") String queue;
              @Inject com.acme.parts.Greeter greeter;
              public void configure() { log.debug(greeter.greet("")); from("jms:" + queue).log("a"); }
              public static void main(String[] args) {
                new org.apache.camel.builder.RouteBuilder() { public void configure() { from("jms:main").log("a"); } };
              }
            }
            """);
  }

  @Test
  void sourcesAreCompiledTogetherAndGetWhatTheirAnnotationsAskFor() {
    writeApplication();

    try (Routes routes = folder.load()) {
      assertThat(feedsOf(routes)).containsExactlyInAnyOrder("orders", "lambda", "cdi", "main");
      assertThat(ask(routes, "direct:greet", "{\"id\":\"A\"}")).isEqualTo("hi hi to A3 env");
      assertThat(ask(routes, "direct:yaml", "four")).isEqualTo("4");
      assertThat(routes.feed("orders").calls())
          .extracting(call -> call.place() + " " + call.uri())
          .containsExactly(
              folder.path().resolve("com/acme/Orders.java") + ":20 http://shop.example/orders");
      assertThat(routes.camel().getComponent("activemq", JmsComponent.class).getConnectionFactory())
          .isNotNull();
      assertThat(routes.notes())
          .anyMatch(note -> note.contains("Orders.java:13: no bean is a"))
          .anyMatch(note -> note.contains("Orders.java:29: this class is skipped"));
    }
  }

  @Test
  void theClassesOfAReplacedVersionAreReleased() {
    writeApplication();
    WeakReference<ClassLoader> classes = loadUseAndClose();
    // Camel's Simple keeps the context that started last.
    new Folder(folder.path().resolve(".next"))
        .write("a.yaml", Rig.route("jms:a", "- log: ${body}"))
        .load()
        .close();

    Rig.until(
        "the class loader is collected",
        () -> {
          System.gc();
          return classes.get() == null;
        });
  }

  private WeakReference<ClassLoader> loadUseAndClose() {
    try (Routes routes = folder.load()) {
      ask(routes, "direct:greet", "{\"id\":\"A\"}");
      return new WeakReference<>(
          routes.camel().getRegistry().lookupByName("greeter").getClass().getClassLoader());
    }
  }

  static Stream<Arguments> namings() {
    String type = InJar.class.getName();
    return Stream.of(
        Arguments.of("application.properties", "camel.main.routesBuilderClasses=" + type),
        Arguments.of(
            "application.properties", "camel.main.basePackageScan=" + InJar.class.getPackageName()),
        Arguments.of(
            "a.xml",
            spring(
                "<bean id='b' class='"
                    + type
                    + "'/><camelContext><routeBuilder ref='b'/></camelContext>")),
        Arguments.of(
            "a.xml",
            spring(
                "<camelContext><packageScan><package>dev.triage.routes.language</package><includes>**InJar</includes></packageScan></camelContext>")));
  }

  @ParameterizedTest
  @MethodSource("namings")
  void aBuilderInAJarRunsIfItIsNamed(String file, String text) {
    try (Routes routes = folder.write(file, text).load()) {
      assertThat(feedsOf(routes)).containsExactly("jar");
      assertThat(routes.feed("jar").calls().get(0).place().toString())
          .matches("JavaRoutesTest.java:\\d+");
    }
  }

  @Test
  void aSourceThatXmlDeclaresRunsOnceWithItsProperties() {
    folder
        .write(
            "A.java",
            "public class A extends org.apache.camel.builder.RouteBuilder { String queue;"
                + " public A(String queue) { this.queue = queue; }"
                + " public void configure() { from(queue).log(\"a\"); } }")
        .write(
            "a.xml",
            spring(
                "<bean id='a' class='A'><constructor-arg value='jms:set'/></bean>"
                    + "<bean id='unnamed' class='"
                    + InJar.class.getName()
                    + "'/>"
                    + "<camelContext><routeBuilder ref='a'/></camelContext>"));

    try (Routes routes = folder.load()) {
      assertThat(feedsOf(routes)).containsExactly("set");
    }
  }

  static Stream<Arguments> mistakes() {
    String from = "from(\"jms:a\")";
    return Stream.of(
        Arguments.of(from + "\n.too(\"log:a\");", "does not compile"),
        Arguments.of("\ncom.acme.Gone gone;", "its jar in lib/"),
        Arguments.of("\nInteger.parseInt(\"x\");", "For input string"),
        Arguments.of(from + "\n.to(\"seda:a\");", "memory"),
        Arguments.of(
            "onException(Error.class).stop();\nonException(java.io.IOException.class).to(\"seda:a\");"
                + from
                + ".stop();",
            "memory"),
        Arguments.of(from + ".split(body()).filter(e -> true)\n.to(\"nope:a\");", "nope"),
        Arguments.of(from + "\n.setBody().simple(\"${su\" + \"m(1,2)}\");", "Simple's sum"),
        Arguments.of(
            "}\n@org.springframework.beans.factory.annotation.Value(\"${who}\") void set(String a) {",
            "who is not set"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsReportedAtItsLine(String configure, String said) {
    folder.write("A.java", javaRoute("A", configure)).isRefused("A.java:2: ", said);
  }

  @Test
  void aMethodMayNotConsumeByAnAnnotation() {
    folder
        .write("A.java", javaRoute("A", "} @Consume(\"jms:a\") public void take(String body) {"))
        .isRefused("A.java:1: ", "@Consume would get none");
  }
}
