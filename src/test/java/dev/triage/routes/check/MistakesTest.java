package dev.triage.routes.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import dev.triage.routes.Routes;
import dev.triage.testing.Rig;
import dev.triage.util.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A line that ends in "!! words" must be reported with those words, and no other line may be. */
class MistakesTest {
  private static final Pattern MARK = Pattern.compile(" *!! (.*)");

  @TempDir Path folder;
  private final Map<String, String> expected = new TreeMap<>();

  private void write(String name, String text) throws IOException {
    List<String> lines = new ArrayList<>();
    for (String line : text.lines().toList()) {
      Matcher mark = MARK.matcher(line);
      if (mark.find()) {
        expected.put(folder.resolve(name) + ":" + (lines.size() + 1), mark.group(1));
      }
      lines.add(mark.replaceFirst(""));
    }
    Files.write(folder.resolve(name), lines);
  }

  private void stylesheet(String name, String content) throws IOException {
    write(
        name,
        """
        <xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
        %s
        </xsl:stylesheet>
        """
            .formatted(content));
  }

  private Routes load() {
    return Routes.load(folder, Map.of(), new Secrets(), Clock.system());
  }

  private void allAreReported() {
    var mistakes = catchThrowableOfType(ConfigException.class, this::load).mistakes();

    assertThat(mistakes)
        .extracting(it -> it.place().toString())
        .as("%s", mistakes)
        .containsExactlyInAnyOrderElementsOf(expected.keySet());
    assertThat(mistakes)
        .allSatisfy(
            it -> assertThat(it.problemAndFix()).contains(expected.get(it.place().toString())));
  }

  @Test
  void inTheSettingsThePropertiesAndARouteAtOnce() throws IOException {
    write(
        "triage.yaml",
        """
        partners:
          shop:
            url: https://shop.example/
            timeout: 5 !! duration
            concurency: 4 !! Did you mean `concurrency`
            max-response-size: 1GB !! 128MB
            auth: { bearer-file: missing } !! does not exist
            tenant: ${urlEncod(${header.a})} !! Did you mean `urlEncode`
            retry:
              attempts: many !! whole number
              jitter: some !! one of
            rules:
              - { status: 9, then: transient, why: a } !! status such as
              - { staus: 400, then: transient, why: b } !! Did you mean `status`
          other:
            ur: https://other.example !! Did you mean `url`
            rate: fast !! rate above zero
        feeds:
          in:
            order: keyed !! one of
            key: ${hedaer.id} !! Did you mean `header`
          on: { order: none } !! no feed is named
        alerts:
          to:
            - htps://chat.example/hook !! cannot use it
            - smtp://mail.example !! no recipient
        """);
    write(
        "application.properties",
        """
        camel.main.name=mine !! Triage's to set
        camel.component.kafka.brokers=a !! -Dadd=camel-kafka
        camel.component.sql.colour=red !! colour
        """);
    write("in.camel.yaml", "- from: { uri: 'jms:in', steps: [ { to: 'direct:no' } ] } !! no route");

    allAreReported();
  }

  @Test
  void inEveryStepAndRouteOfAYamlFile() throws IOException {
    write(
        "in.camel.yaml",
        """
        - onException: !! com.acme.Oops
            exception: [com.acme.Oops]
            steps: [ { log: a } ]
        - route:
            id: in
            from:
              uri: jms:in
              steps:
                - too: http://a.example !! too
                - to: { uri: "http://a.example", patern: InOnly } !! patern
                - to: kafak:orders !! Did you mean `kafka`
                - to: { uri: "kafka:orders" } !! mvn -f lib/pom.xml -Dadd=camel-kafka
                - toD: kafka:${header.topic} !! -Dadd=camel-kafka
                - marshal: { zipFile: {} } !! -Dadd=camel-zipfile
                - setBody: { groovy: "1" } !! -Dadd=camel-groovy
                - log: ${base64Encode(${body})} !! -Dadd=camel-base64
                - toD: http://a.example/${urlEncod(${header.id})} !! Did you mean `urlEncode`
                - log: ${uppercase(${heder.id})} !! heder
                - to: file:out?fileName=${lowercas(${header.id})} !! lowercas
                - to: sql:select :#${trm(${body})} from t !! trm
                - setHeaders: { headers: [ { name: a, simple: "${trm(${body})}" } ] } !! trm
                - throwException: { exceptionType: java.lang.Exception, message: "${trm(${body})}" } !! trm
                - to: jslt:gone.jslt !! does not exist
                - to: http://{{env:HOST}}/a !! HOST
                - setBody: { jsonpath: "$.a[?(" } !! cannot be parsed
                - setBody: { jsonpath: "$.a[${trm(${header.i})}]" } !! trm
                - convertBodyTo: { type: Strin } !! Strin is not there
                - unmarshal: { json: { unmarshalType: com.acme.Order } } !! com.acme.Order is not there
                - setHeader: { name: a } !! every attribute
                - log: { id: in, message: a } !! the id `in`
                - choice:
                    when:
                      - simple: ${body} equals 1 !! equals
                        steps:
                          - to: file:out?colour=red !! colour
                      - xquery: /a !! -Dadd=camel-saxon
                        steps:
                          - bean: nobody !! nobody
        - from: { uri: "timer:a?perod=1", steps: [ { log: a } ] } !! perod
        - from: { uri: "quartz:a", steps: [ { log: a } ] } !! -Dadd=camel-quartz
        - from: { uri: "timer:b", steps: [] } !! no steps
        - rout: {} !! rout
        """);

    allAreReported();
  }

