package dev.triage.feed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.camel.MessageReader;
import dev.triage.deadletter.Origin;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.testing.Call;
import jakarta.mail.BodyPart;
import jakarta.mail.internet.MimeMultipart;
import jakarta.mail.util.ByteArrayDataSource;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.camel.Exchange;
import org.apache.camel.support.GZIPHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The headers and the body that a partner gets, whatever type they had in the route. */
public class RequestContentTest {
  private static final long SEED = 18;
  private static final String TYPE = "Content-Type";
  private static final String FORM = "application/x-www-form-urlencoded";
  private static final String TRACEPARENT = "00-" + "1".repeat(32) + "-" + "2".repeat(16) + "-01";

  private static final String SEND = "- to: PARTNER/x";
  private static final String KEYED = "- to: PARTNER/keyed";
  private static final String TO_FORWARDING = "- to: PARTNER/forward";
  private static final String NUMBER =
      """
      - setHeader: { name: X-Whole, simple: '${header.n}' }
      - setHeader: { name: X-Joined, simple: 'EUR ${header.n}' }
      - setBody: { header: n }
      - toD: PARTNER/forward?n=${header.n}
      """;
  private static final String MARSHAL = "- marshal: { json: {} }\n" + SEND;
  private static final String AS_FORM = "- unmarshal: { json: {} }\n" + set(TYPE, FORM) + SEND;
  private static final String AS_JSON = set(TYPE, "application/json") + SEND;
  private static final String GZIP = set("Content-Encoding", "gzip") + SEND;
  private static final String DEFLATE = set("Content-Encoding", "deflate") + SEND;
  private static final String UPLOAD =
      "- setHeader: { name: CamelFileName, header: name }\n"
          + "- to: PARTNER/x?multipartUpload=true&multipartUploadName=file";
  private static final String OWN_TRACE = set("traceparent", TRACEPARENT.replace('1', '3')) + SEND;
  private static final String AS_HEADER = bean("header") + SEND;
  private static final String AS_BODY = bean("body") + SEND;
  private static final String SAME = bean("same") + SEND;
  private static final String NAMED = "- setHeader: { name: '{{name}}', constant: north }\n" + SEND;
  private static final String DOM = "- convertBodyTo: { type: org.w3c.dom.Document }\n" + SEND;
  private static final String XPATH = "- setBody: { xpath: /n/text() }\n" + SEND;

  private static final String OWN_KEY =
      "- setHeader: { name: Idempotency-Key, simple: 'pay-${header.n}' }\n" + SEND;
  private static final String XSLT = "- to: xslt:text.xsl\n" + AS_JSON;

  /** A route's own code. */
  public static class Setter {
    static volatile Object value;

    public void header(Exchange exchange) {
      exchange.getMessage().setHeader("X-Value", value);
      exchange.getMessage().setHeader("If-Unmodified-Since", value);
    }

    public void body(Exchange exchange) {
      exchange.getMessage().setBody(value);
    }

    public void same(Exchange exchange) {
      Map<String, Object> headers = exchange.getMessage().getHeaders();
      headers.putAll(new HashMap<>(headers));
      headers.put("X-Tenant", "north");
      exchange.getMessage().setHeader("X-Flag", exchange.getMessage().getHeader("X-Flag"));
    }
  }

  @TempDir static Path folder;
  private static Wire wire;

  private static String set(String header, String value) {
    return "- setHeader: { name: " + header + ", constant: '" + value + "' }\n";
  }

  private static String bean(String method) {
    return "- bean: { beanType: '" + Setter.class.getName() + "', method: " + method + " }\n";
  }

