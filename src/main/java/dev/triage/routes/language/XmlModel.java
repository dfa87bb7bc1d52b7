package dev.triage.routes.language;

import dev.triage.config.Place;
import dev.triage.util.Text;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.model.DataFormatDefinition;
import org.apache.camel.model.RouteConfigurationDefinition;
import org.apache.camel.model.app.BeansDefinition;
import org.apache.camel.xml.in.ModelParser;
import org.apache.camel.xml.io.XmlPullParserException;
import org.apache.camel.xml.io.XmlPullParserLocationException;
import org.springframework.util.xml.DomUtils;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/**
 * Has Camel parse one element of a file. Camel reads only text, so the element is written out
 * again: without prefixes, with the namespaces that its XPaths may use, and each tag on its line.
 */
final class XmlModel {
  /** Of two in one parent, Camel would keep the last without a word. */
  private static final Set<String> SINGLE =
      Set.of(
          "from",
          "otherwise",
          "doFinally",
          "onWhen",
          "handled",
          "continued",
          "retryWhile",
          "redeliveryPolicy",
          "errorHandler");

  private final StringBuilder text = new StringBuilder();
  private int line = 1;

  private XmlModel() {}

  private interface Reading<T> {
    Optional<T> from(ModelParser parser) throws IOException, XmlPullParserException;
  }

  /** A route, a bean, or anything else that may stand in Camel's own camel tag. */
  static BeansDefinition parse(Element element, RouteFile file) {
    return parse(element, file, "<camel>%s</camel>", ModelParser::parseBeansDefinition);
  }

  /** An onException, an onCompletion or an interceptor. */
  static RouteConfigurationDefinition parseClause(Element element, RouteFile file) {
    String around = "<routeConfiguration>%s</routeConfiguration>";
    return parse(element, file, around, ModelParser::parseRouteConfigurationsDefinition)
        .getRouteConfigurations()
        .get(0);
  }

  static List<DataFormatDefinition> parseDataFormats(Element element, RouteFile file) {
    return Objects.requireNonNullElse(
        parse(element, file, "%s", ModelParser::parseDataFormatsDefinition).getDataFormats(),
        List.of());
  }

  private static <T> T parse(Element element, RouteFile file, String around, Reading<T> reading) {
    Map<String, String> namespaces = new LinkedHashMap<>();
    for (Node outer = element; outer != null; outer = outer.getParentNode()) {
      XmlDocument.attributesOf(outer).forEach(namespaces::putIfAbsent);
    }
    namespaces.keySet().removeIf(name -> !name.startsWith("xmlns:"));
    XmlModel written = new XmlModel();
    written.write(element, namespaces);
    try {
      return reading
          .from(new ModelParser(file.resource(around.formatted(written.text))))
          .orElseThrow();
    } catch (XmlPullParserLocationException e) {
      throw file.at(e.getLineNumber()).error(problemOf(e));
    } catch (IOException | XmlPullParserException e) {
      throw XmlDocument.placeOf(element).error(problemOf(e));
    }
  }

  private static String problemOf(Exception thrown) {
    String problem = String.valueOf(thrown.getMessage()).lines().findFirst().orElse("");
    return problem.replaceAll("'\\{[^}]*}", "'").replaceFirst("\\.?\\s*$", ".")
        + " Check its spelling and its place against Camel 4's XML DSL.";
  }

  private void write(Element element, Map<String, String> inherited) {
    Place place = XmlDocument.placeOf(element);
    if (!XmlDocument.isCamel(element)) {
      throw place.error(
          "<%s> is in the namespace %s, and not in Camel's. Give it the prefix of the tags around it."
              .formatted(element.getTagName(), element.getNamespaceURI()));
    }
    for (; line < place.line(); line++) {
      text.append('\n');
    }
    Map<String, String> attributes = new LinkedHashMap<>(inherited);
    attributes.putAll(XmlDocument.attributesOf(element));
    attributes.remove("xmlns");
    text.append('<').append(element.getLocalName());
    attributes.forEach((name, value) -> text.append(" " + name + "=\"" + escape(value) + '"'));
    text.append('>');
    Set<String> seen = new HashSet<>();
    for (Element child : XmlDocument.childrenOf(element)) {
      if (!seen.add(child.getLocalName()) && SINGLE.contains(child.getLocalName())) {
        throw XmlDocument.placeOf(child)
            .error("<" + child.getLocalName() + "> is given twice. Keep one.");
      }
      write(child, Map.of());
    }
    String value = DomUtils.getTextValue(element);
    if (!seen.isEmpty() && !value.isBlank() && !element.getLocalName().equals("xpath")) {
      throw place.error(
          "<%s> has the text '%s' among its tags. Remove it, or put it in a tag."
              .formatted(element.getLocalName(), Text.shorten(Text.oneLine(value.strip()), 40)));
    }
    // An expression's indentation is no part of it, and so none of its step's signature.
    text.append(escape(element.getAttribute("trim").equals("false") ? value : value.trim()));
    text.append("</").append(element.getLocalName()).append('>');
  }

  private static String escape(String value) {
    return value
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("\t", "&#9;")
        .replace("\r", "&#13;")
        .replace("\n", "&#10;");
  }
}
