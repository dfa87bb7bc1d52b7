package dev.triage.routes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.camel.mapping.ExactJson;
import dev.triage.camel.mapping.Mapping;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Thrown.Kind;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options of the jsonpath language, on each form that JSON can have in a route. */
class JsonPathTest {
  private static final String ORDER =
      """
      {"o":{"id":"A\\"1","fee":0.50},"none":null,"big":12345678901234567.89,"long":3000000000,\
      "huge":12345678901234567890123,"one":[{"n":1.10}],"l":[{"k":"a","n":0.10},{"k":"b'","n":0.20}]}\
      """;
  private static final AtomicInteger ROUTES = new AtomicInteger();

  @TempDir static Path folder;
  private static CamelContext camel;
  private static ProducerTemplate sender;

  @BeforeAll
  static void start() {
    camel = new DefaultCamelContext();
    Mapping.install(camel, folder);
    camel.start();
    sender = camel.createProducerTemplate();
  }

  @AfterAll
  static void stop() {
    camel.stop();
  }

  private static String route(String steps) throws Exception {
    String name = "r" + ROUTES.incrementAndGet();
    String yaml = "- from: {uri: 'direct:" + name + "', steps: [" + steps + "]}";
    PluginHelper.getRoutesLoader(camel).loadRoutes(ResourceHelper.fromString(name + ".yaml", yaml));
    return "direct:" + name;
  }

  private static String reading(String path, String options) throws Exception {
    return route(
        "{setProperty: {name: got, jsonpath: {expression: \"%s\", %s}}}".formatted(path, options));
  }

  private static Exchange send(String uri, Object body) {
    Exchange exchange = new DefaultExchange(camel);
    exchange.getMessage().setBody(body);
    exchange.getMessage().setHeaders(Map.of("doc", "{\"n\":2.50}", "k", "b'"));
    return sender.send(uri, exchange);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          $.o             | writeAsString: true                              | {"id":"A\\"1","fee":0.50}
          $.l             | writeAsString: true                              | [{"k":"a","n":0.10}, {"k":"b'","n":0.20}]
          $.big           | writeAsString: true                              | 12345678901234567.89
          $.one           | writeAsString: true, resultType: String          | [{"n":1.10}]
          $.one           | writeAsString: true, unpackArray: true           | {"n":1.10}
          $.gone          | writeAsString: true, suppressExceptions: true    |
          $.o             | resultType: String                               | {"id":"A\\"1","fee":0.50}
          $.l[*].k        | resultType: String                               | ["a","b'"]
          $.one[*].n      | resultType: String                               | 1.10
          $.one[*].n      | unpackArray: true                                | 1.10
          $.big           | resultType: java.math.BigDecimal                 | 12345678901234567.89
          $.huge          | resultType: java.math.BigDecimal                 | 12345678901234567890123
          $.long          | resultType: java.math.BigDecimal                 | 3000000000
          $.o.fee         | resultType: java.util.List                       | [0.50]
          $.gone          | resultType: java.util.List, suppressExceptions: true | []
          $.none          | trim: true                                       |
          $.o.gone        | option: 'DEFAULT_PATH_LEAF_TO_NULL'              |
          $.o.gone        | option: 'DEFAULT_PATH_LEAF_TO_NULL, ALWAYS_RETURN_LIST' | [null]
          $.n             | source: 'header:doc'                             | 2.50
          $.l[?(@.k == '${header.k}')].n | unpackArray: true                 | 0.20
          $.l[*].n.sum()  | trim: true                                       | 0.30
          $.sum($.l[*].n) | trim: true                                       | 0.30
          $.avg($..n)     | trim: true                                       | 0.4666666666666666666666666666666667
          $.max($.big, $.l[*].n, 1) | trim: true                             | 12345678901234567.89
          $.l.length()    | trim: true                                       | 2
          """)
  void eachOptionGivesTheSameExactResultOnEachFormOfJson(String path, String options, String got)
      throws Exception {
    String uri = reading(path, options);
    Object parsed = ExactJson.newMapper().readValue(ORDER, Object.class);
    for (Object body :
        List.of(ORDER, ORDER.getBytes(UTF_8), parsed, ExactJson.newMapper().readTree(ORDER))) {
      Exchange result = send(uri, body);

      assertThat(result.getException()).isNull();
      assertThat(result.getProperty("got", String.class)).as("%s", body.getClass()).isEqualTo(got);
    }
    assertThat(ExactJson.newMapper().writeValueAsString(parsed)).isEqualTo(ORDER);
  }

  @ParameterizedTest
  @CsvSource({
    "$.long, java.lang.Integer",
    "$.huge, java.lang.Long",
    "$.big, java.math.BigInteger",
    "$.o.fee, java.lang.Short"
  })
  void aNumberThatDoesNotFitItsResultTypeIsUnreadable(String path, String type) throws Exception {
    Exception thrown = send(reading(path, "resultType: " + type), ORDER).getException();

    assertThat(thrown).isNotNull();
    assertThat(Exceptions.describe(thrown).kind()).isEqualTo(Kind.MALFORMED);
  }

  @Test
  void aListWrittenAsStringsIsStillThatListInJson() throws Exception {
    String uri =
        route(
            "{setBody: {jsonpath: {expression: $.one, writeAsString: true}}}, {marshal: {json: {}}}");

    assertThat(send(uri, ORDER).getMessage().getBody(String.class)).isEqualTo("[{\"n\":1.10}]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          $.l | [{"k":"a","n":0.10}, {"k":"b'","n":0.20}]
          $.o | [id="A\\"1", fee=0.50]
          """)
  void aSplitHasAPartForEachElementOrMember(String path, String parts) throws Exception {
    String uri =
        route(
            ("{split: {jsonpath: {expression: %s, writeAsString: true}, steps: [{to: 'mock:parts'}],"
                    + " aggregationStrategy: '#class:org.apache.camel.processor.aggregate."
                    + "GroupedBodyAggregationStrategy'}}")
                .formatted(path));

    assertThat(new ArrayList<>((List<?>) send(uri, ORDER).getMessage().getBody()))
        .hasToString(parts);
  }

  @Test
  void aSumLeavesNoTextOut() throws Exception {
    String uri = reading("$.n.sum()", "resultType: String");

    assertThat(send(uri, "{\"n\":[\"0.10\",null,0.20]}").getProperty("got")).isEqualTo("0.30");
    assertThat(send(uri, "{\"n\":[\"n/a\",0.20]}").getException()).hasStackTraceContaining("n/a");
  }

  @Test
  void anyAmountsAddUpExactly() throws Exception {
    String uri = reading("$.n.sum()", "resultType: String");
    Random random = new Random(18);
    for (int i = 0; i < 50; i++) {
      List<BigDecimal> amounts =
          random.longs(5).mapToObj(n -> BigDecimal.valueOf(n, random.nextInt(6))).toList();

      assertThat(send(uri, "{\"n\":" + amounts + "}").getProperty("got"))
          .isEqualTo(amounts.stream().reduce(BigDecimal::add).orElseThrow().toPlainString());
    }
  }
}