  @BeforeAll
  static void load() throws IOException {
    List<String> steps =
        new ArrayList<>(
            List.of(
                KEYED,
                SEND,
                TO_FORWARDING,
                NUMBER,
                MARSHAL,
                AS_FORM,
                AS_JSON,
                GZIP,
                DEFLATE,
                UPLOAD,
                OWN_TRACE,
                AS_HEADER,
                AS_BODY,
                SAME,
                NAMED,
                DOM,
                OWN_KEY,
                XSLT,
                XPATH));
    readers().forEach(reader -> steps.add((String) reader.get()[0]));
    wire =
        new Wire(
            folder,
            steps,
            Map.of(
                "application.properties",
                "name=X-Tenant",
                "text.xsl",
                "<stylesheet version='1.0' xmlns='http://www.w3.org/1999/XSL/Transform'>"
                    + "<output method='text'/></stylesheet>",
                "id.jslt",
                ".id",
                "triage.yaml",
                """
                partners:
                  forward: { url: PARTNER/forward, forward-headers: [n], content-type: application/json }
                feeds:
                  f0: { key: '${jsonpath($.id)}' }
                """));
  }

  @AfterAll
  static void close() {
    wire.close();
  }

  private static Call call(String steps, Object body, Map<String, ?> properties) throws Exception {
    return wire.send(steps, body, properties).call();
  }

  @Test
  void aNumberIsWrittenOutWhereverItGoes() throws Exception {
    Random random = new Random(SEED);
    for (int i = 0; i < 40; i++) {
      boolean single = i % 2 == 1;
      BigDecimal number =
          BigDecimal.valueOf(random.nextLong(single ? 99_999 : 99_999_999_999L) * 10 + 1, i - 20);
      Object sent = single ? (Object) number.floatValue() : (Object) number.doubleValue();

      Call call = call(NUMBER, "{}", Map.of("n", sent));

      String text = call.header("n");
      assertThat(text).matches("[0-9.]+");
      assertThat(new BigDecimal(text)).isEqualByComparingTo(number);
      assertThat(
              List.of(call.header("X-Whole"), call.header("X-Joined"), call.target(), call.body()))
          .containsExactly(text, "EUR " + text, "/forward?n=" + text, text);
      assertThat(call(SEND, Map.of("n", sent), Map.of()).body()).isEqualTo("{\"n\":" + text + "}");
      assertThat(call(MARSHAL, Map.of("n", sent), Map.of()).body())
          .isEqualTo("{\"n\":" + text + "}");
    }
  }

  static Stream<Arguments> values() {
    UUID id = new UUID(1, 2);
    return Stream.of(
        Arguments.of(new BigDecimal("1E+3"), "1000", "1000"),
        Arguments.of("abc".getBytes(UTF_8), "abc", "abc"),
        Arguments.of(Date.from(Instant.EPOCH), "1970-01-01T00:00:00Z", "1970-01-01T00:00:00Z"),
        Arguments.of(LocalDate.of(2026, 1, 2), "2026-01-02", "2026-01-02"),
        Arguments.of(id, id.toString(), id.toString()),
        Arguments.of(List.of("a", 1e7), "a, 10000000", "[\"a\",10000000]"),
        Arguments.of(new int[] {1, 2}, "1, 2", "[1,2]"),
        Arguments.of(
            Map.of("at", Instant.EPOCH),
            "{\"at\":\"1970-01-01T00:00:00Z\"}",
            "{\"at\":\"1970-01-01T00:00:00Z\"}"),
        Arguments.of(Map.entry("a", 1), "{\"a\":1}", "{\"a\":1}"),
        Arguments.of(new ObjectMapper().getNodeFactory().textNode("a"), "a", "\"a\""));
  }

  @ParameterizedTest
  @MethodSource("values")
  void aValueOfAnyTypeGoesOutAsText(Object value, String header, String body) throws Exception {
    Setter.value = value;

    assertThat(call(AS_HEADER, "{}", Map.of()).header("X-Value")).isEqualTo(header);
    assertThat(call(AS_BODY, "{}", Map.of()).body()).isEqualTo(body);
  }

  @Test
  void aDateInOneOfHttpsOwnHeadersHasHttpsFormat() throws Exception {
    Setter.value = Instant.EPOCH;

    assertThat(call(AS_HEADER, "{}", Map.of()).header("If-Unmodified-Since"))
        .isEqualTo("Thu, 01 Jan 1970 00:00:00 GMT");
  }

