package dev.triage.routes.language;

import dev.triage.config.Place;
import java.io.IOException;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.springframework.util.xml.DomUtils;
import org.w3c.dom.Document;
import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.ext.DefaultHandler2;
import org.xml.sax.helpers.LocatorImpl;

/** A route file as a tree of XML elements, each of which knows its line. */
public final class XmlDocument {
  private static final String PLACE = "place";
  private static final int DEEPEST = 200;
  private static final Pattern CAMEL =
      Pattern.compile(
          "https?://(camel\\.apache\\.org|activemq\\.apache\\.org/camel)/schema/"
              + "(spring|blueprint|xml-io|osgi)");

  private XmlDocument() {}

  /** Nothing outside the file is read: no DTD, no entity and no schema. */
  public static Element parse(RouteFile file) {
    if (file.text().isBlank()) {
      throw file.at(0).error("the file is empty. Write a route in it, or delete it.");
    }
    try {
      SAXParserFactory parsers = SAXParserFactory.newDefaultNSInstance();
      parsers.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      parsers.setFeature("http://xml.org/sax/features/namespace-prefixes", true);
      parsers.setFeature("http://xml.org/sax/features/external-general-entities", false);
      parsers.setFeature("http://xml.org/sax/features/external-parameter-entities", false);
      parsers.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
      Tree tree =
          new Tree(
              file,
              DocumentBuilderFactory.newDefaultNSInstance().newDocumentBuilder().newDocument());
      SAXParser parser = parsers.newSAXParser();
      parser.setProperty("http://xml.org/sax/properties/lexical-handler", tree);
      // A pasted file may begin with blank lines, which XML forbids before its declaration.
      String text = file.text().replaceFirst("^(\\s+)(<\\?xml\\s[^>]*>)", "$2$1");
      parser.parse(new InputSource(new StringReader(text)), tree);
      return tree.document.getDocumentElement();
    } catch (SAXParseException e) {
      String problem = String.valueOf(e.getMessage());
      throw file.at(e.getLineNumber())
          .error(
              "this is not valid XML: "
                  + problem
                  + (problem.contains("entity") ? " Write an & as &amp;." : ""));
    } catch (SAXException | IOException | ParserConfigurationException e) {
      throw file.at(0).error("this is not valid XML: " + e.getMessage());
    }
  }

  static Place placeOf(Node node) {
    return node.getUserData(PLACE) instanceof Place place ? place : placeOf(node.getParentNode());
  }

  /** Camel's own files may do without a namespace. */
  static boolean isCamel(Element element) {
    return element.getNamespaceURI() == null || CAMEL.matcher(element.getNamespaceURI()).matches();
  }

  static List<Element> childrenOf(Element element) {
    return DomUtils.getChildElements(element);
  }

  static List<Element> descendantsOf(Element element, String name) {
    NodeList found = element.getElementsByTagNameNS("*", name);
    return IntStream.range(0, found.getLength()).mapToObj(i -> (Element) found.item(i)).toList();
  }

  /** By the names that they are written with, which for a namespace is xmlns:prefix. */
  static Map<String, String> attributesOf(Node element) {
    Map<String, String> attributes = new LinkedHashMap<>();
    NamedNodeMap all = element.getAttributes();
    for (int i = 0; all != null && i < all.getLength(); i++) {
      attributes.put(all.item(i).getNodeName(), all.item(i).getNodeValue());
    }
    return attributes;
  }

  private static final class Tree extends DefaultHandler2 {
    private final RouteFile file;
    private final Document document;
    private Locator locator = new LocatorImpl();
    private Node open;
    private int depth;

    /** A locator gives the end of a tag. Its start is the end of what came before it. */
    private int line;

    Tree(RouteFile file, Document document) {
      this.file = file;
      this.document = document;
      this.open = document;
    }

    @Override
    public void setDocumentLocator(Locator locator) {
      this.locator = locator;
    }

    @Override
    public void startElement(String namespace, String local, String name, Attributes attributes) {
      Place place = file.at(depth == 0 ? locator.getLineNumber() : line);
      if (++depth > DEEPEST) {
        throw place.error("this is nested too deeply.");
      }
      Element element = document.createElementNS(namespace.isEmpty() ? null : namespace, name);
      for (int i = 0; i < attributes.getLength(); i++) {
        String attribute = attributes.getQName(i);
        String uri =
            attribute.matches("xmlns(:.*)?")
                ? XMLConstants.XMLNS_ATTRIBUTE_NS_URI
                : attributes.getURI(i);
        element.setAttributeNS(uri.isEmpty() ? null : uri, attribute, attributes.getValue(i));
      }
      element.setUserData(PLACE, place, null);
      open = open.appendChild(element);
      line = locator.getLineNumber();
    }

    @Override
    public void endElement(String namespace, String local, String name) {
      depth--;
      open = open.getParentNode();
      line = locator.getLineNumber();
    }

    @Override
    public void characters(char[] text, int start, int length) {
      open.appendChild(document.createTextNode(new String(text, start, length)));
      line = locator.getLineNumber();
    }

    @Override
    public void comment(char[] text, int start, int length) {
      line = locator.getLineNumber();
    }

    @Override
    public void skippedEntity(String name) {
      throw file.at(locator.getLineNumber())
          .error("the entity " + name + " is outside this file, and is not read. Paste it in.");
    }
  }
}
