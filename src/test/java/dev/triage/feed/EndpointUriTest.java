package dev.triage.feed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.call.Transport;
import dev.triage.camel.PartMarks;
import dev.triage.camel.definition.StepReader;
import dev.triage.testing.Call;
import dev.triage.testing.Rig;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What a partner is asked, for each way in which a route can name an endpoint. */
public class EndpointUriTest {
  private static final long SEED = 18;
  private static final List<String> TOKENS =
      List.of(
          "a",
          "Z9",
          " ",
          "/",
          "?",
          "&",
          "=",
          "+",
          "%",
          "%2F",
          "%25",
          "#",
          ",",
          ";",
          ":",
          "@",
          "é",
          "五",
          "😀",
          "e\u0301",
          "(",
          ")",
          "[",
          "]",
          "{",
          "}",
          "'",
          "\"",
          "\\",
          "|",
          "*",
          "~",
          ".",
          "RAW(",
          ")&",
          "&httpMethod=DELETE",
          ",file:x",
          "~slot0~");
  private static final List<String> EXPRESSIONS = List.of("${body}", "{{env:HOME}}", "$", "\n");

  private static final String URL = "PARTNER/i/${header.v}/x?q=${header.v}&z=1&httpMethod=PUT";
  private static final String STORED = "- setProperty: { name: u, simple: '" + URL + "' }\n";
  private static final String TO_FILE = "- toD: 'file:DIR?fileName=${header.v}'";
  private static final String RECIPIENT =
      "- recipientList: { simple: 'PARTNER/pay/${header.v}?who=${header.v}&at=1' }";
  private static final String SENDERS_RECIPIENT = "- recipientList: { header: url }";

  private record Case(String steps, Map<String, ?> properties, String expected) {}

  /** A route's own code. */
  public static class Router {
    public String next(Exchange exchange) {
      boolean first = exchange.getProperty(Exchange.SLIP_ENDPOINT) == null;
      return first ? exchange.getProperty("u", String.class) : null;
    }

    public List<String> targets() {
      return List.of("direct:sub", "jms:queue:out?priority=7");
    }

    public void choose(Exchange exchange) {
      exchange.getMessage().setHeader("to", "direct:sub");
      exchange.setProperty("too", "jms:queue:out");
    }

    public void relay(Exchange exchange) {
      exchange.getMessage().setHeader("to", exchange.getMessage().getHeader("url"));
    }
  }

  private static final String ROUTER = "beanType: '" + Router.class.getName() + "'";

  @TempDir static Path folder;
  private static Wire wire;

  @BeforeAll
  static void load() throws IOException {
    List<String> steps = new ArrayList<>(List.of(TO_FILE, RECIPIENT));
    Stream.of(delivered(), refused()).flatMap(it -> it).map(Case::steps).forEach(steps::add);
    Stream.of(withValues(), withSendersUrl()).flatMap(it -> it).forEach(steps::add);
    literals().forEach(value -> steps.addAll(withLiteral(value)));
    wire =
        new Wire(
            folder,
            steps,
            Map.of(
                "triage.yaml",
                "partners: { shop: { url: PARTNER } }",
                "sub.camel.yaml",
                Rig.route("direct:sub", "- to: PARTNER/sub"),
                "more.camel.yaml",
                """
                - routeConfiguration:
                    id: watched
                    interceptSendToEndpoint:
                      - interceptSendToEndpoint: { uri: 'PARTNER/m/*', steps: [ { to: PARTNER/seen } ] }
                - route:
                    routeConfigurationId: watched
                    from:
                      uri: direct:intercepted
                      steps: [ { to: PARTNER/m%2Fn }, { recipientList: { constant: PARTNER/m%2Fo } } ]
                - routeTemplate:
                    id: call
                    parameters: [ { name: url }, { name: value } ]
                    from:
                      uri: direct:templated
                      steps: [ { to: { uri: '{{url}}', parameters: { f: '{{value}}' } } } ]
                - templatedRoute:
                    routeTemplateRef: call
                    parameters: [ { name: url, value: PARTNER/a%2Fb }, { name: value, value: A&B } ]
                """,
                "application.properties",
                "base=PARTNER/v1\nfirm=A&B +%41\nlimit=a=1&b=2"));
  }

