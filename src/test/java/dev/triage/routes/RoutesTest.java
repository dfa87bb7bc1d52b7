package dev.triage.routes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutesTest {
  private static final String CALL = "- to: http://shop.example/orders\n";
  private static final String GOOD = Rig.route("jms:queue:good", CALL);

  @TempDir Path folder;

  private void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }

  private Routes load() {
    return Routes.load(folder, Map.of("HOST", "shop.example"), new Secrets(), Clock.system());
  }

  /** The step under test is on line 5. */
  private static Arguments step(String step, String... words) {
    return arguments(Rig.route("jms:queue:in", CALL + step + "\n- log: done"), 5, words);
  }

  private static Arguments from(String uri, String... words) {
    return arguments("# A comment.\n" + Rig.route(uri, CALL), 3, words);
  }

  private static Arguments file(String text, int line, String... words) {
    return arguments(text, line, words);
  }

  /** Six lines, with the `from` URI on the fourth and the step on the last. */
  private static String named(String id, String from, String stepId) {
    return """
        - route:
            id: %s
            from:
              uri: %s
              steps:
                - to: { id: %s, uri: "http://shop.example/orders" }
        """
        .formatted(id, from, stepId);
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        from("jms:queue?destinationName=in", "jms:queue:NAME"),
        step("- too: http://a.example", "too"),
        step("- to: { uri: 'http://a.example', patern: InOnly }", "patern"),
        step("- to: htp://a.example", "htp", "scheme"),
        step("- to: jms:queue:out?colour=red", "colour"),
        step("- to: http://{{env:MISSING}}/x", "MISSING", "default"),
        step("- setHeader: { name: a, constant: '{{env:MISSING}}' }", "MISSING"),
        step("- setBody: { simple: '${bdy}' }", "bdy"),
        step("- filter: { simple: '${body} equals 1', steps: [ { log: x } ] }", "equals"),
        step("- toD: http://a.example/${body", "never closed"),
        step("- setBody: { simple: '${sum(1.5,2)}' }", "sum", "jslt:"),
        step("- to:\u00A0{ uri: a }\n  id: b: c", "no-break space"),
        step("- to: direct:nowhere", "no route starts from direct:nowhere"),
        step("- to: seda:later", "seda", "direct:"),
        step(
            "- aggregate: { correlationExpression: { constant: a }, aggregationStrategy: x, completionSize: 2, steps: [ { log: x } ] }",
            "aggregate",
            "timer"),
        step("- resequence: { simple: '${body}', steps: [ { log: x } ] }", "resequence", "`order`"),
        step(
            "- split: { tokenize: ',', parallelProcessing: true, timeout: 5000, steps: [ { log: x } ] }",
            "timeout"),
        step("- pollEnrich: { constant: 'jms:queue:other' }", "pollEnrich", "feed of its own"),
        step("- loadBalance: { failoverLoadBalancer: {}, steps: [ { log: x } ] }", "`fallback`"),
        step("- to: http://a.example?authUsername=a", "authPassword", "`auth`"),
        step("- to: http://a.example?connectTimeout=soon", "whole number"),
        step("- to: http://a.example?followRedirects=true", "followRedirects"),
        step("- choice: { when: [ { simple: '${body}', steps: [ { to: 'seda:x' } ] } ] }", "seda"),
        step(
            "- doTry: { steps: [ { log: x } ], doCatch: [ { exception: [java.lang.Exception], steps: [ { to: 'seda:x' } ] } ] }",
            "seda"),
        from("jms:queue:in?transactd=true", "transactd"),
        from("jms:queue:in?concurrentConsumers=0", "whole number"),
        from("jms:queue:orders.*", "one lasting queue"),
        from("activemq:good", "reads the queue good too"),
        file(Rig.route("jms:in", CALL) + Rig.route("timer:x?perod=1", CALL), 6, "perod"),
        file(
            named("a", "jms:a", "x") + named("b", "jms:b", "b"),
            12,
            "this step has the id `b`",
            "the route at",
            "in.camel.yaml:10"),
        file(
            named("a", "jms:a", "x") + named("b", "jms:b", "x"),
            12,
            "this step has the id `x`",
            "the step at",
            "in.camel.yaml:6"),
        file(
            named("a", "jms:a", "x") + named("a", "direct:b", "y"),
            10,
            "this route has the id `a`",
            "in.camel.yaml:4"),
        file(
            named("a", "jms:a", "x") + "        - log: { id: x, message: m }\n",
            7,
            "this step has the id `x`",
            "in.camel.yaml:6"),
        file(
            named("a", "jms:a", "x")
                + "        - choice: { when: [ { simple: '${body}', steps: [ { log: { id: x, message: m } } ] } ] }\n",
            7,
            "the id `x`"),
        file(
            "- errorHandler:\n    deadLetterChannel: { deadLetterUri: 'log:x' }\n"
                + Rig.route("jms:in", CALL),
            1,
            "log:x",
            "`dead-letter-queue`"),
        file(
            Rig.route("jms:in", "- to: direct:sub") + Rig.route("direct:sub", "- to: seda:x"),
            8,
            "seda"),
        file(Rig.route("jms:in", CALL) + "    steps: []\n", 5, "`steps` is given twice"),
        file("- from:\n\turi: jms:in\n", 2, "spaces"),
        file("from:\n  uri: jms:in\n", 1, "is a list"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsNamedWithItsFileItsLineAndItsFix(String text, int line, String[] words)
      throws IOException {
    write("good.camel.yaml", GOOD);
    write("in.camel.yaml", text);
    write("later.camel.yaml", Rig.route("jms:queue:later", CALL));
    assertThatThrownBy(this::load)
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(folder.resolve("in.camel.yaml") + ":" + line + ": ")
        .hasMessageContainingAll(words);
  }

  @Test
  void settingsForAFeedThatIsNotThereAreAMistake() throws IOException {
    write("good.camel.yaml", GOOD);
    write("triage.yaml", "feeds:\n  god:\n    order: none\n");
    assertThatThrownBy(this::load)
        .hasMessageContainingAll("triage.yaml:2", "no feed is named god", "good");
  }

  @Test
  void aBrokenKeyIsAMistakeAtItsLine() throws IOException {
    write("good.camel.yaml", GOOD);
    write("triage.yaml", "feeds:\n  good:\n    key: ${hedaer.id}\n");
    assertThatThrownBy(this::load).hasMessageContainingAll("triage.yaml:3", "hedaer");
  }

  @Test
  void filesAsPeopleSaveThemAreAllLoadedOrNamed() throws IOException {
    write(
        "a.camel.yaml",
        "\uFEFF\r\n"
            + Rig.route("jms:a", "- to: http://{{env:HOST}}/{{shop.path}}").replace("\n", "\r\n"));
    write("B.Camel.YML", Rig.route("activemq:queue:b", CALL));
    write("team/c.yaml", "---\n" + Rig.route("jms://queue:c", CALL));
    write("d.camel.yaml.txt", Rig.route("jms:d", CALL));
    write("off.camel.yaml", "# " + CALL);
    write("application.properties", "\uFEFFshop.path=orders\r\n");
    write(".a.camel.yaml.swp", "");
    try (Routes routes = load()) {
      assertThat(routes.feeds())
          .extracting(feed -> feed.plan().name())
          .containsExactlyInAnyOrder("a", "b", "c");
      assertThat(routes.feed("a").calls())
          .extracting(FeedOutline.Call::uri)
          .containsExactly("http://shop.example/orders");
      assertThat(routes.notes())
          .satisfiesExactly(
              note -> assertThat(note).contains("d.camel.yaml.txt", "not loaded"),
              note -> assertThat(note).contains("off.camel.yaml", "only comments"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "- log: done # as in orders.yaml",
        "- setBody: { constant: back-orders.yaml }",
        "- log: see orders.yaml"
      })
  void aRouteFileIsLoadedThoughAnotherFileHoldsItsName(String step) throws IOException {
    write("orders.yaml", "# Ours.\n---\n" + Rig.route("jms:orders", CALL).replace("\n", "\r\n"));
    write("other.camel.yaml", Rig.route("jms:other", step));
    try (Routes routes = load()) {
      assertThat(routes.feeds())
          .extracting(feed -> feed.plan().name())
          .containsExactly("orders", "other");
    }
  }

  @Test
  void aYamlFileThatARouteNamesIsNotTakenForRoutes() throws IOException {
    write("data/prices.yaml", "- from:\n    city: Leeds\n  price: 3\n");
    write("in.camel.yaml", Rig.route("jms:in", "- setBody: { constant: 'see data/prices.yaml' }"));
    try (Routes routes = load()) {
      assertThat(routes.feeds()).hasSize(1);
      assertThat(routes.notes()).isEmpty();
    }
  }

  /** GET and PUT stand for a step that sets that method, CALL for a call, SUB for a sub-route. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GET, CALL, CALL                                                                    | GET GET
          { choice: { when: [{ IF, steps: [GET, CALL] }], otherwise: { steps: [CALL] } } }   | GET POST
          PUT, { choice: { when: [{ IF, steps: [GET, CALL] }, { IF, steps: [CALL] }] } }     | GET PUT
          { choice: { when: [{ IF, steps: [GET] }, { IF, steps: [CALL] }] } }, CALL          | POST GET POST
          PUT, { choice: { when: [{ IF, steps: [CALL] }] } }, CALL                           | PUT PUT
          { choice: { when: [{ IF, steps: [GET] }], otherwise: { steps: [GET] } } }, CALL    | GET
          { filter: { IF, steps: [GET, CALL] } }, CALL                                       | GET GET POST
          PUT, { split: { tokenize: x, steps: [GET, CALL] } }, CALL                          | GET PUT
          { multicast: { steps: [{ pipeline: { steps: [GET, CALL] } }, CALL] } }             | GET POST
          { setHeaders: { headers: [{ name: CamelHttpMethod, constant: PATCH }] } }, CALL    | PATCH
          GET, SUB, PUT, SUB, GET, SUB                                                       | GET PUT
          GET, CALL, { removeHeader: CamelHttpMethod }, CALL                                 | GET POST
          GET, { removeHeaders: { pattern: 'Camel*' } }, CALL                                | POST
          GET, { removeHeaders: { pattern: '*', excludePattern: 'CamelHttp*' } }, CALL       | GET
          GET, { setHeader: { name: CamelHttpMethod, simple: '${header.verb}' } }, CALL      | POST
          """)
  void aCallIsListedWithEachMethodThatCanReachIt(String steps, String methods) throws IOException {
    String yaml =
        steps
            .replaceAll("GET|PUT", "{ setHeader: { name: CamelHttpMethod, constant: $0 } }")
            .replace("CALL", "\n    { to: 'http://shop.example/orders' }")
            .replace("SUB", "{ to: 'direct:sub' }")
            .replace("IF", "simple: '${body}'");
    write("in.camel.yaml", "- from: { uri: 'jms:in', steps: [" + yaml + "] }");
    write("sub.camel.yaml", Rig.route("direct:sub", CALL + "- to: direct:sub"));
    try (Routes routes = load()) {
      assertThat(routes.feed("in").calls())
          .extracting(FeedOutline.Call::method)
          .containsExactly(methods.split(" ", -1));
    }
  }

  @Test
  void whatIsOffAFeedsPathMayDoAsItLikes() throws IOException {
    write("in.camel.yaml", Rig.route("jms:in", "- wireTap: { uri: 'seda:audit' }\n" + CALL));
    write(
        "plain.camel.yaml",
        """
        - route:
            errorHandler: { deadLetterChannel: { deadLetterUri: "log:dead" } }
            from: { uri: "seda:audit", steps: [ { to: "http://a.example?connectTimeout=5" } ] }
        - from: { uri: "jms:topic:ActiveMQ.Advisory.Queue", steps: [ { to: "seda:audit" } ] }
        """);
    try (Routes routes = load()) {
      assertThat(routes.plainRoutes())
          .containsExactly("seda:audit", "jms:topic:ActiveMQ.Advisory.Queue");
      assertThat(routes.feed("in").notes())
          .satisfiesExactly(
              note -> assertThat(note).contains("in.camel.yaml:4", "wireTap", "can be lost"),
              note -> assertThat(note).contains("in.camel.yaml:5", "has not declared `idempotent`"),
              note -> assertThat(note).contains("has not declared its order"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jms", "activemq"})
  void aQueueNamedAmongTheParametersMakesAFeed(String scheme) throws IOException {
    write(
        "in.camel.yaml",
        """
        - from:
            uri: %1$s
            parameters: { destinationName: in }
            steps:
              - to: { uri: %1$s, parameters: { destinationType: queue, destinationName: out } }
        """
            .formatted(scheme));
    try (Routes routes = load()) {
      assertThat(routes.feed("in").calls())
          .singleElement()
          .satisfies(call -> assertThat(call.partner().name()).isEqualTo("jms"));
    }
  }

  @Test
  void aTemplateMakesFeeds() throws IOException {
    write(
        "template.camel.yaml",
        """
        - routeTemplate:
            id: forward
            parameters: [ { name: queue } ]
            from: { uri: "jms:queue:{{queue}}", steps: [ { to: "http://shop.example/{{queue}}" } ] }
        - templatedRoute:
            routeTemplateRef: forward
            parameters: [ { name: queue, value: invoices } ]
        """);
    try (Routes routes = load()) {
      assertThat(routes.feed("invoices").calls())
          .extracting(FeedOutline.Call::uri)
          .containsExactly("http://shop.example/invoices");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jms:b", "timer:b", "direct:b"})
  void aRouteDoesNotReplaceOneWithItsIdInAnotherFile(String from) throws IOException {
    write("a.camel.yaml", named("orders", "jms:a", "x"));
    write("b.camel.yaml", named("orders", from, "y"));
    assertThatThrownBy(this::load)
        .hasMessageContainingAll(
            "b.camel.yaml:4: this route has the id `orders`", "a.camel.yaml:4");
  }

  @Test
  void theRoutesOfATemplateMayShareItsStepIdsButNotTheirOwn() throws IOException {
    String template =
        """
        - routeTemplate:
            id: feed
            parameters: [ { name: queue } ]
            from:
              uri: "jms:{{queue}}"
              steps:
                - to: { id: x, uri: "http://shop.example/orders" }
        - templatedRoute: { routeTemplateRef: feed, routeId: a, parameters: [ { name: queue, value: a } ] }
        - templatedRoute: { routeTemplateRef: feed, routeId: %s, parameters: [ { name: queue, value: b } ] }
        """;
    write("a.camel.yaml", template.formatted("a"));
    assertThatThrownBy(this::load).hasMessageContainingAll("a.camel.yaml", " id");
    write("a.camel.yaml", template.formatted("b"));
    try (Routes routes = load()) {
      assertThat(routes.feeds()).hasSize(2);
    }
  }
}
