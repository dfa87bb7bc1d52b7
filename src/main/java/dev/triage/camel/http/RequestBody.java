package dev.triage.camel.http;

import static dev.triage.model.UnprocessableMessageException.unreadable;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.call.MissingReply;
import dev.triage.camel.uri.DeclaredCharset;
import dev.triage.camel.uri.ValueText;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.util.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.DeflaterInputStream;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.camel.Exchange;
import org.apache.camel.support.GZIPHelper;
import org.apache.camel.support.MessageHelper;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

/** A message's body as the bytes that its media type calls for. */
@SuppressWarnings("ArrayRecordComponent")
record RequestBody(byte[] bytes, String type) {
  private static final String JSON = "application/json";
  private static final Pattern JSON_TYPE = Pattern.compile("(?i)[^;]*[/+]json\\s*(;|$)");
  private static final Pattern XML_TYPE = Pattern.compile("(?i)[^;]*[/+]xml\\s*(;|$)");
  private static final Pattern TEXT_TYPE =
      Pattern.compile("(?i)text/|[^;]*[/+-](json|ndjson|xml|yaml|csv)\\s*(;|$)");
  private static final Map<String, String> TYPE_BY_NAMESPACE =
      Map.of(
          "http://schemas.xmlsoap.org/soap/envelope/", "text/xml",
          "http://www.w3.org/2003/05/soap-envelope", "application/soap+xml");

  /** With no type given, it is XML's or SOAP's if the body is that, and else JSON's. */
  static RequestBody of(Exchange exchange, @Nullable String type) throws IOException {
    Object content = exchange.getMessage().getBody();
    boolean structure =
        content instanceof Map
            || content instanceof Map.Entry
            || content instanceof JsonNode
            || (content != null && ValueText.isList(content));
    if (content != null && structure) {
      return ofStructure(content, type == null ? JSON : type, exchange);
    }
    byte[] bytes = content == null ? new byte[0] : bytesOf(content, type, exchange);
    return new RequestBody(bytes, type == null ? typeOf(bytes) : type);
  }

  private static RequestBody ofStructure(Object content, String type, Exchange exchange)
      throws IOException {
    if (Forms.isForm(type)) {
      return Forms.of(content, type, exchange);
    } else if (XML_TYPE.matcher(type).lookingAt()) {
      throw notMarshalled(content, type);
    }
    return new RequestBody(encode(ValueText.json(content), type), type);
  }

  static UnprocessableMessageException notMarshalled(Object content, @Nullable String type) {
    return unreadable(
        "The route left a %s as the body%s. Marshal it first."
            .formatted(content.getClass().getName(), type == null ? "" : ", to go out as " + type));
  }

  private static byte[] bytesOf(Object content, @Nullable String type, Exchange exchange) {
    if (content instanceof byte[] bytes) {
      return transcoded(bytes, type, exchange);
    } else if (content instanceof CharSequence
        || content instanceof Number
        || content instanceof Boolean
        || content instanceof Character
        || content instanceof Enum
        || content instanceof UUID
        || content instanceof Reader
        || content instanceof Node
        || content instanceof NodeList
        || content instanceof MissingReply
        || ValueText.dateOf(content) != null) {
      return encode(ValueText.of(content, ",", exchange), type);
    }
    byte[] converted = exchange.getMessage().getBody(byte[].class);
    MessageHelper.resetStreamCache(exchange.getMessage());
    if (converted == null) {
      throw notMarshalled(content, type);
    }
    return converted;
  }

  /** The message's own bytes, in the charset of their new type if it has another than theirs. */
  private static byte[] transcoded(byte[] bytes, @Nullable String type, Exchange exchange) {
    Charset declared = DeclaredCharset.of(bytes, exchange);
    if (declared == null || type == null || !TEXT_TYPE.matcher(type).lookingAt() || isGzip(bytes)) {
      return bytes;
    }
    String name = DeclaredCharset.nameIn(type);
    Charset implied = JSON_TYPE.matcher(type).lookingAt() ? UTF_8 : null;
    Charset wanted = name == null ? implied : DeclaredCharset.named(name);
    return wanted == null || wanted.equals(declared)
        ? bytes
        : encode(DeclaredCharset.decode(bytes, declared), type);
  }