  @AfterAll
  static void close() {
    wire.close();
  }

  private static Case with(String steps, String expected, Object... property) {
    return new Case(
        steps,
        property.length == 0 ? Map.of() : Map.of((String) property[0], property[1]),
        expected);
  }

  static Stream<Case> delivered() {
    String exact = "PARTNER/a%2Fb?tel=%2B4412&firm=A%26B";
    String asWritten = "POST /a%2Fb?tel=%2B4412&firm=A%26B";
    return Stream.of(
        with("- to: " + exact, asWritten),
        with("- to: PARTNER/a%2Fb\n- to: PARTNER/a/b", "POST /a%2Fb, POST /a/b"),
        with("- to: PARTNER/x?b=1&a&b=2&c=", "POST /x?b=1&a&b=2&c="),
        with("- to: PARTNER/x?u=a%26httpMethod%3DPUT", "POST /x?u=a%26httpMethod%3DPUT"),
        with("- to: 'PARTNER/a b/é?f[a]=50%'", "POST /a%20b/%C3%A9?f%5Ba%5D=50%25"),
        with("- to: '{{base}}/x?{{limit}}'", "POST /v1/x?a=1&b=2"),
        with("- to: 'PARTNER/x?f=RAW({{firm}})'", "POST /x?f=A%26B%20%2B%2541"),
        with("- to: 'PARTNER/x?f=RAW(a)b&c)&g=1'", "POST /x?f=a%29b%26c&g=1"),
        with("- toD: 'PARTNER/x?f=RAW(+${header.v}&)'", "POST /x?f=%2B%26%26", "v", "&"),
        with(
            "- to: { uri: '{{base}}/x', parameters: { api-version: 2, f: '{{firm}}',"
                + " gone: '{{?unset}}', http-method: PUT } }",
            "PUT /v1/x?api-version=2&f=A%26B%20%2B%2541"),
        with(
            "- to: { uri: http, parameters: { httpUri: 'PARTNER/x', tel: '+44' } }",
            "POST /x?tel=%2B44"),
        with("- wireTap: { uri: '" + exact + "' }", asWritten),
        with("- enrich: { constant: '" + exact + "' }", asWritten),
        with("- routingSlip: { constant: '" + exact + "' }", asWritten),
        with(
            "- recipientList: { constant: 'PARTNER/a%2Fb, PARTNER/a/b' }",
            "POST /a%2Fb, POST /a/b"),
        with("- toD: ${header.url}", "POST /a", "url", "PARTNER/a#top"),
        with("- toD: ${header.url}?b=2&httpMethod=PUT", "PUT /x?a=1&b=2", "url", "PARTNER/x?a=1"),
        with("- toD: ${header.url}&httpMethod=PUT", "PUT /x?a=1", "url", "PARTNER/x?a=1"),
        new Case(
            "- toD: ${header.base}/items/${header.id}",
            Map.of("base", "PARTNER/v1", "id", "A/1"),
            "POST /v1/items/A%2F1"),
        new Case(
            "- toD: ${header.base}${header.path}",
            Map.of("base", "PARTNER/v1", "path", "/a/b"),
            "POST /v1/a/b"),
        with(
            "- enrich: { simple: 'PARTNER/find?q=${urlEncode(${header.q})}' }",
            "POST /find?q=A%26B",
            "q",
            "A&B"),
        with(
            "- setHeader: { name: e, simple: '${urlEncode(${header.q})}' }\n"
                + "- recipientList: { simple: 'PARTNER/find?q=${header.e}' }",
            "POST /find?q=A%26B",
            "q",
            "A&B"),
        with(
            "- recipientList: { simple: 'PARTNER/x?${urlRaw(${header.q})}' }",
            "POST /x?a=1&httpMethod=DELETE",
            "q",
            "a=1&httpMethod=DELETE"),
        with("- toD: PARTNER/x?n=${header.n}", "POST /x?n=12345678.9", "n", 12345678.9),
        with("- toD: PARTNER/x/${header.n}", "POST /x/0.00001", "n", 0.00001f),
        with("- toD: PARTNER/x/${header.n}", "POST /x/%C3%A9", "n", "é".getBytes(UTF_8)),
        with("- toD: PARTNER/x?n=${header.n}", "POST /x?n=1%2C2", "n", List.of(1, 2)),
        with(
            "- setHeader: { name: CamelHttpPath, simple: '${header.p}' }\n- to: PARTNER/v1",
            "POST /v1/a/b%2Fc",
            "p",
            "a/b%2Fc"),
        with(SENDERS_RECIPIENT, "POST /a, POST /b%2F", "url", "PARTNER/a,PARTNER/b%2F"),
        with("- toD: { uri: '${header.none}', ignoreInvalidEndpoint: true }", ""),
        with("- to: direct:intercepted", "POST /seen, POST /m%2Fn, POST /seen, POST /m%2Fo"),
        with("- to: direct:templated", "POST /a%2Fb?f=A%26B"),
        with(SENDERS_RECIPIENT, "POST /x?HttpMethod=DELETE", "url", "PARTNER/x?HttpMethod=DELETE"),
        with("- toD: ${header.url}", "POST /a//%2E%2E/b", "url", "PARTNER/a//%2E%2E/b"),
        with(
            "- routingSlip: { simple: 'jms:queue:${header.q}' }",
            "jms://queue:a&b=1",
            "q",
            "a&b=1"),
        // The route's author picks these endpoints.
        with(
            "- setHeader: { name: to, constant: 'direct:sub;PARTNER/x?httpMethod=PUT' }\n"
                + "- routingSlip: { header: to, uriDelimiter: ';' }",
            "POST /sub, PUT /x"),
        with(
"""
- setVariable: { name: to, constant: 'direct:sub' }
- setVariable: { name: to, simple: '${variable.to},jms:queue:${header.q}' }
- recipientList: { variable: to }
""",
            "POST /sub, jms://queue:out",
            "q",
            "out"),
        with(
            "- split: { constant: 'direct:sub,jms:queue:out', steps: [ { toD: '${body}' } ] }",
            "POST /sub, jms://queue:out"),
        with("- toD: '${iif(${header.v} == 1,direct:sub,log:no)}'", "POST /sub", "v", 1),
        with("- toD: \"${header.none} ?: 'direct:sub'\"", "POST /sub"),
        with(
            "- recipientList: { method: { " + ROUTER + ", method: targets } }",
            "POST /sub, jms://queue:out?priority=7"),
        with(
            "- bean: { "
                + ROUTER
                + ", method: choose }\n- routingSlip: { simple: '${header.to},${exchangeProperty.too}' }",
            "POST /sub, jms://queue:out"),
        with(
            "- recipientList: { header: url, allowedSchemes: 'direct,jms' }",
            "POST /sub, jms://queue:out",
            "url",
            "direct:sub,jms:queue:out"),
        with(
            "- recipientList: { header: url, ignoreInvalidEndpoints: true }",
            "POST /a",
            "url",
            "file:DIR,PARTNER/a"));
  }

