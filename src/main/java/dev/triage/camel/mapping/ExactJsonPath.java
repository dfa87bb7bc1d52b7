package dev.triage.camel.mapping;

import static dev.triage.camel.mapping.ExactJson.JSON;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.jayway.jsonpath.Configuration;
import com.jayway.jsonpath.DocumentContext;
import com.jayway.jsonpath.JsonPath;
import com.jayway.jsonpath.Option;
import com.jayway.jsonpath.spi.json.JacksonJsonProvider;
import com.jayway.jsonpath.spi.mapper.JacksonMappingProvider;
import dev.triage.camel.uri.DeclaredCharset;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.camel.CamelExchangeException;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.ExpressionEvaluationException;
import org.apache.camel.StreamCache;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.jsonpath.JsonPathConstants;
import org.apache.camel.jsonpath.JsonStream;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.ExpressionAdapter;
import org.jspecify.annotations.Nullable;

/**
 * One expression of the jsonpath language. Not Camel's, whose writeAsString rewrites the body's own
 * maps, whose text of an object is not JSON, and which cannot read a null from bytes.
 */
final class ExactJsonPath extends ExpressionAdapter {
  /** What the step asks to have done with the result. */
  record Shape(@Nullable Class<?> type, boolean writeAsString, boolean unpackArray) {}

  /** The JSON texts of a list's elements. As a whole it is still that list. */
  private static final class Texts extends ArrayList<String> {
    private static final long serialVersionUID = 1L;

    @JsonValue
    @JsonRawValue
    String json() {
      return "[" + String.join(",", this) + "]";
    }
  }

  private final String written;
  private final Function<Exchange, String> path;
  private final Expression source;
  private final Configuration configuration;
  private final Shape shape;

  ExactJsonPath(
      String written,
      Function<Exchange, String> path,
      Expression source,
      Set<Option> options,
      Shape shape) {
    this.written = written;
    this.path = path;
    this.source = source;
    this.shape = shape;
    this.configuration =
        Configuration.builder()
            .jsonProvider(new JacksonJsonProvider(JSON))
            .mappingProvider(new JacksonMappingProvider(JSON))
            .options(options)
            .build();
  }

  @Override
  public @Nullable Object evaluate(Exchange exchange) {
    try {
      Object input = DeclaredCharset.forJson(source.evaluate(exchange, Object.class), exchange);
      if (input == null) {
        return withoutInput(exchange);
      }
      String filled = path.apply(exchange);
      return shaped(Aggregates.read(parse(input, exchange), filled), filled);
    } catch (IOException | CamelExchangeException | RuntimeException e) {
      throw new ExpressionEvaluationException(this, exchange, e);
    }
  }

  private @Nullable Object withoutInput(Exchange exchange) throws CamelExchangeException {
    if (!configuration.containsOption(Option.SUPPRESS_EXCEPTIONS)
        && !configuration.containsOption(Option.DEFAULT_PATH_LEAF_TO_NULL)) {
      throw new CamelExchangeException("There is no JSON to read in " + source, exchange);
    }
    return configuration.containsOption(Option.ALWAYS_RETURN_LIST) ? List.of() : null;
  }

  private DocumentContext parse(Object input, Exchange exchange) throws IOException {
    var parser = JsonPath.using(configuration);
    if (input instanceof String text) {
      return parser.parse(text);
    } else if (input instanceof Map || input instanceof List) {
      return parser.parse(input);
    }
    var converter = exchange.getContext().getTypeConverter();
    InputStream bytes =
        input instanceof JsonNode
            ? null
            : converter.tryConvertTo(InputStream.class, exchange, input);
    if (bytes == null) {
      return parser.parse(JSON.convertValue(input, Object.class));
    }
    String named =
        exchange.getMessage().getHeader(JsonPathConstants.HEADER_JSON_ENCODING, String.class);
    if (named == null && input instanceof GenericFile<?> file) {
      named = file.getCharset() == null ? null : ExchangeHelper.getCharsetName(exchange);
    }
    reset(input);
    try (JsonStream json = new JsonStream(bytes)) {
      Charset charset = named == null ? json.getEncoding() : Charset.forName(named);
      return parser.parse(new String(json.readAllBytes(), charset));
    } finally {
      reset(input);
    }
  }

  private static void reset(Object input) {
    if (input instanceof StreamCache cache) {
      cache.reset();
    }
  }

  private @Nullable Object shaped(@Nullable Object found, String filled)
      throws JsonProcessingException {
    Class<?> type = shape.type() == Object.class ? null : shape.type();
    Object result = shape.writeAsString() && found != null ? written(found) : found;
    if (type != null && Collection.class.isAssignableFrom(type)) {
      return result instanceof List
          ? result
          : new ArrayList<>(result == null ? List.of() : List.of(result));
    }
    if (result instanceof List<?> list && list.size() == 1) {
      // An array that the path names stays one in JSON, however many elements it has.
      boolean oneValue =
          type != null && !(shape.writeAsString() && JsonPath.isPathDefinite(filled));
      result = shape.unpackArray() || oneValue ? list.get(0) : result;
    }
    if ((type == String.class || type == byte[].class)
        && (result instanceof Map || result instanceof List)) {
      return JSON.writeValueAsString(result);
    }
    return result;
  }

  private static Object written(Object found) throws JsonProcessingException {
    if (!(found instanceof List<?> list)) {
      return JSON.writeValueAsString(found);
    }
    Texts texts = new Texts();
    for (Object element : list) {
      texts.add(JSON.writeValueAsString(element));
    }
    return texts;
  }

  @Override
  public String toString() {
    return "jsonpath[" + written + "]";
  }
}
