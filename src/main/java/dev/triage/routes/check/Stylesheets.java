package dev.triage.routes.check;

import dev.triage.camel.definition.Catalog;
import dev.triage.config.ConfigException;
import dev.triage.config.Mistakes;
import dev.triage.config.Place;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.transform.TransformerConfigurationException;
import javax.xml.transform.TransformerFactory;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.component.xslt.XsltComponent;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.support.service.ServiceHelper;
import org.apache.camel.util.FileUtil;
import org.apache.camel.util.URISupport;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Finds what the JDK's XSLT engine cannot run. It compiles a stylesheet of a later version, and
 * then fails on each message, or leaves out what it does not know.
 */
final class Stylesheets {
  private static final String XSL = "http://www.w3.org/1999/XSL/Transform";
  private static final Set<String> VERSION_1 =
      Set.of(
          ("apply-imports apply-templates attribute attribute-set call-template choose comment copy"
                  + " copy-of decimal-format element fallback for-each if import include key message"
                  + " namespace-alias number otherwise output param preserve-space"
                  + " processing-instruction sort strip-space stylesheet template text transform"
                  + " value-of variable when with-param")
              .split(" ", -1));

  /** By element, an attribute of XSLT 2.0 without which the result is different. */
  private static final Map<String, String> IGNORED =
      Map.of(
          "value-of",
          "separator",
          "attribute",
          "select",
          "comment",
          "select",
          "with-param",
          "tunnel");

  private final CamelContext camel;
  private final Path folder;
  private final Place step;
  private final Mistakes mistakes = new Mistakes();
  private final Set<String> seen = new HashSet<>();
  private boolean laterVersion;

  private Stylesheets(CamelContext camel, Path folder, Place step) {
    this.camel = camel;
    this.folder = folder;
    this.step = step;
  }

  /** Checks the endpoint's stylesheet and those that it includes, and compiles them. */
  static void check(CamelContext camel, String uri, Path folder, Place step) throws Exception {
    Stylesheets sheets = new Stylesheets(camel, folder, step);
    String location = uri.replaceFirst("^xslt:(//)?", "").split("\\?", 2)[0];
    if (!uri.contains("transformerFactory") && usesJdk(camel)) {
      sheets.read(location);
    }
    sheets.mistakes.throwIfAny();
    // Camel compiles some only as it starts. One that it has registered would then fail again.
    Endpoint endpoint =
        camel
            .getComponent("xslt", XsltComponent.class)
            .createEndpoint(URISupport.normalizeUri(uri));
    try {
      ServiceHelper.startService(endpoint);
      ServiceHelper.stopService(endpoint);
    } catch (RuntimeException e) {
      if (ExceptionUtils.indexOfType(e, TransformerConfigurationException.class) < 0) {
        throw e;
      }
      String problem = String.valueOf(ExceptionUtils.getRootCause(e).getMessage()).strip();
      throw step.error(
          "the stylesheet %s does not compile: %s.%s"
              .formatted(
                  location,
                  problem.replaceFirst("(?s)\\.?(\\n.*)?$", ""),
                  sheets.laterVersion ? laterEngine() : ""));
    }
  }

  private static boolean usesJdk(CamelContext camel) {
    return camel.getComponent("xslt", XsltComponent.class).getTransformerFactoryClass() == null
        && TransformerFactory.newInstance().getClass().getName().startsWith("com.sun.");
  }

  private static String laterEngine() {
    return " The bundled engine has XSLT 1.0 only, and Saxon has later versions. "
        + Catalog.howToAdd("Saxon-HE -Dadd.group=net.sf.saxon -Dadd.version=12.10");
  }

  private void read(String location) {
    if (!location.matches("(?s)(file:|classpath:)?[^:]*")
        || !seen.add(FileUtil.compactPath(location))) {
      return;
    }
    Resource resource = ResourceHelper.resolveResource(camel, location);
    XMLInputFactory parsers = XMLInputFactory.newDefaultFactory();
    parsers.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    parsers.setProperty(XMLInputFactory.IS_REPLACING_ENTITY_REFERENCES, false);
    if (resource.exists()) {
      try (InputStream in = resource.getInputStream()) {
        read(location, parsers.createXMLStreamReader(in));
      } catch (IOException | XMLStreamException e) {
        // The engine reports it.
      }
    }
  }

  private void read(String location, XMLStreamReader xml) throws XMLStreamException {
    Path file = folder.resolve(location.replaceFirst("^(file|classpath):", "")).normalize();
    List<ConfigException> unknown = new ArrayList<>();
    boolean hasFallback = false;
    while (xml.hasNext()) {
      if (xml.next() != XMLStreamReader.START_ELEMENT || !XSL.equals(xml.getNamespaceURI())) {
        continue;
      }
      String name = xml.getLocalName();
      String ignored = IGNORED.get(name);
      Place place = Files.exists(file) ? new Place(file, xml.getLocation().getLineNumber()) : step;
      hasFallback |=
          name.equals("fallback")
              || attribute(xml, "test").matches("(?s).*(element-available|xsl:version).*");
      laterVersion |=
          name.matches("stylesheet|transform") && !attribute(xml, "version").startsWith("1");
      if (name.equals("include") || name.equals("import")) {
        String href = attribute(xml, "href");
        read(href.contains(":") ? href : location.replaceFirst("[^/:]*$", "") + href);
      } else if (!VERSION_1.contains(name)) {
        unknown.add(place.error("xsl:" + name + " cannot be run." + laterEngine()));
      } else if (ignored != null && !attribute(xml, ignored).isEmpty()) {
        unknown.add(
            place.error("`" + ignored + "` on xsl:" + name + " would be ignored." + laterEngine()));
      }
    }
    // A stylesheet that asks what its engine has is written for both. One fix serves a whole file.
    if (!hasFallback && !unknown.isEmpty()) {
      mistakes.add(unknown.get(0));
    }
  }

  private static String attribute(XMLStreamReader xml, String name) {
    return Objects.requireNonNullElse(xml.getAttributeValue(null, name), "");
  }
}