  @ParameterizedTest
  @MethodSource("delivered")
  void thePartnerIsAskedWhatTheAuthorWrote(Case given) throws Exception {
    Wire.Result result = wire.send(given.steps(), "{}", given.properties());

    assertThat(result.thrown()).isNull();
    List<String> asked = new ArrayList<>();
    result.calls().forEach(call -> asked.add(call.method() + " " + call.target()));
    result.transports().stream()
        .filter(transport -> transport.method().isEmpty())
        .forEach(transport -> asked.add(transport.destination()));
    assertThat(String.join(", ", asked)).isEqualTo(given.expected());
  }

  static Stream<Case> refused() {
    String queue = "- toD: jms:queue:${header.v}";
    Stream<Case> ofSender =
        withSendersUrl()
            .flatMap(
                steps ->
                    Stream.of(
                        with(steps, "httpMethod", "url", "PARTNER/hook?a=1&httpMethod=DELETE"),
                        with(steps, "scheme", "url", "file:DIR?fileName=x.txt"),
                        with(steps, "scheme", "url", "direct:sub")));
    return Stream.concat(
        ofSender,
        Stream.of(
            with("- toD: ${header.v}:DIR", "scheme", "v", "file"),
            with("- toD: fi${header.v}:DIR", "scheme", "v", "le"),
            with("- toD: ${header.url}", "login", "url", "http://a:b@127.0.0.1:1/"),
            with("- toD: language:jsonpath:$.url", "scheme"),
            with("- pollEnrich: { header: url, timeout: 1 }", "scheme", "url", "file:DIR"),
            with("- poll: { uri: 'file:DIR/${header.v}', timeout: 1 }", "'?'", "v", "?delete=true"),
            with(
                "- bean: { " + ROUTER + ", method: relay }\n- toD: ${header.to}",
                "scheme",
                "url",
                "file:DIR"),
            with(
                "- toD: { uri: '${header.url}', allowedSchemes: file }",
                "'?'",
                "url",
                "file:DIR?fileName=x"),
            with("- toD: PARTNER/x?userAgent=${header.v}", "')&'", "v", "a)&httpMethod=DELETE"),
            with(queue, "'?'", "v", "out?timeToLive=1"),
            with(queue, "','", "v", "out,other"),
            with(queue, "':'", "v", "a:b"),
            with("- recipientList: { simple: 'log:${header.v}' }", "'{{'", "v", "{{base}}"),
            with("- toD: file:DIR/a/${header.v}", "'..'", "v", ".."),
            with("- toD: file:DIR?${header.v}=true", "name of an option", "v", "flatten"),
            with(TO_FILE, "'${'", "v", "${exchangeId}"),
            with(TO_FILE, "')&'", "v", "a)&fileExist=Append&b=RAW("),
            with(
                "- setHeader: { name: CamelHttpPath, simple: '/a/${header.v}' }\n- to: PARTNER/v1",
                "path segment",
                "v",
                "..")));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void aValuePicksNoSchemeAndSetsNoOption(Case given) throws Exception {
    Wire.Result result = wire.send(given.steps(), "{\"url\":\"file:x\"}", given.properties());

    assertThat(result.refusal()).contains(given.expected());
    assertThat(result.transports()).isEmpty();
  }

  static Stream<String> withValues() {
    return Stream.of(
        "- toD: '" + URL + "'",
        "- wireTap: { uri: '" + URL + "' }",
        "- enrich: { simple: '" + URL + "' }",
        "- recipientList: { simple: '" + URL + "' }",
        "- routingSlip: { simple: '" + URL + "' }",
        STORED + "- toD: ${exchangeProperty.u}",
        STORED + "- dynamicRouter: { method: { " + ROUTER + ", method: next } }",
        "- toD: { uri: 'PARTNER/i/${header.v}/x',"
            + " parameters: { q: '${header.v}', z: 1, httpMethod: PUT } }",
        "- toD: 'PARTNER/i/${urlEncode(${header.v})}/x?q=RAW(${header.v})&z=1&httpMethod=PUT'",
        "- setHeader: { name: CamelHttpUri, simple: 'PARTNER/i/${header.v}/x?q=${header.v}&z=1' }\n"
            + "- to: PARTNER/other?httpMethod=PUT",
"""
- setHeader: { name: CamelHttpPath, simple: '${header.v}/x' }
- setHeader: { name: CamelHttpQuery, simple: 'q=${header.v}&z=1' }
- to: PARTNER/i?httpMethod=PUT
""");
  }

  @ParameterizedTest
  @MethodSource("withValues")
  void anyValueArrivesAsOneSegmentAndOneParameter(String steps) throws Exception {
    Random random = new Random(SEED);
    for (int i = 0; i < 25; i++) {
      String value = "v" + text(random, TOKENS) + text(random, EXPRESSIONS);

      assertArrived(wire.send(steps, "{}", Map.of("v", value)).call(), value);
    }
  }

  static Stream<String> withSendersUrl() {
    return Stream.of(
        "- toD: ${header.url}",
        "- toD: ${urlRaw(${header.url})}",
        "- setProperty: { name: u, simple: '${header.url}' }\n- toD: ${exchangeProperty.u}",
        "- enrich: { header: url }",
        SENDERS_RECIPIENT,
        "- routingSlip: { simple: '${header.url}' }",
        "- setProperty: { name: u, header: url }\n"
            + ("- dynamicRouter: { method: { " + ROUTER + ", method: next } }"));
  }

  @ParameterizedTest
  @MethodSource("withSendersUrl")
  void aSendersUrlGoesOutByteForByte(String steps) throws Exception {
    Random random = new Random(SEED);
    for (int i = 0; i < 15; i++) {
      String value = encoded("v" + text(random, TOKENS));
      String target = "/i/" + value + "?z=" + value + "&a=1";

      Call call = wire.send(steps, "{}", Map.of("url", "PARTNER" + target)).call();

      assertThat(call.method() + " " + call.target()).isEqualTo("POST " + target);
    }
  }

  static Stream<String> literals() {
    Random random = new Random(SEED);
    // Camel takes two braces for a placeholder, wherever they stand in a route.
    List<String> tokens = TOKENS.stream().filter(token -> !token.matches("[{}]|~slot0~")).toList();
    return IntStream.range(0, 12).mapToObj(i -> "v" + text(random, tokens) + "w");
  }

  private static List<String> withLiteral(String value) {
    String path = "PARTNER/i/" + encoded(value) + "/x";
    return List.of(
        "- to: '" + path + "?q=" + encoded(value) + "&z=1&httpMethod=PUT'",
        "- to: { uri: '%s', parameters: { q: '%s', z: 1, httpMethod: PUT } }"
            .formatted(path, value.replace("'", "''")));
  }

  @ParameterizedTest
  @MethodSource("literals")
  void anyTextInTheRouteArrives(String value) throws Exception {
    for (String steps : withLiteral(value)) {
      assertArrived(wire.send(steps, "{}", Map.of()).call(), value);
    }
  }

  @Test
  void aFileGetsTheNameThatTheMessageGives() throws Exception {
    Random random = new Random(SEED);
    List<String> tokens =
        TOKENS.stream().filter(token -> token.matches("[ -~&&[^/\\\\{)]]+(?<!%25)")).toList();
    for (int i = 0; i < 60; i++) {
      String name = i + text(random, tokens);

      assertThat(wire.send(TO_FILE, "one", Map.of("v", name)).thrown()).as(name).isNull();

      assertThat(wire.dir.resolve(name)).hasContent("one");
      Files.delete(wire.dir.resolve(name));
    }
  }

  /** Step ids and part marks are hashes of that name. */
  @Test
  void aRecipientKeepsTheNameThatCamelGivesIt() throws Exception {
    for (Object value : List.of("A/1", "a b", "a+b", "é", "50%", "a%20b", 12345678.9)) {
      String plain = wire.filled("PARTNER/pay/" + value + "?who=" + value + "&at=1");
      String name =
          wire.plan(RECIPIENT).from().getCamelContext().getEndpoint(plain).getEndpointUri();

      Transport transport = wire.send(RECIPIENT, "{}", Map.of("v", value)).transports().get(0);

      assertThat(transport.id().ledgerPath()).endsWith(StepReader.recipient(name).ledgerId());
      assertThat(transport.id().partMarks().get()).isEqualTo(PartMarks.markOf(name, null));
    }
  }

  private static void assertArrived(Call call, String value) {
    URI uri = URI.create(call.target());
    String[] segments = uri.getRawPath().split("/", -1);
    assertThat(call.method() + " " + call.body()).as(value).isEqualTo("PUT {}");
    assertThat(Stream.of(segments).map(it -> URI.create("/" + it).getPath().substring(1)))
        .containsExactly("", "i", value, "x");
    assertThat(Stream.of(uri.getRawQuery().split("&", -1)).map(it -> URLDecoder.decode(it, UTF_8)))
        .containsExactly("q=" + value, "z=1");
  }

  private static String encoded(String value) {
    return URLEncoder.encode(value, UTF_8).replace("+", "%20");
  }

  private static String text(Random random, List<String> tokens) {
    StringBuilder text = new StringBuilder();
    random.ints(random.nextInt(7), 0, tokens.size()).mapToObj(tokens::get).forEach(text::append);
    return text.toString();
  }
}
