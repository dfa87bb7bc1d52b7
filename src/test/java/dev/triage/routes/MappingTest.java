package dev.triage.routes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.camel.mapping.Mapping;
import dev.triage.config.ConfigException;
import dev.triage.partner.errors.Exceptions;
import dev.triage.policy.Thrown.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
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
import org.junit.jupiter.params.provider.ValueSource;

class MappingTest {
  private static final String ORDER =
      """
      {"order":{"id":"A/1"},"fee":0.50,"half":0.5,"ten":10,"tenth":10.00,"price":19.99,"count":3,\
      "text":"19.99","tiny":0.00000001,"big":12345678901234567.89,"note":"say \\"é\\"\\n",\
      "lines":[{"sku":"a","net":0.10},{"sku":"b","net":0.20}]}\
      """;

  @TempDir static Path routes;
  private static CamelContext camel;

  @BeforeAll
  static void start() {
    camel = new DefaultCamelContext();
    Mapping.install(camel, routes);
    camel.start();
  }

  @AfterAll
  static void stop() {
    camel.stop();
  }

  private static Exchange exchange(Object body) {
    Exchange exchange = new DefaultExchange(camel);
    exchange.getMessage().setBody(body);
    exchange.getMessage().setHeader("tenant", "acme");
    return exchange;
  }

  private static Exchange send(String uri, Object body) {
    return camel.createProducerTemplate().send(uri, exchange(body));
  }

  private static String bodyOf(Exchange exchange) {
    assertThat(exchange.getException()).isNull();
    return exchange.getMessage().getBody(String.class);
  }

  private static String template(String text) throws IOException {
    Path file = Files.writeString(Files.createTempFile(routes, "t", ".jslt"), text);
    return "jslt:" + file.getFileName();
  }

  private static String route(String name, String steps) throws Exception {
    String yaml = "- from: {uri: 'direct:" + name + "', steps: [" + steps + "]}";
    PluginHelper.getRoutesLoader(camel).loadRoutes(ResourceHelper.fromString(name + ".yaml", yaml));
    return "direct:" + name;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ${jsonpath($.order.id)}                     | A/1
          ${jsonpath($.fee)}                          | 0.50
          ${jsonpath($.tiny)}                         | 0.00000001
          ${jsonpath($.big)}                          | 12345678901234567.89
          ${jsonpath($.lines[*].net)}                 | [0.10, 0.20]
          ${jsonpath($.lines[?(@.net > 0.15)].sku)}   | [b]
          ${iif(${jsonpath($.fee)} > 0,due,free)}     | due
          ${ceil(${jsonpath($.price)})}               | 20
          """)
  void jsonPathKeepsEveryDigit(String simple, String value) {
    var expression = camel.resolveLanguage("simple").createExpression(simple);
    expression.init(camel);
    assertThat(expression.evaluate(exchange(ORDER), Object.class)).hasToString(value);
    assertThat(expression.evaluate(exchange(ORDER.getBytes(UTF_8)), Object.class))
        .hasToString(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          ${jsonpath($.fee)} > 0                       ; true
          ${jsonpath($.fee)} == 0                      ; false
          ${jsonpath($.fee)} != 0                      ; true
          ${jsonpath($.fee)} == 0.5                    ; true
          ${jsonpath($.fee)} == '0.5'                  ; true
          ${jsonpath($.fee)} < '0.75'                  ; true
          ${jsonpath($.fee)} > 0.25                    ; true
          ${jsonpath($.fee)} == ${jsonpath($.half)}    ; true
          ${jsonpath($.fee)} > ${jsonpath($.tiny)}     ; true
          ${jsonpath($.ten)} == ${jsonpath($.tenth)}   ; true
          ${jsonpath($.tenth)} == 10                   ; true
          ${jsonpath($.ten)} == 10.5                   ; false
          ${jsonpath($.ten)} >= 10.5                   ; false
          ${jsonpath($.price)} <= 19                   ; false
          ${jsonpath($.price)} == 19.99                ; true
          ${jsonpath($.text)} > 19                     ; true
          ${jsonpath($.text)} < ${jsonpath($.ten)}     ; false
          ${jsonpath($.price)} range '1..19'           ; false
          ${jsonpath($.fee)} in '0,1'                  ; false
          ${jsonpath($.fee)} in '0.5,1'                ; true
          """)
  void simpleComparesDecimalsByValue(String simple, boolean holds) {
    var predicate = camel.resolveLanguage("simple").createPredicate(simple);
    predicate.init(camel);
    assertThat(predicate.matches(exchange(ORDER))).isEqualTo(holds);
  }

  @Test
  void aMissingFieldIsRejectedUnlessItIsOptional() throws Exception {
    String needed = route("needed", "{setBody: {simple: '${jsonpath($.none)}'}}");
    assertThat(Exceptions.describe(send(needed, ORDER).getException()).kind())
        .isEqualTo(Kind.FIELD_MISSING);
    String optional =
        route("optional", "{setBody: {jsonpath: {expression: $.none, suppressExceptions: true}}}");
    assertThat(bodyOf(send(optional, ORDER))).isNull();
  }

