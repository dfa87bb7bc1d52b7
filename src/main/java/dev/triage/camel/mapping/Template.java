package dev.triage.camel.mapping;

import static dev.triage.camel.mapping.ExactJson.JSON;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.schibsted.spt.data.jslt.Expression;
import com.schibsted.spt.data.jslt.JsltException;
import com.schibsted.spt.data.jslt.Parser;
import dev.triage.camel.uri.DeclaredCharset;
import dev.triage.config.ConfigException;
import dev.triage.config.Place;
import dev.triage.config.SmallFile;
import dev.triage.util.Text;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.jspecify.annotations.Nullable;

/** A compiled JSLT file, as a step that replaces the body with JSON text. */
final class Template implements Processor {
  private final Expression expression;

  /** Throws {@link ConfigException} if the file, or one that it imports, is missing or wrong. */
  Template(Path routesDir, String name, boolean keepEmpty) {
    Path file = routesDir.resolve(name);
    try {
      Parser parser =
          new Parser(read(routesDir, name, false))
              .withSource(name)
              .withFunctions(ExactFunctions.ALL)
              .withResourceResolver(imported -> read(routesDir, imported, true));
      expression = (keepEmpty ? parser.withObjectFilter(value -> true) : parser).compile();
    } catch (JsltException e) {
      throw new ConfigException(
          e.getSource() == null ? file : routesDir.resolve(e.getSource()),
          Math.max(0, e.getLine()),
          "not valid JSLT: " + e.getMessageWithoutLocation() + ".");
    }
  }

  private static Reader read(Path routesDir, String name, boolean imported) {
    String text = SmallFile.text(routesDir.resolve(name), new Place(routesDir, 0));
    // The library's grammar wants a line break after a closing comment.
    return new StringReader(Arithmetic.madeExact(name, text + "\n", imported));
  }

  @Override
  public void process(Exchange exchange) throws IOException, InvalidPayloadException {
    Message message = exchange.getMessage();
    Map<String, JsonNode> variables =
        Map.of("headers", json(message.getHeaders()), "variables", json(exchange.getVariables()));
    message.setBody(JSON.writeValueAsString(expression.apply(variables, input(exchange))));
    message.setHeader(Exchange.CONTENT_TYPE, "application/json");
  }

  private static JsonNode input(Exchange exchange) throws IOException, InvalidPayloadException {
    Message message = exchange.getMessage();
    Object body = DeclaredCharset.forJson(message.getBody(), exchange);
    if (isStructure(body)) {
      return JSON.valueToTree(body);
    }
    if (body instanceof byte[] bytes) {
      return JSON.readValue(bytes, JsonNode.class);
    }
    if (body instanceof String text) {
      return JSON.readValue(text, JsonNode.class);
    }
    String text = body == null ? "" : message.getMandatoryBody(String.class);
    return JSON.readValue(Text.withoutByteOrderMark(text), JsonNode.class);
  }

  /** Leaves out what has no JSON form, such as a JMS destination. */
  private static JsonNode json(Map<String, Object> values) {
    ObjectNode object = JSON.createObjectNode();
    values.forEach(
        (name, value) -> {
          if (value instanceof String text) {
            object.put(name, text);
          } else if (value instanceof Number || value instanceof Boolean || isStructure(value)) {
            object.set(name, JSON.valueToTree(value));
          }
        });
    return object;
  }

  private static boolean isStructure(@Nullable Object value) {
    return value instanceof Map || value instanceof Collection || value instanceof JsonNode;
  }
}
