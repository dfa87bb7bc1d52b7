package dev.triage.camel.mapping;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.camel.uri.DeclaredCharset;
import java.nio.file.Path;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.component.jackson.JacksonDataFormat;
import org.apache.camel.spi.DataFormatFactory;

/** Makes the JSON steps of routes safe for money. */
public final class Mapping {
  private Mapping() {}

  /** Call before Camel reads its properties, which may configure these languages. */
  public static void install(CamelContext camel, Path routesDir) {
    // Camel's JSON converters use the registry's only mapper.
    camel.getRegistry().bind("exactJson", ObjectMapper.class, ExactJson.newMapper());
    // Not that one for marshal and unmarshal: Camel ignores a step's options on a shared mapper.
    DataFormatFactory json =
        () ->
            new JacksonDataFormat() {
              @Override
              protected ObjectMapper createNewObjectMapper() {
                return ExactJson.newMapper();
              }

              @Override
              public Object unmarshal(Exchange exchange, Object body) throws Exception {
                return super.unmarshal(exchange, DeclaredCharset.forJson(body, exchange));
              }
            };
    camel.getRegistry().bind("jackson", DataFormatFactory.class, json);
    Decimals.install(camel.getTypeConverterRegistry());
    DeclaredText.install(camel);
    ExactJsonPathLanguage.install(camel);
    camel.addComponent("jslt", new JsltComponent(routesDir));
  }
}