  @Test
  void aValueWithNoTextIsRefused() throws Exception {
    for (Object value : List.of(new Object(), new byte[] {-1})) {
      Setter.value = value;

      assertThat(wire.send(AS_HEADER, "{}", Map.of()).refusal()).contains("as text");
    }
  }

  @Test
  void streamsAndNodesAreRead() throws Exception {
    Map<String, String> latin = Map.of(TYPE, "text/xml; charset=ISO-8859-1");
    Setter.value = new ByteArrayInputStream(new byte[] {0, -1});
    assertThat(call(AS_BODY, "", Map.of()).bytes()).containsExactly(0, -1);
    Setter.value = new StringReader("é");
    assertThat(call(AS_BODY, "", Map.of()).body()).isEqualTo("é");
    assertThat(call(DOM, "<n>é</n>", latin).bytes()).isEqualTo("<n>é</n>".getBytes(ISO_8859_1));
    assertThat(call(DOM, "<n>é</n>", Map.of()).header(TYPE)).isEqualTo("application/xml");
    assertThat(call(XPATH, "\uFEFF<n>é</n>", Map.of()).body()).isEqualTo("é");
  }

  @Test
  void aBeansHeaderGoesOutEvenIfTheSenderSentTheSame() throws Exception {
    Map<String, ?> sent = Map.of("X-Tenant", "north", "X-Flag", true, "X-Other", "sent");

    assertThat(call(SAME, "{}", sent).headers())
        .containsEntry("X-Tenant", "north")
        .containsEntry("X-Flag", "true")
        .doesNotContainKey("X-Other");
    assertThat(call(NAMED, "{}", sent).header("X-Tenant")).isEqualTo("north");
  }

  @Test
  void tracestateGoesWithItsTraceparentAndIsNoPartOfTheFingerprint() throws Exception {
    Map<String, ?> traced = Map.of("traceparent", TRACEPARENT, "tracestate", "a=1");
    Wire.Result result = wire.send(SEND, "{}", traced);

    assertThat(result.call().header("tracestate")).isEqualTo("a=1");
    assertThat(result.transports().get(0).fingerprint())
        .isEqualTo(wire.send(SEND, "{}", Map.of()).transports().get(0).fingerprint());
    assertThat(call(SEND, "{}", Map.of("tracestate", "a=1")).header("tracestate")).isNull();
    assertThat(call(OWN_TRACE, "{}", traced).header("tracestate")).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ISO-8859-1   | application/xml                     | é
          ISO-8859-1   | application/xml                     | é五
          ISO-8859-1   | text/xml; charset=UTF-8             | é
          UTF-8        | text/xml; charset=windows-1252      | €
          utf-16       | application/xml                     | é五
          no-such-code | application/xml                     | é
          """)
  void xmlIsWrittenInTheCharsetThatItDeclares(String declared, String type, String text)
      throws Exception {
    String xml = "<?xml version='1.0' encoding='" + declared + "'?><n>" + text + "</n>";

    byte[] arrived = call(SEND, xml, Map.of(TYPE, type)).bytes();

    var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
    assertThat(parser.parse(new ByteArrayInputStream(arrived)).getFirstChild().getTextContent())
        .isEqualTo(text);
  }

  @Test
  void textIsNotSentUnderACharsetThatNobodyKnows() throws Exception {
    assertThat(wire.send(SEND, "é", Map.of(TYPE, "text/plain; charset=nope")).refusal())
        .contains("nope");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <?xml version="1.0"?><order id="1"/>                              | application/xml
          <s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"/> | text/xml
          <Envelope xmlns="http://www.w3.org/2003/05/soap-envelope"/>       | application/soap+xml
          <!DOCTYPE a SYSTEM "missing.dtd"><a/>                             | application/xml
          <3                                                                | application/json
          {}                                                                | application/json
          """)
  void aBodyWithNoTypeGetsTheOneThatFitsIt(String body, String type) throws Exception {
    assertThat(call(SEND, body, Map.of()).header(TYPE)).isEqualTo(type);
    assertThat(call(SEND, body.getBytes(UTF_8), Map.of()).header(TYPE)).isEqualTo(type);
    assertThat(call(TO_FORWARDING, body, Map.of()).header(TYPE)).isEqualTo("application/json");
  }

