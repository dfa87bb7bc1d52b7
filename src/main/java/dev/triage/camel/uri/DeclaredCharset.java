package dev.triage.camel.uri;

import static dev.triage.model.UnprocessableMessageException.unreadable;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.util.Text;
import java.nio.charset.Charset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.SafeCopyProperty;
import org.jspecify.annotations.Nullable;

/**
 * The charset that a bytes message declares for its body. It holds for those very bytes only, where
 * Camel's own charset property would also apply to every later reply and request.
 */
public final class DeclaredCharset implements SafeCopyProperty {
  /** Its first group is the name of the charset. */
  public static final Pattern IN_XML =
      Pattern.compile("\uFEFF?<\\?xml\\s[^>]{0,200}?encoding\\s*=\\s*[\"']([^\"'>]{1,100})[\"']");

  private static final Pattern IN_TYPE =
      Pattern.compile("(?i);\\s*charset\\s*=\\s*\"?([^\";\\s]+)");
  private static final String PROPERTY = "TriageCharset";
  private static final int XML_DECLARATION = 400;

  private final byte[] body;
  private final Charset charset;

  private DeclaredCharset(byte[] body, Charset charset) {
    this.body = body;
    this.charset = charset;
  }

  /** Call before the route has changed the exchange. */
  public static void note(Exchange exchange) {
    if (exchange.getIn().getBody() instanceof byte[] body) {
      Charset charset = of(exchange.getIn().getHeader("Content-Type", String.class), body);
      if (charset != null) {
        exchange
            .getExchangeExtension()
            .setSafeCopyProperty(PROPERTY, new DeclaredCharset(body, charset));
      }
    }
  }

  /**
   * The charset of the media type, else of an XML declaration. Null if neither names a known one.
   */
  public static @Nullable Charset of(@Nullable String type, byte[] body) {
    String name = nameIn(type);
    if (name == null && body.length > 0 && body[0] == '<') {
      Matcher xml =
          IN_XML.matcher(new String(body, 0, Math.min(body.length, XML_DECLARATION), ISO_8859_1));
      name = xml.lookingAt() ? xml.group(1) : null;
      // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
      name = name != null && name.matches("(?i)utf-?(16|32).*") ? null : name;
    }
    return name == null ? null : named(name);
  }

  public static @Nullable String nameIn(@Nullable String type) {
    if (type == null || type.indexOf(';') < 0) {
      return null;
    }
    Matcher parameter = IN_TYPE.matcher(type);
    return parameter.find() ? parameter.group(1) : null;
  }

  /** Null if Java knows no such charset. */
  public static @Nullable Charset named(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /** Null unless these bytes are the message's own, and it declares a charset for them. */
  public static @Nullable Charset of(byte[] bytes, @Nullable Exchange exchange) {
    DeclaredCharset declared =
        exchange == null
            ? null
            : exchange.getExchangeExtension().getSafeCopyProperty(PROPERTY, DeclaredCharset.class);
    return declared == null || declared.body != bytes ? null : declared.charset;
  }

  /** The message's own bytes as text, where reading them as UTF-8 would be wrong. Else null. */
  public static @Nullable String textOf(byte[] bytes, @Nullable Exchange exchange) {
    Charset charset = of(bytes, exchange);
    return charset == null || charset.equals(UTF_8) || charset.equals(US_ASCII)
        ? null
        : decode(bytes, charset);
  }

  public static String decode(byte[] bytes, Charset charset) {
    String text = Text.decode(bytes, charset, bytes.length);
    if (text == null) {
      throw unreadable("The message's bytes are not in " + charset + ", which it declares.");
    }
    return Text.withoutByteOrderMark(text);
  }

  /** Text without a byte order mark, and the message's bytes as the text that it declares. */
  public static @Nullable Object forJson(@Nullable Object body, Exchange exchange) {
    if (body instanceof String text) {
      return Text.withoutByteOrderMark(text);
    }
    return decodedIfDeclared(body, exchange);
  }

  public static @Nullable Object decodedIfDeclared(@Nullable Object body, Exchange exchange) {
    String declared = body instanceof byte[] bytes ? textOf(bytes, exchange) : null;
    return declared == null ? body : declared;
  }

  @Override
  public SafeCopyProperty safeCopy() {
    return this;
  }
}
