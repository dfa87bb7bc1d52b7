package dev.triage.camel.mapping;

import java.nio.file.Path;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.support.DefaultComponent;
import org.apache.camel.support.ProcessorEndpoint;

/**
 * {@code jslt:FILE}, a JSON transform. Not camel-jslt, which computes in doubles and finds a broken
 * template only when a message reaches it.
 */
public final class JsltComponent extends DefaultComponent {
  private final Path routesDir;

  public JsltComponent(Path routesDir) {
    this.routesDir = routesDir;
  }

  @Override
  protected Endpoint createEndpoint(String uri, String file, Map<String, Object> options) {
    boolean keepEmpty = getAndRemoveParameter(options, "keepEmpty", Boolean.class, false);
    String name = file.replaceFirst("^(file|classpath):", "");
    return new ProcessorEndpoint(uri, this, new Template(routesDir, name, keepEmpty));
  }
}