  static Stream<Arguments> readers() {
    String json = "{\"id\":\"é1\"}";
    return Stream.of(
        Arguments.of("- setBody: { jsonpath: $.id }\n" + AS_JSON, json, "é1"),
        Arguments.of("- setBody: { simple: '${jsonpath($.id)}' }\n" + AS_JSON, json, "é1"),
        Arguments.of("- unmarshal: { json: {} }\n" + AS_JSON, json, json),
        Arguments.of("- to: jslt:id.jslt\n" + AS_JSON, json, "\"é1\""),
        Arguments.of(AS_JSON, json, json),
        Arguments.of("- setBody: { simple: '(${body})' }\n" + AS_JSON, "é1", "(é1)"),
        Arguments.of("- split: { tokenize: ';', steps: [ { to: PARTNER/forward } ] }", "é1", "é1"),
        Arguments.of("- setBody: { xpath: /n/text() }\n" + AS_JSON, "<n>é1</n>", "é1"));
  }

  @ParameterizedTest
  @MethodSource("readers")
  void bytesAreReadInTheCharsetThatTheyDeclare(String steps, String text, String expected)
      throws Exception {
    for (String name : List.of("ISO-8859-1", "UTF-16LE", "IBM037")) {
      Charset charset = Charset.forName(name);

      Call call = call(steps, text.getBytes(charset), Map.of(TYPE, "text/plain; charset=" + name));

      assertThat(new String(call.bytes(), call.header(TYPE).contains(name) ? charset : UTF_8))
          .as(name)
          .isEqualTo(expected);
    }
    if (text.startsWith("{")) {
      assertThat(call(steps, "\uFEFF" + text, Map.of()).body()).isEqualTo(expected);
    }
  }

  @Test
  void aKeyIsReadPastAByteOrderMarkAndInTheDeclaredCharset() throws Exception {
    String json = "{\"id\":\"é1\"}";
    for (var message :
        List.of(
            wire.message("\uFEFF" + json, Map.of()),
            wire.message(json.getBytes(ISO_8859_1), Map.of(TYPE, "text/json;charset=latin1")))) {
      assertThat(
              MessageReader.keys(
                      wire.plan(KEYED),
                      new ActiveMqMessage(message),
                      Origin.of(new ActiveMqMessage(message), "f0"))
                  .entity())
          .isEqualTo("é1");
    }
  }

  @Test
  void xmlIsReadInTheCharsetOfItsDeclaration() throws Exception {
    String xml = "<?xml version='1.0' encoding='ISO-8859-1'?><n>é</n>";
    for (String steps : List.of(XPATH, XSLT)) {
      assertThat(call(steps, xml, Map.of()).body()).as(steps).isEqualTo("é");
      assertThat(call(steps, xml.getBytes(ISO_8859_1), Map.of()).body()).as(steps).isEqualTo("é");
    }
    assertThat(call(DOM, xml, Map.of()).body()).isEqualTo("<n>é</n>");
  }

  @Test
  void aNumberInAKeyIsSpelledAsItWasStored() throws Exception {
    var message = wire.message(Map.of("id", 12345678.0), Map.of());

    assertThat(
            MessageReader.keys(
                    wire.plan(KEYED),
                    new ActiveMqMessage(message),
                    Origin.of(new ActiveMqMessage(message), "f0"))
                .entity())
        .isEqualTo("1.2345678E7");
    assertThat(call(OWN_KEY, "{}", Map.of("n", 12345678.0)).key()).isEqualTo("pay-1.2345678E7");
  }

  @Test
  void bytesThatTheRouteLeavesAloneGoOutAsTheyCame() throws Exception {
    byte[] bytes = {(byte) 0xFF, (byte) 0xFE, 'a', 0};

    assertThat(call(SEND, bytes, Map.of(TYPE, "text/csv; charset=UTF-16")).bytes())
        .isEqualTo(bytes);
    assertThat(call(SEND, "\uFEFFa,b", Map.of(TYPE, "text/csv")).body()).isEqualTo("\uFEFFa,b");
  }

