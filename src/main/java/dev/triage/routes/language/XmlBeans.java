package dev.triage.routes.language;

import dev.triage.config.Place;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.ConsumerTemplate;
import org.apache.camel.Endpoint;
import org.apache.camel.FluentProducerTemplate;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.model.BeanFactoryDefinition;
import org.apache.camel.model.BeanModelHelper;
import org.apache.camel.spi.ExecutorServiceManager;
import org.apache.camel.spi.ThreadPoolProfile;
import org.apache.camel.support.PropertyBindingSupport;
import org.apache.camel.util.URISupport;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeansException;
import org.springframework.beans.PropertyValue;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanDefinitionHolder;
import org.springframework.beans.factory.config.BeanReference;
import org.springframework.beans.factory.config.ConstructorArgumentValues;
import org.springframework.beans.factory.config.TypedStringValue;
import org.springframework.beans.factory.support.BeanDefinitionReaderUtils;
import org.springframework.beans.factory.support.GenericBeanDefinition;
import org.springframework.beans.factory.xml.BeanDefinitionParserDelegate;
import org.springframework.beans.factory.xml.NamespaceHandler;
import org.springframework.beans.factory.xml.ParserContext;
import org.springframework.beans.factory.xml.SimpleConstructorNamespaceHandler;
import org.springframework.beans.factory.xml.SimplePropertyNamespaceHandler;
import org.springframework.beans.factory.xml.UtilNamespaceHandler;
import org.springframework.beans.factory.xml.XmlBeanDefinitionReader;
import org.springframework.beans.factory.xml.XmlReaderContext;
import org.springframework.core.io.DescriptiveResource;
import org.springframework.util.function.ThrowingSupplier;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** Declares the beans of XML files. Spring's parser reads those of Spring and of Blueprint. */
final class XmlBeans {
  private static final String SPRING = "http://www.springframework.org/schema/";

  private final Loading loading;
  private final BeanContainer container;
  private final XmlBeanDefinitionReader reader;

  XmlBeans(Loading loading) {
    this.loading = loading;
    this.container = loading.container();
    this.reader = new XmlBeanDefinitionReader(container.factory);
    reader.setNamespaceHandlerResolver(XmlBeans::handlerOf);
  }

