package dev.triage.routes.language;

import dev.triage.camel.definition.BrokerUrls;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.Place;
import java.beans.PropertyDescriptor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.camel.CamelContext;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.builder.RouteBuilderLifecycleStrategy;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.component.jms.JmsConfiguration;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;

/**
 * Lets a Java builder's configure method add or change the jms and activemq components, as it did
 * in its own application. It gets stand-ins, and Triage's are put back afterwards. What it set is
 * noted as a bean would have declared it.
 */
final class AroundConfigure implements RouteBuilderLifecycleStrategy {
  private final String errorHandler;
  private final Beans beans;
  private final Place place;
  private final Map<String, JmsComponent> own = new HashMap<>();

  /** {@code errorHandler} is that of the XML context that names the builder, or empty. */
  AroundConfigure(String errorHandler, Beans beans, Place place) {
    this.beans = beans;
    this.place = place;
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
        own.put(scheme, jms);
        camel.removeComponent(scheme);
        camel.getRegistry().bind(scheme, new JmsComponent(jms.getConfiguration().copy()));
      }
    }
  }

  @Override
  public void afterConfigure(RouteBuilder builder) {
    CamelContext camel = builder.getContext();
    own.forEach(
        (scheme, component) -> {
          Object added = camel.hasComponent(scheme);
          if ((added == null ? camel.getRegistry().lookupByName(scheme) : added)
              instanceof JmsComponent left) {
            note(scheme, left.getConfiguration(), component.getConfiguration());
          }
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

  private void note(String scheme, JmsConfiguration left, JmsConfiguration ours) {
    BeanWrapper theirs = new BeanWrapperImpl(left);
    BeanWrapper usual = new BeanWrapperImpl(ours);
    Map<String, Object> changed = new TreeMap<>();
    for (PropertyDescriptor property : usual.getPropertyDescriptors()) {
      String name = property.getName();
      if (usual.isReadableProperty(name)
          && usual.isWritableProperty(name)
          && BeanUtils.isSimpleValueType(property.getPropertyType())) {
        Object value = theirs.getPropertyValue(name);
        if (value != null && !value.equals(usual.getPropertyValue(name))) {
          changed.put(name, value.toString());
        }
      }
    }
    if (!Objects.equals(left.getConnectionFactory(), ours.getConnectionFactory())) {
      changed.put("brokerURL", BrokerUrls.of(left.getConnectionFactory()));
    }
    if (!changed.isEmpty()) {
      beans.addedByBuilders.add(
          new BeanDeclaration(scheme, "JmsComponent", List.of(), changed, place));
    }
  }
}
