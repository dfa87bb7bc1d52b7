package dev.triage.routes.language;

import dev.triage.config.Place;
import dev.triage.config.SmallFile;
import dev.triage.util.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.xml.io.util.XmlStreamReader;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** Camel's XML DSL, in files of its own or in those of Spring and Blueprint. */
final class XmlLanguage implements RouteLanguage {
  private static final int HEAD = 16 * 1024;
  private static final int MOST = 1024 * 1024;

  private static final Pattern ROOT =
      Pattern.compile(
          "(?s)[^<]*+(?:<!--.*?-->[^<]*+|<[?!](?!--)[^<]*+)*+<(?:[\\w.-]+:)?([\\w.-]*)");

  private static final Pattern ROOTS =
      Pattern.compile(
          "beans|blueprint|camel|\\w+Context|(route(Template|Configuration)?|templatedRoute|rest)s?");

  private static final Pattern ROUTE =
      Pattern.compile("(?s)=\\s*[\"']http://camel\\.apache\\.org/schema.*[<:]from\\s+uri");

  /**
   * Tells routes and beans from data that happens to have such a root, like a list of bus routes.
   */
  private static final Pattern CAMEL =
      Pattern.compile(
          "xmlns(:[\\w.-]+)?\\s*=\\s*[\"']https?://(camel\\.apache\\.org/schema"
              + "|activemq\\.apache\\.org/camel|www\\.springframework\\.org/schema/beans"
              + "|www\\.osgi\\.org/xmlns/blueprint)"
              + "|<from\\s[^>]*?\\buri\\s*=\\s*[\"'](?!https?:|urn:)|<routeConfiguration[\\s>]"
              + "|<templatedRoute\\s|<bean\\s[^>]*?\\b(type|class)\\s*=\\s*[\"'][^\"']*\\.[A-Z]");

  @Override
  public boolean accepts(Path file) {
    String name = String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
    if (name.endsWith(".camel.xml")) {
      return true;
    }
    String head = name.endsWith(".xml") && Files.isRegularFile(file) ? ascii(file, HEAD) : "";
    Matcher root = ROOT.matcher(head);
    if (!root.lookingAt() || root.group(1).matches("stylesheet|transform|schema")) {
      return false;
    }
    // A slip in its first tag must not turn a route file into data, and so remove its feeds.
    return ROOTS.matcher(root.group(1)).matches()
        ? CAMEL.matcher(ascii(file, MOST)).find()
        : ROUTE.matcher(head).find();
  }

  /** The start of a file in any encoding, as far as it is ASCII. */
  private static String ascii(Path file, int length) {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(length), StandardCharsets.ISO_8859_1).replace("\0", "");
    } catch (IOException e) {
      return ""; // A warning names it, or else the step that needs it fails.
    }
  }

  @Override
  public String text(Path file) {
    Place place = new Place(file, 0);
    byte[] bytes = SmallFile.bytes(file, place);
    Charset charset;
    try (XmlStreamReader reader = new XmlStreamReader(new ByteArrayInputStream(bytes))) {
      charset = Charset.forName(reader.getEncoding());
    } catch (IOException | IllegalArgumentException e) {
      throw place.error("its encoding is not known: " + e.getMessage() + ". Save it as UTF-8.");
    }
    String text = Text.decode(bytes, charset, bytes.length);
    if (text == null) {
      throw place.error(
          "it is not %s text. Save it so, or name its encoding in its first line."
              .formatted(charset));
    }
    return Text.withoutByteOrderMark(text);
  }

  /** Properties come first, since any file may use them. */
  @Override
  public Builders read(List<RouteFile> files, Loading loading) {
    Map<RouteFile, Element> roots = new LinkedHashMap<>();
    XmlPlaceholders placeholders = new XmlPlaceholders(loading);
    for (RouteFile file : files) {
      loading.attempt(
          () -> {
            Element root = XmlDocument.parse(file);
            placeholders.take(root);
            respell(root.getOwnerDocument(), loading.oldXml);
            roots.put(file, root.getOwnerDocument().getDocumentElement());
          });
    }
    loading.properties.publish();
    XmlContexts contexts = new XmlContexts(loading);
    roots.forEach((file, root) -> loading.attempt(() -> contexts.read(root, file)));
    return contexts::builders;
  }

  /** The table may replace an element, so each is looked for again once it has been offered. */
  private static void respell(Node parent, Consumer<Element> oldXml) {
    for (int i = 0; i < parent.getChildNodes().getLength(); i++) {
      if (parent.getChildNodes().item(i) instanceof Element element) {
        int before = parent.getChildNodes().getLength();
        if (XmlDocument.isCamel(element)) {
          oldXml.accept(element);
        }
        if (parent.getChildNodes().getLength() < before) {
          i--;
        } else {
          respell(parent.getChildNodes().item(i), oldXml);
        }
      }
    }
  }
}