  @Test
  void inXmlAndJavaAlike() throws IOException {
    stylesheet(
        "group.xsl",
        """
        <xsl:template match="/">
          <xsl:for-each-group select="a" group-by="b"/> !! -Dadd=Saxon-HE
        </xsl:template>""");
    write(
        "in.xml",
        """
        <routes xmlns="http://camel.apache.org/schema/spring">
          <route>
            <from uri="jms:xml"/>
            <too uri="http://a.example"/> !! too
            <setBody><simpel>a</simpel></setBody> !! simpel
            <toD uri="http://a.example/${urlEncod(${header.id})}"/> !! urlEncod
            <to uri="kafka:a"/> !! -Dadd=camel-kafka
            <choice>
              <when><simple>${trm(${body})} == 'a'</simple> !! trm
                <lug message="a"/> !! lug
              </when>
            </choice>
            <to uri="xslt:group.xsl"/>
          </route>
          <route><form uri="jms:other"/><to uri="log:a"/></route> !! form
        </routes>
        """);
    write(
        "In.java",
        """
        public class In extends org.apache.camel.builder.RouteBuilder {
          public void configure() {
            from("jms:java")
                .toD("http://a.example/${urlEncod(${header.id})}") !! urlEncod
                .setBody(simple("${trm(${body})}")) !! trm
                .to("kafka:a") !! -Dadd=camel-kafka
                .marshal().zipFile() !! -Dadd=camel-zipfile
                .filter(simple("${trm(${body})}").isEqualTo("a")) !! trm
                    .to("xslt:group.xsl");
            from("timer:a?perod=1").log("a"); !! perod
          }
        }
        """);

    allAreReported();
  }

  @Test
  void whatIsMissingOnlyBecauseOfAnotherMistakeIsNotReported() throws IOException {
    write("triage.yaml", "feeds: { lost: { order: none }, many: { order: none } }");
    write("lost.camel.yaml", "- route:\n    id: lost\n\tfrom: { uri: 'direct:sub' } !! spaces");
    write("Broken.java", "class Broken { String route = \"direct:java\" } !! ;");
    write(
        "in.camel.yaml",
        """
        - beans:
            - name: db
              type: com.acme.AcmeDataSource !! is not there
            - name: helper
              type: com.acme.Helper !! is not there
        - from:
            uri: jms:in
            steps:
              - to: direct:sub
              - to: direct:java
              - bean: helper
              - to: sql:select a from t
              - to: direct:nowhere !! no route starts from
              - resequence: { simple: "${bdy}", steps: [ { log: a } ] } !! `order`
        - route:
            id: many
            from:
              uri: jms:orders.* !! one lasting queue
              steps:
                - to: seda:later !! hands the message to memory
        """);

    allAreReported();
  }

  @Test
  void aStylesheetIsRefusedForWhatItUsesAndNotForItsVersion() throws IOException {
    String template = "<xsl:template match='/'>%s</xsl:template>";
    stylesheet("plain.xsl", template.formatted("<xsl:value-of select='.'/>"));
    stylesheet(
        "both.xsl", template.formatted("<xsl:sequence select='.'><xsl:fallback/></xsl:sequence>"));
    stylesheet("function.xsl", template.formatted("<xsl:value-of select='upper-case(.)'/>"));
    stylesheet("outer.xsl", "<xsl:include href='inner.xsl'/>");
    stylesheet(
        "inner.xsl",
        template.formatted("<xsl:value-of select='a' separator=','/>") + " !! separator");
    write(
        "in.camel.yaml",
        """
        - from:
            uri: jms:in
            steps:
              - to: xslt:plain.xsl
              - to: xslt:both.xsl
              - to: xslt:file:function.xsl !! XSLT 1.0 only
              - to: xslt:outer.xsl
        """);

    allAreReported();
  }

  @Test
  void soundSimpleIsNotRefused() throws IOException {
    write(
        "in.camel.yaml",
        """
        - from:
            uri: jms:in
            steps:
              - log: '{"a": {"b": "${uppercase(${trim(${header.a})})}"}} ${urlEncode(${body})}'
              - log: ${header.${header.name}} ${date:header.at:${header.format}} ${body[${header.i}]}
              - log: "${header.a > 1 ? 'a' : 'b'} ${substring(${header.from},2)}"
              - log: ${replace(\\},a)}
              - log: ${iif(${header.a} == 1,${body},${null})} ${jsonpath($.a[?(@.b == ${header.b})])}
              - setBody: { constant: "${not(Simple)}" }
              - setBody: { simple: "$init{\\n  $twice ~:= ${body}${body};\\n}init$\\n${twice(${body})}" }
              - to: file:out?fileName=${file:name.noext}-${date:now:yyyy}.txt
        """);

    try (Routes routes = load()) {
      assertThat(routes.feeds()).hasSize(1);
    }
  }

  @Test
  void aMistakeDoesNotShowASecretFromAPlaceholder() throws IOException {
    write("application.properties", "shop.token=s3cr3t-t0ken");
    write(
        "in.camel.yaml",
        Rig.route("jms:in", "- toD: http://a.example/{{shop.token}}/${trm(${body})}"));

    assertThatThrownBy(this::load).hasMessageContaining("trm").hasMessageNotContaining("s3cr3t");
  }

  @Test
  void theCommandForLibFetchesTheBundledVersionOfCamel() {
    assertThat(Path.of("lib/pom.xml"))
        .content()
        .contains("<add.version>" + new DefaultCamelContext(false).getVersion() + "<");
  }
}
