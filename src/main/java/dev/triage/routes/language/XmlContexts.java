package dev.triage.routes.language;

import dev.triage.config.Place;
import dev.triage.routes.language.Loading.NamedBuilders;
import dev.triage.routes.language.Loading.NamedBuilders.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.RouteConfigurationBuilder;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.RouteConfigurationDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.RoutesDefinition;
import org.apache.camel.model.app.BeansDefinition;
import org.apache.camel.model.app.SSLContextParametersDefinition;
import org.apache.camel.model.rest.RestConfigurationDefinition;
import org.apache.camel.model.rest.RestDefinition;
import org.apache.camel.util.AntPathMatcher;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;
import org.springframework.util.xml.DomUtils;
import org.w3c.dom.Element;

/** Finds the routes in XML files, each with the context that it stands in. */
final class XmlContexts {
  /** A camelContext, a routeContext or the top of a file. */
  private static final class Context {
    final Element element;
    final List<BeansDefinition> parts = new ArrayList<>();
    final List<RouteConfigurationDefinition> clauses = new ArrayList<>();
    final List<Element> references = new ArrayList<>();
    String errorHandler;

    Context(Element element) {
      this.element = element;
      this.errorHandler = element.getAttribute("errorHandlerRef");
    }
  }

  private final Loading loading;
  private final List<Context> contexts = new ArrayList<>();
  private @Nullable XmlBeans beans;

  XmlContexts(Loading loading) {
    this.loading = loading;
  }

  void read(Element root, RouteFile file) {
    Context top = new Context(root);
    if (root.getLocalName().matches("blueprint|camel")) {
      readAll(root, top, file);
    } else if (XmlDocument.isCamel(root) || root.getLocalName().equals("beans")) {
      read(root, top, file);
    } else {
      throw XmlDocument.placeOf(root)
          .error(
              "a route file cannot begin with <"
                  + root.getTagName()
                  + ">. Begin with <routes>, <beans> or <blueprint>.");
    }
    contexts.add(top);
  }

  private void readAll(Element parent, Context context, RouteFile file) {
    XmlDocument.childrenOf(parent).forEach(child -> read(child, context, file));
  }

  private void read(Element element, Context context, RouteFile file) {
    String name = element.getLocalName();
    if (name.equals("import")) {
      noteIfMissing(element);
      return;
    } else if (name.equals("listener-container")) {
      loading.notes.add(
          XmlDocument.placeOf(element)
              + ": Spring's listeners are not started. Write a route for each.");
      return;
    } else if (!XmlDocument.isCamel(element) && !name.matches("beans|camelContext|description")) {
      beans().readSpring(element);
      return;
    }
    switch (name) {
      case "camelContext",
          "routeContext",
          "routeTemplateContext",
          "routeConfigurationContext",
          "restContext" -> {
        Context inner = new Context(element);
        readAll(element, inner, file);
        contexts.add(inner);
      }
      case "beans", "routes", "routeTemplates", "templatedRoutes", "routeConfigurations", "rests" ->
          readAll(element, context, file);
      case "route",
          "routeTemplate",
          "templatedRoute",
          "routeConfiguration",
          "rest",
          "restConfiguration",
          "sslContextParameters" ->
          context.parts.add(XmlModel.parse(element, file));
      case "dataFormats" ->
          XmlModel.parseDataFormats(element, file)
              .forEach(
                  format ->
                      ((ModelCamelContext) loading.camel)
                          .getDataFormats()
                          .put(format.getId(), format));
      case "onException", "onCompletion", "intercept", "interceptFrom", "interceptSendToEndpoint" ->
          context.clauses.add(XmlModel.parseClause(element, file));
      case "routeContextRef",
          "routeTemplateContextRef",
          "routeConfigurationContextRef",
          "restContextRef" ->
          context.references.add(element);
      case "errorHandler" -> {
        if (!element.hasAttribute("id")) {
          context.errorHandler = "errorHandler at " + XmlDocument.placeOf(element);
          element.setAttribute("id", context.errorHandler);
        }
        beans().readCamel(element, file);
      }
      case "bean",
          "endpoint",
          "redeliveryPolicyProfile",
          "threadPool",
          "threadPoolProfile",
          "template",
          "fluentTemplate",
          "consumerTemplate" ->
          beans().readCamel(element, file);
      case "routeBuilder" -> name(Kind.BEAN, element.getAttribute("ref"), element, context);
      case "package" -> name(Kind.PACKAGE, element.getTextContent(), element, context);
      case "packageScan" ->
          XmlDocument.descendantsOf(element, "package").forEach(it -> read(it, context, file));
      case "globalOptions", "properties" ->
          XmlDocument.childrenOf(element)
              .forEach(
                  it ->
                      loading
                          .camel
                          .getGlobalOptions()
                          .put(it.getAttribute("key"), it.getAttribute("value")));
      // The folder's own classes are found without a scan, and the rest is Triage's to set.
      case "contextScan", "component-scan", "description", "jmxAgent", "streamCaching" -> {}
      default ->
          throw XmlDocument.placeOf(element)
              .error(
                  "<"
                      + name
                      + "> is not read here. Check its spelling and its place, or remove it.");
    }
  }

