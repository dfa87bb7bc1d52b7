package dev.triage.feed;

import dev.triage.partner.HttpTarget;
import dev.triage.policy.Reason;
import jakarta.jms.ConnectionFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.component.jms.JmsEndpoint;
import org.apache.camel.component.jms.JmsEndpointUriFactory;
import org.apache.camel.component.jms.PassThroughJmsKeyFormatStrategy;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.apache.camel.reifier.ProcessorReifier;
import org.apache.camel.reifier.ToDynamicReifier;
import org.apache.camel.spi.SimpleFunction;
import org.apache.camel.support.EndpointHelper;
import org.apache.camel.util.StringHelper;
import org.jspecify.annotations.Nullable;

/** Fits a Camel context for feeds, before any route is loaded into it. */
public final class FeedSupport {
  public static final Set<String> QUEUE_SCHEMES = Set.of("jms", "activemq");

  public static final String HAND_OFF =
      " hands the message to memory, where a crash would lose it after it has left its queue. Send"
          + " it to a direct: route, or to another jms: queue with a feed of its own.";

  /** Endpoints that work within the process, and so are no partners. */
  private static final Set<String> LOCAL =
      Set.of(
          "bean",
          "browse",
          "class",
          "controlbus",
          "dataformat",
          "dataset",
          "direct",
          "jslt",
          "language",
          "log",
          "mock",
          "ref",
          "scheduler",
          "timer",
          "validator",
          "xslt");

  private static final Set<String> IN_MEMORY = Set.of("seda", "stub", "disruptor");

  static {
    ProcessorReifier.registerReifier(ToDynamicDefinition.class, EncodingToD::new);
  }

  private final Map<NamedNode, Step> steps = new HashMap<>();

  public FeedSupport(CamelContext context, ConnectionFactory broker) {
    context.addComponent("http", new FeedHttpComponent());
    context.addComponent("https", new FeedHttpComponent());
    for (String scheme : QUEUE_SCHEMES) {
      context.addComponent(scheme, JmsComponent.jmsComponent(broker));
    }
    // Without this, `uri: activemq` with a destinationName among its parameters names no queue.
    context.getRegistry().bind("queueUris", new QueueUris());
    context.getCamelContextExtension().registerEndpointCallback(FeedSupport::guard);
    context
        .getCamelContextExtension()
        .addInterceptStrategy((camel, node, target, next) -> mark(camel, node, target));
    context.getRegistry().bind("urlEncode", new TextFunction("urlEncode", HttpTarget::encode));
    context.getRegistry().bind("urlRaw", new TextFunction("urlRaw", text -> text));
  }

  /** Gives a route on a feed's path Triage's error handler. */
  public static void watch(RouteDefinition route) {
    route.setErrorHandlerFactory(TriageErrorHandler.factory());
  }

  /** The steps that a feed can reach by ledger id, once the context has started. */
  public synchronized Map<String, Step> steps(RouteDefinition feed) {
    Map<String, Step> byId = new HashMap<>();
    steps.forEach(
        (node, step) -> {
          if (isShared(node) || feed.equals(ProcessorDefinitionHelper.getRoute(node))) {
            byId.put(step.ledgerId(), step);
          }
        });
    return byId;
  }

  /** Whether it is in a direct: route, or in an onException or another part that routes share. */
  private static boolean isShared(@Nullable NamedNode node) {
    if (node instanceof RouteDefinition route) {
      return route.getInput().getEndpointUri().startsWith("direct:");
    }
    return node == null
        || (node instanceof ProcessorDefinition<?> step && step.isAbstract())
        || isShared(node.getParent());
  }

  public static String schemeOf(String uri) {
    return StringHelper.before(uri, ":", uri);
  }

  public static boolean isLocal(String uri) {
    return LOCAL.contains(schemeOf(uri));
  }

  public static boolean isInMemory(String uri) {
    return IN_MEMORY.contains(schemeOf(uri));
  }

  /** An HTTP endpoint's URL and options, with its expressions left as they are. */
  public static HttpTarget httpTarget(String uri) {
    var sources = new ArrayList<String>();
    HttpTarget target = HttpTarget.parse(UrlTemplate.numbered(uri, sources));
    String url = target.url();
    for (int i = 0; i < sources.size(); i++) {
      url = url.replace("${" + i + "}", sources.get(i));
    }
    return new HttpTarget(url, target.options());
  }

  private static Endpoint guard(String uri, Endpoint endpoint) {
    if (endpoint instanceof FeedEndpoint || isLocal(uri)) {
      return endpoint;
    }
    // Camel would rewrite dots and hyphens in property names. The component's own setting is lost.
    if (endpoint instanceof JmsEndpoint jms && !uri.contains("jmsKeyFormatStrategy")) {
      jms.setJmsKeyFormatStrategy(new PassThroughJmsKeyFormatStrategy());
    }
    String scheme = schemeOf(uri);
    EndpointLeg.Headers headers =
        switch (scheme) {
          case "sql", "sql-stored", "jdbc", "file", "seda" -> EndpointLeg.Headers.READ;
          case "jms", "activemq" -> EndpointLeg.Headers.PASSED_ON;
          default -> EndpointLeg.Headers.SENT;
        };
    return new FeedEndpoint(
        endpoint,
        producer -> {
          Effect effect = Effect.of(endpoint);
          return (exchange, trail) -> {
            if (isInMemory(uri) && trail.journey.run() != null) {
              throw new Unfit(Reason.REJECTED, scheme + ":" + HAND_OFF);
            }
            return new EndpointLeg(exchange, trail, producer, headers, effect);
          };
        });
  }

  private synchronized Processor mark(CamelContext camel, NamedNode node, Processor target) {
    if (!(node instanceof ProcessorDefinition<?> definition)) {
      return target;
    }
    Step step = Step.of(definition);
    steps.put(node, step);
    Processor marked =
        new StepMarker(step, new StepTracker(camel, definition, step.label(), target));
    return step.unwatched() ? new Retrying(marked, step.tried()) : marked;
  }

  private static final class QueueUris extends JmsEndpointUriFactory {
    @Override
    public boolean isEnabled(String scheme) {
      return QUEUE_SCHEMES.contains(scheme);
    }
  }

  private static final class EncodingToD extends ToDynamicReifier<ToDynamicDefinition> {
    EncodingToD(Route route, ProcessorDefinition<?> definition) {
      super(route, definition);
    }

    @Override
    protected Expression createExpression(String uri) {
      Expression plain = super.createExpression(uri);
      String resolved = EndpointHelper.resolveEndpointUriPropertyPlaceholders(camelContext, uri);
      if (definition instanceof WireTapDefinition || !HttpTarget.isHttp(resolved)) {
        return plain;
      }
      definition.setAllowOptimisedComponents("false");
      return new UrlTemplate(camelContext, resolved, plain);
    }
  }

  private record TextFunction(String name, UnaryOperator<String> change) implements SimpleFunction {
    @Override
    public String getName() {
      return name;
    }

    @Override
    public Object apply(Exchange exchange, @Nullable Object input) {
      return change.apply(
          exchange.getContext().getTypeConverter().convertTo(String.class, exchange, input));
    }
  }
}
