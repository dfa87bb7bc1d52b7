package dev.triage.routes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.config.Secrets;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteKeysTest {
  private static final String SET =
      "- setHeader: { name: idempotency-key, simple: 'k-${header.id}' }\n";
  private static final String A = "- to: http://shop.example/a\n";
  private static final String B = "- to: http://shop.example/b\n";
  private static final String SPLIT = "- split:\n    tokenize: ','\n    steps:\n";
  private static final String CHOICE =
      "- choice:\n    when:\n      - simple: ${body}\n        steps:\n"
          + A.indent(10)
          + "    otherwise:\n      steps:\n"
          + B.indent(8);

  private static Routes routes;

  @BeforeAll
  static void load(@TempDir Path folder) throws IOException {
    Map<String, String> feeds = new LinkedHashMap<>();
    feeds.put("none", A + B);
    feeds.put("one", A + SET + B);
    feeds.put("two", SET + A + B);
    feeds.put("setAlike", SET + A + SET + B);
    feeds.put("setAnew", SET + A + SET.replace("k-", "l-") + B);
    feeds.put("removed", SET + A + "- removeHeaders: { pattern: 'Idem*' }\n" + B);
    feeds.put("lookup", SET + "- to: http://shop.example/a?httpMethod=GET\n" + B);
    feeds.put("partners", SET + A + B.replace("shop", "bank"));
    feeds.put(
        "oneLine",
        SET
            + "- pipeline: { steps: [ { to: 'http://shop.example/a' }, { to: 'http://bank.example/a' } ] }");
    feeds.put("branches", SET + CHOICE);
    feeds.put("afterBranches", SET + CHOICE + A);
    feeds.put("subRoute", SET + A + "- to: direct:sub");
    feeds.put("parts", SET + SPLIT + A.indent(6));
    feeds.put("eachPart", SPLIT + (SET + A).indent(6));
    feeds.put("oneQueue", SET + "- to: jms:out\n- to: jms:out");
    feeds.put("twoQueues", SET + "- to: jms:out\n- to: jms:other");
    feeds.put("random", SET.replace("header.id", "uuid") + A);
    for (var feed : feeds.entrySet()) {
      Files.writeString(
          folder.resolve(feed.getKey() + ".camel.yaml"),
          Rig.route("jms:" + feed.getKey(), feed.getValue()));
    }
    Files.writeString(
        folder.resolve("sub.camel.yaml"),
        Rig.route(
            "direct:sub", B + "- filter: { simple: '${body}', steps: [ { to: 'direct:sub' } ] }"));
    routes = Routes.load(folder, Map.of(), new Secrets(), Clock.system());
  }

  @AfterAll
  static void close() {
    routes.close();
  }

  private static List<String> warnings(String feed) {
    return routes.feed(feed).notes().stream()
        .filter(note -> !note.contains("has not declared"))
        .toList();
  }

  private static String contract(String feed) {
    return Contract.of(routes.feed(feed), routes.feed(feed).calls());
  }

  @ParameterizedTest
  @CsvSource({
    "two, two.camel.yaml:6: the route gives this call the same Idempotency-Key, two.camel.yaml:5",
    "setAlike, setAlike.camel.yaml:7: the route gives, may drop all but the first",
    "afterBranches, afterBranches.camel.yaml:13: the route gives, afterBranches.camel.yaml:9",
    "subRoute, sub.camel.yaml:4: the route gives, subRoute.camel.yaml:5",
    "parts, parts.camel.yaml:8: every part or round, parts.camel.yaml:4",
    "oneQueue, oneQueue.camel.yaml:6: the route gives, its consumer",
    "random, random.camel.yaml:4: this Idempotency-Key differs each time, Derive it"
  })
  void aKeyThatWouldMisleadThePartnerIsWarnedOf(String feed, String warning, String detail) {
    assertThat(warnings(feed)).singleElement().asString().contains(warning, detail);
  }

  @ParameterizedTest
  @CsvSource({
    "none",
    "one",
    "setAnew",
    "removed",
    "lookup",
    "partners",
    "oneLine",
    "branches",
    "eachPart",
    "twoQueues"
  })
  void aKeyThatNamesOneCallIsNot(String feed) {
    assertThat(warnings(feed)).isEmpty();
  }

  @Test
  void theContractPromisesANewKeyOnlyWhereTriageChoosesIt() {
    assertThat(contract("none")).contains("New only when").doesNotContain("Our route sets");
    assertThat(contract("one"))
        .contains("Our route sets it on `POST http://shop.example/b`.", "New only when")
        .doesNotContain("may carry the same key");
    assertThat(contract("two"))
        .contains("Our route sets it. It is not renewed", "may carry the same key")
        .doesNotContain("New only when");
  }
}