  /** In the type's charset, else in that of an XML declaration, which is made to agree. */
  private static byte[] encode(String text, @Nullable String type) {
    Matcher xml = text.startsWith("<") ? DeclaredCharset.IN_XML.matcher(text) : null;
    if (xml == null || !xml.lookingAt()) {
      return encode(text, charsetOf(type, text), type);
    }
    Charset declared = DeclaredCharset.named(xml.group(1));
    Charset charset =
        DeclaredCharset.nameIn(type) == null && declared != null && canEncode(declared, text)
            ? declared
            : charsetOf(type, text);
    String agreed =
        charset.equals(declared)
            ? text
            : text.substring(0, xml.start(1)) + charset.name() + text.substring(xml.end(1));
    return encode(agreed, charset, type);
  }

  private static byte[] encode(String text, Charset charset, @Nullable String type) {
    // JSON may not have a byte order mark (RFC 8259, 8.1), but a CSV file may be meant to.
    boolean dropMark =
        text.startsWith("\uFEFF")
            && (!charset.equals(UTF_8) || type == null || JSON_TYPE.matcher(type).lookingAt());
    String plain = dropMark ? text.substring(1) : text;
    requireEncodable(plain, charset);
    return plain.getBytes(charset);
  }

  static void requireEncodable(String text, Charset charset) {
    if (!canEncode(charset, text)) {
      throw unreadable("The body has text that its Content-Type's " + charset + " lacks.");
    }
  }

  private static boolean canEncode(Charset charset, String text) {
    return charset.equals(UTF_8) || (charset.canEncode() && charset.newEncoder().canEncode(text));
  }

  /** A name that Java does not know is harmless only while the text is ASCII. */
  static Charset charsetOf(@Nullable String type, String text) {
    String name = DeclaredCharset.nameIn(type);
    Charset charset = name == null ? UTF_8 : DeclaredCharset.named(name);
    if (charset == null && text.chars().anyMatch(c -> c > 0x7F)) {
      throw unreadable("The Content-Type names an unknown charset: " + name);
    }
    return Objects.requireNonNullElse(charset, UTF_8);
  }

  private static String typeOf(byte[] bytes) {
    int at = 0;
    // Past white space, and the bytes that a byte order mark and UTF-16 put before a character.
    while (at < bytes.length && bytes[at] <= ' ') {
      at++;
    }
    if (at == bytes.length || bytes[at] != '<') {
      return JSON;
    }
    XMLInputFactory parsers = XMLInputFactory.newDefaultFactory();
    parsers.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    try {
      XMLStreamReader xml = parsers.createXMLStreamReader(new ByteArrayInputStream(bytes));
      while (!xml.isStartElement()) {
        xml.next();
      }
      return TYPE_BY_NAMESPACE.getOrDefault(
          String.valueOf(xml.getNamespaceURI()), "application/xml");
    } catch (XMLStreamException e) {
      return JSON;
    }
  }

  /** The bytes under a Content-Encoding. Those that have it already are left as they are. */
  byte[] encodedAs(@Nullable String coding) throws IOException {
    if (coding == null) {
      return bytes;
    } else if (GZIPHelper.isGzip(coding)) {
      return isGzip(bytes) ? bytes : GZIPHelper.compressGZIP(bytes);
    } else if (!coding.strip().equalsIgnoreCase("deflate") || Text.utf8(bytes) == null) {
      // Deflated data has no sure signature, so whatever is not text is taken to be deflated.
      return bytes;
    }
    try (var deflated = new DeflaterInputStream(new ByteArrayInputStream(bytes))) {
      return deflated.readAllBytes();
    }
  }

  private static boolean isGzip(byte[] bytes) {
    return bytes.length > 2 && bytes[0] == 0x1F && bytes[1] == (byte) 0x8B && bytes[2] == 8;
  }
}
