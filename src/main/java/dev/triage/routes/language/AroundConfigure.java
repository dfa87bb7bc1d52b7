package dev.triage.routes.language;

import dev.triage.camel.definition.Schemes;
import java.util.HashMap;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.Component;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.builder.RouteBuilderLifecycleStrategy;
import org.apache.camel.component.jms.JmsComponent;

/**
 * Lets a Java builder's configure method add or change the jms and activemq components, as it did
 * in its own application. It gets stand-ins, and Triage's are put back afterwards.
 */
final class AroundConfigure implements RouteBuilderLifecycleStrategy {
  private final String errorHandler;
  private final Map<String, Component> own = new HashMap<>();

  /** {@code errorHandler} is that of the XML context that names the builder, or empty. */
  AroundConfigure(String errorHandler) {
    this.errorHandler = errorHandler;
  }

  @Override
  public void beforeConfigure(RouteBuilder builder) {
    CamelContext camel = builder.getContext();
    if (!errorHandler.isEmpty()) {
      builder.errorHandler(errorHandler);
    }
    for (String scheme : Schemes.QUEUE_SCHEMES) {
      if (camel.hasComponent(scheme) instanceof JmsComponent jms) {
        own.put(scheme, camel.removeComponent(scheme));
        camel.getRegistry().bind(scheme, new JmsComponent(jms.getConfiguration().copy()));
      }
    }
  }

  @Override
  public void afterConfigure(RouteBuilder builder) {
    CamelContext camel = builder.getContext();
    own.forEach(
        (scheme, component) -> {
          camel.getRegistry().unbind(scheme);
          camel.removeComponent(scheme);
          camel.addComponent(scheme, component);
          try {
            camel.removeEndpoints(scheme + ":*");
          } catch (Exception e) {
            throw RuntimeCamelException.wrapRuntimeException(e);
          }
        });
  }
}
