package dev.triage.routes.language;

import static dev.triage.routes.language.Folder.javaRoute;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.routes.Routes;
import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One route in each language. */
class LanguagesTest {
  private static final String YAML =
      """
      - from:
          uri: jms:queue:a
          steps:
            - setHeader: { name: next, simple: "PARTNER/next/${header.id}" }
            - toD: "PARTNER/items/${header.id}"
            - split:
                tokenize: ","
                steps:
                  - setBody: { simple: "part ${body}" }
                  - to: PARTNER/parts
                  - setBody: { constant: again }
                  - to: PARTNER/parts
            - choice:
                when:
                  - simple: ${header.id} != null
                    steps:
                      - to: { id: named, uri: PARTNER/named }
                      - to: direct:sub
            - recipientList: { header: next }
      - from:
          uri: direct:sub
          steps:
            - enrich: { simple: "PARTNER/sub?id=${header.id}" }
      """;

  private static final String XML =
      """
      <routes>
        <route>
          <from uri="jms:queue:a"/>
          <setHeader name="next"><simple>PARTNER/next/${header.id}</simple></setHeader>
          <toD uri="PARTNER/items/${header.id}"/>
          <split>
            <tokenize token=","/>
            <setBody><simple>
              part ${body}
            </simple></setBody>
            <to uri="PARTNER/parts"/>
            <setBody><constant>again</constant></setBody>
            <to uri="PARTNER/parts"/>
          </split>
          <choice>
            <when>
              <simple>${header.id} != null</simple>
              <to id="named" uri="PARTNER/named"/>
              <to uri="direct:sub"/>
            </when>
          </choice>
          <recipientList><header>next</header></recipientList>
        </route>
        <route>
          <from uri="direct:sub"/>
          <enrich><simple>PARTNER/sub?id=${header.id}</simple></enrich>
        </route>
      </routes>
      """;

  private static final String JAVA =
      javaRoute(
          "A",
          """
          from("jms:queue:a")
              .setHeader("next", simple("PARTNER/next/${header.id}"))
              .toD("PARTNER/items/${header.id}")
              .split().tokenize(",")
                  .setBody().simple("part ${body}")
                  .to("PARTNER/parts")
                  .setBody(constant("again"))
                  .to("PARTNER/parts")
              .end()
              .choice().when(simple("${header.id} != null"))
                  .to("PARTNER/named").id("named")
                  .to("direct:sub")
              .end()
              .recipientList(header("next"));
          from("direct:sub").enrich().simple("PARTNER/sub?id=${header.id}");
          """);

  private static final Map<String, String> FILES =
      new TreeMap<>(Map.of("a.camel.yaml", YAML, "a.xml", XML, "A.java", JAVA));

  @TempDir Path path;

  private Map<String, String> stepsOf(String file, String text) throws IOException {
    Folder folder = new Folder(Files.createTempDirectory(path, "routes"));
    try (Routes routes =
        folder.write(file, text.replace("PARTNER", "http://shop.example")).load()) {
      return routes.feed("a").plan().steps().entrySet().stream()
          .collect(Collectors.toMap(Map.Entry::getKey, it -> it.getValue().toString()));
    }
  }

  @Test
  void aRouteHasTheSameStepsInEachLanguage() throws IOException {
    Map<String, String> yaml = stepsOf("a.camel.yaml", YAML);

    assertThat(yaml).hasSizeGreaterThan(10);
    assertThat(stepsOf("a.xml", XML)).isEqualTo(yaml);
    assertThat(stepsOf("A.java", JAVA)).isEqualTo(yaml);
  }

  @Test
  void lambdasAndAnonymousClassesLeaveStepsTheSameFromLoadToLoad() throws IOException {
    String route =
        """
        from("jms:a")
            .setBody(e -> "a").setHeader("b").exchange(e -> "b").setHeader("c", () -> "c")
            .setProperty("d", method(new Object(), "toString"))
            .setProperty("e").constant(new Object())
            .transform(new Expression() { public <T> T evaluate(Exchange e, Class<T> t) { return null; } })
            .transform(body().append(header("f")))
            .to("PARTNER/a").to("PARTNER/a");
        """;
    String edited = "Runnable a = () -> {}; Object b = new Object() {};\n" + route;

    assertThat(stepsOf("A.java", javaRoute("A", edited)))
        .isEqualTo(stepsOf("A.java", javaRoute("A", route)));
  }

  @Test
  @Tag("system")
  void aLiveEditIntoAnotherLanguageKeepsTheKeysAndTheCareForUrls() throws Exception {
    try (Rig rig = new Rig(path)) {
      rig.settings(
          """
          partners: { shop: { url: PARTNER, idempotent: true } }
          feeds: { a: { order: none } }
          """);
      rig.partner.answer(call -> Answer.status(200).body("one"));
      rig.write("a.camel.yaml", YAML).start();
      List<List<String>> seen = new ArrayList<>();
      String before = "a.camel.yaml";
      for (String file : List.of("a.camel.yaml", "a.xml", "A.java")) {
        Files.delete(rig.routes().resolve(before));
        rig.write(file, FILES.get(file));
        String marker = "after" + seen.size();
        rig.feed(marker, "- log: a");
        Rig.until(marker, () -> rig.triage().status(null, 0).feed(marker).isPresent());
        rig.queues().send("a", "x", Map.of("id", "1/2?b=c,log:d", "Idempotency-Key", "k"));
        int done = seen.stream().mapToInt(List::size).sum();
        seen.add(
            rig.awaitCalls(done + 6).stream()
                .skip(done)
                .map(call -> call.target() + " " + call.key())
                .toList());
        before = file;
      }

      assertThat(seen.get(0).get(0)).startsWith("/items/1%2F2%3Fb");
      assertThat(seen.get(0).get(5)).startsWith("/next/1%2F2%3Fb");
      assertThat(seen).containsOnly(seen.get(0));
    }
  }
}