  /** Every file of the folder is loaded, imported or not. */
  private void noteIfMissing(Element element) {
    String name = element.getAttribute("resource").replaceFirst(".*[/:]", "");
    if (loading.files.stream()
        .noneMatch(it -> PatternMatchUtils.simpleMatch(name, it.path().toFile().getName()))) {
      loading.notes.add(
          "%s: %s is not in the routes folder. Copy it there if it has routes, or beans that they need."
              .formatted(XmlDocument.placeOf(element), name));
    }
  }

  private XmlBeans beans() {
    if (beans == null) {
      beans = new XmlBeans(loading);
    }
    return beans;
  }

  private void name(Kind kind, String names, Element element, Context context) {
    Element around = (Element) element.getParentNode();
    Predicate<Class<?>> chosen =
        type ->
            !matches(around, "excludes", type).orElse(false)
                && matches(around, "includes", type).orElse(true);
    for (String name : names.strip().split("\\s*,\\s*", -1)) {
      loading.named.add(
          new NamedBuilders(
              kind, name, chosen, context.errorHandler, XmlDocument.placeOf(element)));
    }
  }

  /** Empty if there is no such pattern. */
  private static Optional<Boolean> matches(Element scan, String patterns, Class<?> type) {
    AntPathMatcher matcher = new AntPathMatcher();
    return DomUtils.getChildElementsByTagName(scan, patterns).stream()
        .map(it -> matcher.match(it.getTextContent().strip(), type.getName()))
        .reduce(Boolean::logicalOr);
  }

  /** A routeContext joins the context that refers to it, and runs by itself if none does. */
  Map<RoutesBuilder, Place> builders() {
    for (Context context : contexts) {
      context.references.forEach(reference -> loading.attempt(() -> join(reference, context)));
    }
    Map<RoutesBuilder, Place> builders = new LinkedHashMap<>();
    contexts.forEach(it -> builders.put(new Builder(it), XmlDocument.placeOf(it.element)));
    return builders;
  }

  private void join(Element reference, Context context) {
    String id = reference.getAttribute("ref");
    String kind = reference.getLocalName().replaceFirst("Ref$", "");
    Context named =
        contexts.stream()
            .filter(it -> it.element.getLocalName().equals(kind))
            .filter(it -> it.element.getAttribute("id").equals(id))
            .findFirst()
            .orElseThrow(
                () ->
                    XmlDocument.placeOf(reference)
                        .error(
                            "no %s has the id %s. Copy its file into the routes folder."
                                .formatted(kind, id)));
    List<BeansDefinition> parts = List.copyOf(named.parts);
    named.parts.clear();
    context.parts.addAll(parts);
  }

  private static final class Builder extends RouteConfigurationBuilder {
    private final Context context;

    Builder(Context context) {
      this.context = context;
    }

    @Override
    public void configuration() throws Exception {
      for (BeansDefinition part : context.parts) {
        part.getRouteConfigurations()
            .forEach(getRouteConfigurationCollection()::routeConfiguration);
        for (SSLContextParametersDefinition tls : listOf(part.getSslContextParameters())) {
          bindToRegistry(tls.getId(), tls.createSSLContextParameters(getContext()));
        }
        for (RestConfigurationDefinition rest : part.getRestConfigurations()) {
          rest.asRestConfiguration(getContext(), getContext().getRestConfiguration());
        }
      }
    }

    @Override
    public void configure() {
      if (!context.errorHandler.isEmpty()) {
        errorHandler(context.errorHandler);
      }
      RoutesDefinition routes = getRouteCollection();
      for (RouteConfigurationDefinition clause : context.clauses) {
        clause.getOnExceptions().forEach(it -> it.setRouteScoped(false));
        clause.getOnCompletions().forEach(it -> it.setRouteScoped(false));
        routes.getOnExceptions().addAll(clause.getOnExceptions());
        routes.getOnCompletions().addAll(clause.getOnCompletions());
        routes.getIntercepts().addAll(clause.getIntercepts());
        routes.getInterceptFroms().addAll(clause.getInterceptFroms());
        routes.getInterceptSendTos().addAll(clause.getInterceptSendTos());
      }
      for (BeansDefinition part : context.parts) {
        part.getRoutes().forEach(this::add);
        part.getRouteTemplates().forEach(getRouteTemplateCollection()::routeTemplate);
        part.getTemplatedRoutes().forEach(getTemplatedRouteCollection()::templatedRoute);
        for (RestDefinition rest : part.getRests()) {
          rest.getVerbs().forEach(verb -> verb.setRest(rest));
          getRestCollection().rest(rest);
        }
      }
    }

    private void add(RouteDefinition route) {
      if (route.getAutoStartup() == null && context.element.hasAttribute("autoStartup")) {
        route.setAutoStartup(context.element.getAttribute("autoStartup"));
      }
      getRouteCollection().route(route);
    }

    private static <T> List<T> listOf(@Nullable List<T> list) {
      return list == null ? List.of() : list;
    }
  }
}