  @Test
  void aFractionIsNeverDroppedToMakeAWholeNumber() throws Exception {
    String toLong =
        route("whole", "{setBody: {jsonpath: $.n}}, {convertBodyTo: {type: java.lang.Long}}");
    assertThat(bodyOf(send(toLong, "{\"n\":12.00}"))).isEqualTo("12");
    assertThat(Exceptions.describe(send(toLong, "{\"n\":12.70}").getException()).kind())
        .isEqualTo(Kind.MALFORMED);
  }

  @Test
  void unmarshalThenMarshalChangesNoDigitAndAStepsOptionsStillApply() throws Exception {
    String pretty =
        route("pretty", "{unmarshal: {json: {}}}, {marshal: {json: {prettyPrint: true}}}");
    String plain = route("plain", "{unmarshal: {json: {library: Jackson}}}, {marshal: {json: {}}}");
    assertThat(bodyOf(send(plain, ORDER))).isEqualTo(ORDER);
    assertThat(bodyOf(send(pretty, ORDER))).contains("\n  \"fee\" : 0.50");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          [.fee, .tiny, .big, 1.10]          ; [0.50,0.00000001,12345678901234567.89,1.10]
          .price * .count                    ; 59.97
          .text * .count                     ; 59.97
          .big + 0.01                        ; 12345678901234567.90
          sum([for (.lines) .net])           ; 0.30
          1 - 0.1 - 0.2 * 2 + (1 + 1) / 4    ; 1.0
          round(1.005, 2)                    ; 1.01
          round(.price * 100)                ; 1999
          [floor(-0.5), ceiling(.price)]     ; [-1,20]
          round(10 / 3, 2)                   ; 3.33
          9223372036854775807 * 2            ; 18446744073709551614
          number(.text) + number("x", 1)     ; 20.99
          from-json("[1.10]")                ; [1.10]
          "EUR " + .fee + string(.tiny)      ; "EUR 0.500.00000001"
          .missing * 2                       ; null
          .lines[.count - 2].sku             ; "b"
          [1] + [2]                          ; [1,2]
          if (.fee * 2 == 1) "a+b" else "no" ; "a+b"
          {"n": .note, "t": $headers.tenant} ; {"n":"say \\"é\\"\\n","t":"acme"}
          .order | {"x": 1 + 1, * - y : .}   ; {"x":2,"id":"A/1"}
          {"a": null, "b": [], "c": 0}       ; {"c":0}
          """)
  void aTemplateComputesInDecimalsAndEscapesText(String jslt, String json) throws IOException {
    assertThat(bodyOf(send(template(jslt), ORDER))).isEqualTo(json);
  }

  @Test
  void aTemplateTakesBytesOrParsedJsonAndCanKeepEmptyValues() throws Exception {
    String uri = template("\uFEFF{\"fee\": .fee,\r\n \"none\": null} // all") + "?keepEmpty=true";
    String expected = "{\"fee\":0.50,\"none\":null}";
    assertThat(bodyOf(send(uri, ORDER.getBytes(UTF_8)))).isEqualTo(expected);
    String parsed = route("parsed", "{unmarshal: {json: {}}}, {to: '" + uri + "'}");
    Exchange result = send(parsed, ORDER);
    assertThat(bodyOf(result)).isEqualTo(expected);
    assertThat(result.getMessage().getHeader("Content-Type")).isEqualTo("application/json");
  }

  @Test
  void anImportedTemplateIsExactToo() throws IOException {
    Files.writeString(routes.resolve("tax.jslt"), "def gross(net) $net * 1.19");
    assertThat(bodyOf(send(template("import \"tax.jslt\" as tax tax:gross(.price)"), ORDER)))
        .isEqualTo("23.7881");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{oops", "{} {}", "{\"price\": 1e999999999}"})
  void aBodyThatIsNotOneSoundDocumentIsUnreadable(String body) throws IOException {
    assertThat(Exceptions.describe(send(template(".price + 1"), body).getException()).kind())
        .isEqualTo(Kind.MALFORMED);
  }

  @ParameterizedTest
  @ValueSource(strings = {".ten / 0", ".note * 2", "error(\"no lines\")"})
  void aMessageThatTheTemplateCannotMapIsRejected(String jslt) throws IOException {
    assertThat(Exceptions.describe(send(template(jslt), ORDER).getException()).kind())
        .isEqualTo(Kind.NOT_MAPPED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          "b": 2 "c": 3     ; unexpected
          "b": 'two'        ; double quotes
          "b": nosuch(1)    ; No such function
          """)
  void aBrokenTemplateIsRefusedAtLoadWithItsLine(String line, String problem) throws IOException {
    String uri = template("// a comment\n{\"a\": 1.5 + 1,\n" + line + "\n}");
    assertThatThrownBy(() -> camel.getEndpoint(uri))
        .rootCause()
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(".jslt:3: ", problem);
  }
}