  /** An element in any namespace but Camel's. */
  void readSpring(Element element) {
    Place place = XmlDocument.placeOf(element);
    BeanDefinitionParserDelegate parser =
        new Parser(reader.createReaderContext(new DescriptiveResource(place.toString())));
    parser.initDefaults((Element) element.getParentNode());
    asSpring(element);
    XmlDocument.descendantsOf(element, "*").forEach(XmlBeans::asSpring);
    try {
      if (element.getLocalName().equals("alias")) {
        container.factory.registerAlias(
            element.getAttribute("name"), element.getAttribute("alias"));
      } else if (element.getLocalName().equals("bean")) {
        BeanDefinitionHolder bean =
            parser.decorateBeanDefinitionIfRequired(
                element, Objects.requireNonNull(parser.parseBeanDefinitionElement(element)));
        BeanDefinitionReaderUtils.registerBeanDefinition(bean, container.factory);
        declare(bean.getBeanName(), bean.getBeanDefinition(), place);
      } else if (element.hasAttribute("id")) {
        BeanDefinition bean = Objects.requireNonNull(parser.parseCustomElement(element));
        container.factory.registerBeanDefinition(element.getAttribute("id"), bean);
        declare(element.getAttribute("id"), bean, place);
      }
    } catch (BeansException | IllegalStateException e) {
      throw place.error(String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
    }
  }

  private static void asSpring(Element element) {
    Map.of("component-id", "bean", "factory-ref", "factory-bean")
        .forEach(
            (blueprint, spring) -> {
              if (element.hasAttribute(blueprint)) {
                element.setAttribute(spring, element.getAttribute(blueprint));
              }
            });
    if (element.getLocalName().equals("prop") && element.hasAttribute("value")) {
      element.setTextContent(element.getAttribute("value"));
    }
  }

  private void declare(String name, BeanDefinition bean, Place place) {
    loading.beans.declare(declaration(name, bean, place));
  }

  private BeanDeclaration declaration(String name, BeanDefinition bean, Place place) {
    String type = Objects.requireNonNullElse(bean.getBeanClassName(), "");
    Map<String, Object> properties = new LinkedHashMap<>();
    String parent = bean.getParentName();
    if (parent != null
        && container.factory.containsBeanDefinition(parent)
        && !parent.equals(name)) {
      BeanDeclaration inherited = loading.beans.find(parent, place.file()).orElseThrow();
      properties.putAll(inherited.properties());
      type = type.isEmpty() ? inherited.type() : type;
    }
    for (PropertyValue property : bean.getPropertyValues()) {
      Object value = valueOf(property.getValue(), place);
      properties.put(property.getName(), value);
      if (value instanceof String text && !text.startsWith(BeanDeclaration.REFERENCE)) {
        loading.properties.learn(property.getName(), text);
      }
    }
    ConstructorArgumentValues arguments = bean.getConstructorArgumentValues();
    return new BeanDeclaration(
        name,
        type,
        Stream.concat(
                new TreeMap<>(arguments.getIndexedArgumentValues()).values().stream(),
                arguments.getGenericArgumentValues().stream())
            .map(argument -> valueOf(argument.getValue(), place))
            .toList(),
        properties,
        place);
  }

  private Object valueOf(@Nullable Object value, Place place) {
    if (value instanceof BeanReference reference) {
      return BeanDeclaration.REFERENCE + reference.getBeanName();
    } else if (value instanceof BeanDefinitionHolder inner) {
      return declaration("", inner.getBeanDefinition(), place);
    } else if (value instanceof Collection<?> items) {
      return items.stream().map(item -> valueOf(item, place)).toList();
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(it -> valueOf(Arrays.asList(it.getKey(), it.getValue()), place))
          .toList();
    }
    Object text = value instanceof TypedStringValue typed ? typed.getValue() : value;
    return loading.properties.fillIfSet(Objects.toString(text, "").strip());
  }

  /** A bean, an endpoint, an error handler or the like, in Camel's namespace. */
  void readCamel(Element element, RouteFile file) {
    String id = element.getAttribute("id");
    CamelContext camel = loading.camel;
    switch (element.getLocalName()) {
      case "bean" -> {
        if (element.hasAttribute("type")) {
          bean(XmlModel.parse(element, file).getBeans().get(0), XmlDocument.placeOf(element));
        } else {
          readSpring(element);
        }
      }
      case "endpoint" -> endpoint(element);
      case "errorHandler" -> {
        // Camel 4 has the kind as an inner tag, and earlier versions as an attribute.
        List<Element> inner = XmlDocument.childrenOf(element);
        boolean tag = !inner.isEmpty() && !inner.get(0).getLocalName().equals("redeliveryPolicy");
        String type = tag ? inner.get(0).getLocalName() : element.getAttribute("type");
        loading.beans.declare(
            asData(
                id, type.isEmpty() ? "DefaultErrorHandler" : type, tag ? inner.get(0) : element));
      }
      case "redeliveryPolicyProfile" ->
          loading.beans.declare(asData(id, "RedeliveryPolicy", element));
      case "threadPool", "threadPoolProfile" -> threadPool(asData(id, "", element));
      case "template" ->
          container.supply(id, ProducerTemplate.class, camel::createProducerTemplate);
      case "fluentTemplate" ->
          container.supply(id, FluentProducerTemplate.class, camel::createFluentProducerTemplate);
      default -> container.supply(id, ConsumerTemplate.class, camel::createConsumerTemplate);
    }
  }

  private void bean(BeanFactoryDefinition<?> bean, Place place) {
    if (bean.getName() == null) {
      throw place.error("a bean needs a `name`.");
    }
    String type = bean.getType().replaceFirst("^#class:", "");
    Map<String, Object> properties = new LinkedHashMap<>();
    Optional.ofNullable(bean.getProperties())
        .ifPresent(all -> all.forEach((name, value) -> properties.put(name, value.toString())));
    properties.forEach((name, value) -> loading.properties.learn(name, value.toString()));
    Map<Integer, Object> arguments = Objects.requireNonNullElse(bean.getConstructors(), Map.of());
    loading.beans.declare(
        new BeanDeclaration(
            bean.getName(),
            type,
            List.copyOf(new TreeMap<>(arguments).values()),
            properties,
            place));
    GenericBeanDefinition made = new GenericBeanDefinition();
    made.setBeanClassName(type);
    made.setInitMethodName(bean.getInitMethod());
    made.setDestroyMethodName(bean.getDestroyMethod());
    made.setInstanceSupplier(
        ThrowingSupplier.of(() -> BeanModelHelper.newInstance(bean, loading.camel)));
    container.factory.registerBeanDefinition(bean.getName(), made);
  }

  private void endpoint(Element element) {
    StringBuilder written = new StringBuilder(element.getAttribute("uri"));
    for (Element option : XmlDocument.childrenOf(element)) {
      written.append(written.indexOf("?") < 0 ? '?' : '&').append(option.getAttribute("key"));
      written.append('=').append(option.getAttribute("value"));
    }
    String id = element.getAttribute("id");
    String uri = URISupport.removeNoiseFromUri(written.toString());
    Place place = XmlDocument.placeOf(element);
    loading.beans.declare(
        new BeanDeclaration(
            id,
            Endpoint.class.getName(),
            List.of(loading.properties.fillIfSet(uri)),
            Map.of(),
            place));
    container.supply(
        id, Endpoint.class, () -> loading.camel.getEndpoint(loading.properties.fill(uri)));
  }

  /** Camel makes a pool from the profile of the name that a step gives. */
  private void threadPool(BeanDeclaration pool) {
    ThreadPoolProfile profile = new ThreadPoolProfile(pool.name());
    Map<String, Object> options = new HashMap<>(pool.properties());
    options.remove("threadName");
    try {
      PropertyBindingSupport.build().withMandatory(true).bind(loading.camel, profile, options);
    } catch (RuntimeException e) {
      throw pool.place().error(String.valueOf(e.getMessage()));
    }
    ExecutorServiceManager pools = loading.camel.getExecutorServiceManager();
    if (profile.isDefaultProfile()) {
      pools.setDefaultThreadPoolProfile(profile);
    } else {
      pools.registerThreadPoolProfile(profile);
    }
  }

  private BeanDeclaration asData(String name, String type, Element element) {
    Map<String, Object> properties = new LinkedHashMap<>();
    XmlDocument.attributesOf(element)
        .forEach((key, value) -> properties.put(key, loading.properties.fillIfSet(value)));
    properties.keySet().removeIf(key -> key.matches("id|type|camelContextId|xmlns|.*:.*"));
    for (Element inner : XmlDocument.childrenOf(element)) {
      properties.put(inner.getLocalName(), asData("", inner.getLocalName(), inner));
    }
    return new BeanDeclaration(name, type, List.of(), properties, XmlDocument.placeOf(element));
  }

  private static NamespaceHandler handlerOf(String namespace) {
    NamespaceHandler handler =
        switch (namespace) {
          case SPRING + "p" -> new SimplePropertyNamespaceHandler();
          case SPRING + "c" -> new SimpleConstructorNamespaceHandler();
          case SPRING + "util" -> new UtilNamespaceHandler();
          default -> new Foreign();
        };
    handler.init();
    return handler;
  }

  /** Blueprint's beans are Spring's under other names. */
  private static final class Parser extends BeanDefinitionParserDelegate {
    Parser(XmlReaderContext context) {
      super(context);
    }

    @Override
    public boolean isDefaultNamespace(@Nullable String namespace) {
      return super.isDefaultNamespace(namespace) || String.valueOf(namespace).contains("osgi.org/");
    }

    @Override
    public String getLocalName(Node node) {
      return "argument".equals(node.getLocalName()) ? "constructor-arg" : node.getLocalName();
    }
  }

  /** What only another container can make, such as an OSGi service or a JNDI lookup. */
  private static final class Foreign implements NamespaceHandler {
    @Override
    public void init() {}

    @Override
    public BeanDefinition parse(Element element, ParserContext context) {
      GenericBeanDefinition bean = new GenericBeanDefinition();
      String type = element.getAttribute("interface");
      bean.setBeanClassName(type.isEmpty() ? element.getTagName() : type);
      bean.setAutowireCandidate(false);
      bean.setAttribute(BeanContainer.FOREIGN, element.getTagName());
      XmlDocument.attributesOf(element).forEach(bean.getPropertyValues()::add);
      bean.getPropertyValues().removePropertyValue("id");
      return bean;
    }

    @Override
    public BeanDefinitionHolder decorate(
        Node source, BeanDefinitionHolder bean, ParserContext context) {
      return bean;
    }
  }
}