  @Test
  void aMapUnderAFormsTypeIsAForm() throws Exception {
    Random random = new Random(SEED);
    for (int i = 0; i < 20; i++) {
      StringBuilder value = new StringBuilder();
      random.ints(8, 1, 0x180).forEach(value::appendCodePoint);

      Call call = call(SEND, Map.of("a&" + value, value.toString()), Map.of(TYPE, FORM));

      assertThat(Stream.of(call.body().split("[=&]", -1)).map(it -> URLDecoder.decode(it, UTF_8)))
          .containsExactly("a&" + value, value.toString());
    }
    String json = "{\"name\":\"Ann Lee\",\"n\":1.50,\"t\":[1,2],\"l\":[{\"a\":true}],\"no\":null}";
    assertThat(call(AS_FORM, json, Map.of()).body())
        .isEqualTo("name=Ann+Lee&n=1.50&t=1&t=2&l%5B0%5D%5Ba%5D=true&no=");
    assertThat(call(SEND, Map.of("a", "é"), Map.of(TYPE, FORM + "; charset=ISO-8859-1")).body())
        .isEqualTo("a=%E9");
    assertThat(wire.send(AS_FORM, "[1]", Map.of()).refusal()).contains("Marshal it");
    assertThat(wire.send(SEND, Map.of("a", 1), Map.of(TYPE, "text/xml")).refusal())
        .contains("Marshal it");
  }

  @Test
  void aMapUnderTheMultipartTypeHasAPartForEachField() throws Exception {
    BodyPart part = partOf(call(SEND, Map.of("note", "é"), Map.of(TYPE, "multipart/form-data")));

    assertThat(part.getHeader("Content-Disposition")).containsExactly("form-data; name=\"note\"");
    assertThat(part.getContent()).isEqualTo("é");
  }

  @Test
  void aBodyIsCompressedOnce() throws Exception {
    byte[] json = "{\"id\":1}".getBytes(UTF_8);
    for (Object body : List.of("{\"id\":1}", json, GZIPHelper.compressGZIP(json))) {
      byte[] arrived = call(GZIP, body, Map.of()).bytes();

      assertThat(new GZIPInputStream(new ByteArrayInputStream(arrived))).hasBinaryContent(json);
    }
    byte[] deflated = call(DEFLATE, "{\"id\":1}", Map.of()).bytes();
    assertThat(new InflaterInputStream(new ByteArrayInputStream(deflated))).hasBinaryContent(json);
    assertThat(call(DEFLATE, deflated, Map.of()).bytes()).isEqualTo(deflated);
  }

  @Test
  void anUploadHasItsFileNameAndTheSameFingerprintEachTime() throws Exception {
    Map<String, ?> named = Map.of("name", "in/orders.csv", TYPE, "text/csv");
    Wire.Result first = wire.send(UPLOAD, "a,b", named);

    BodyPart part = partOf(first.call());
    assertThat(part.getHeader("Content-Disposition"))
        .containsExactly("form-data; name=\"file\"; filename=\"orders.csv\"");
    assertThat(part.getContentType()).isEqualTo("text/csv");
    assertThat(part.getInputStream()).hasContent("a,b");
    assertThat(wire.send(UPLOAD, "a,b", named).transports().get(0).fingerprint())
        .isEqualTo(first.transports().get(0).fingerprint());
    assertThat(call(UPLOAD, "a,b", Map.of("name", "é \"1\"\r\nX: y")).body())
        .contains("filename=\"é %221%22%0D%0AX: y\"\r\n");
    assertThat(call(UPLOAD, "a,b", Map.of(TYPE, "text/csv\r\nX: y")).body()).doesNotContain("\nX:");
  }

  private static BodyPart partOf(Call call) throws Exception {
    assertThat(call.header(TYPE)).startsWith("multipart/form-data;");
    MimeMultipart form =
        new MimeMultipart(new ByteArrayDataSource(call.bytes(), call.header(TYPE)));
    assertThat(form.getCount()).isEqualTo(1);
    return form.getBodyPart(0);
  }
}
