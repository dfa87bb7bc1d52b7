package dev.triage.camel;

import dev.triage.call.Effect;
import dev.triage.camel.EndpointTransport.Headers;
import dev.triage.camel.TriageErrorHandler.Clauses;
import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.camel.definition.StepReader;
import dev.triage.camel.http.FeedHttpComponent;
import dev.triage.camel.http.HttpTarget;
import dev.triage.camel.uri.UriTemplate;
import dev.triage.model.Step;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.policy.Reason;
import jakarta.jms.ConnectionFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.component.file.remote.RemoteFileEndpoint;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.component.jms.JmsEndpoint;
import org.apache.camel.component.jms.JmsEndpointUriFactory;
import org.apache.camel.component.jms.PassThroughJmsKeyFormatStrategy;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.ProcessorDefinitionHelper;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.errorhandler.DefaultErrorHandlerDefinition;
import org.apache.camel.model.errorhandler.NoErrorHandlerDefinition;
import org.apache.camel.model.errorhandler.TransactionErrorHandlerDefinition;
import org.apache.camel.spi.AsyncProcessorAwaitManager;
import org.apache.camel.spi.InterceptSendToEndpoint;
import org.apache.camel.support.PluginHelper;
import org.jspecify.annotations.Nullable;

/** Fits a Camel context for feeds, before any route is loaded into it. */
public final class FeedSupport {
  private final Map<NamedNode, Step> steps = new HashMap<>();

  public FeedSupport(CamelContext context, ConnectionFactory broker) {
    context.addComponent("http", new FeedHttpComponent());
    context.addComponent("https", new FeedHttpComponent());
    for (String scheme : Schemes.QUEUE_SCHEMES) {
      context.addComponent(scheme, JmsComponent.jmsComponent(broker));
    }
    // Without this, `uri: activemq` with a destinationName among its parameters names no queue.
    context.getRegistry().bind("queueUris", new QueueUris());
    var extension = context.getCamelContextExtension();
    extension.addContextPlugin(AsyncProcessorAwaitManager.class, new FeedAwaitManager());
    extension.registerEndpointCallback(FeedSupport::guard);
    extension.addInterceptStrategy((camel, node, target, next) -> mark(camel, node, target));
  }

  /**
   * Gives a route on a feed's path Triage's error handler, in place of its own.
   *
   * @param anyPlain whether there are plain routes, for whose messages a sub-route keeps its own
   */
  public static void watch(RouteDefinition route, CamelContext camel, boolean anyPlain) {
    ErrorHandlerFactory own = Definitions.errorHandlerOf(route, camel);
    Clauses clauses = Clauses.OWN;
    if (own instanceof NoErrorHandlerDefinition) {
      // Only a handler of the route's own notices a failure that an aggregation hides.
      boolean aggregates =
          Definitions.descendantsOf(route)
              .anyMatch(it -> it.getShortName().matches("split|multicast|recipientList|enrich"));
      clauses = isShared(route) && !aggregates ? Clauses.OF_CALLER : Clauses.NONE;
    }
    if (own == null
        && route.getOutputs().stream()
            .anyMatch(
                it ->
                    it instanceof OnExceptionDefinition clause
                        && clause.getRedeliveryPolicyType() != null)) {
      own = new DefaultErrorHandlerDefinition();
    }
    boolean kept =
        anyPlain
            && isShared(route)
            && own instanceof DefaultErrorHandlerDefinition
            && !(own instanceof TransactionErrorHandlerDefinition);
    route.setErrorHandlerFactory(new TriageErrorHandler.Factory(clauses, kept ? own : null));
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

  /** An HTTP endpoint's URL and options, with its expressions left as they are. */
  public static HttpTarget httpTarget(String uri) {
    var sources = new ArrayList<String>();
    HttpTarget target = HttpTarget.parse(UriTemplate.withSlots(uri, sources));
    Map<String, String> options = new LinkedHashMap<>(target.options());
    options.replaceAll((name, value) -> UriTemplate.withSources(value, sources));
    return new HttpTarget(UriTemplate.withSources(target.url(), sources), options);
  }

  private static Endpoint guard(String uri, Endpoint endpoint) {
    // An HTTP endpoint has its guard from the start, also when an interceptor stands before it.
    if (endpoint instanceof FeedEndpoint || Schemes.isLocal(uri) || HttpTarget.isHttp(uri)) {
      return endpoint;
    }
    // Camel runs endpoint callbacks in no fixed order. Behind an interceptor, the guard could not
    // tell what the endpoint does, and would take the interceptor's steps for part of the call.
    if (endpoint instanceof InterceptSendToEndpoint it) {
      CamelContext camel = it.getCamelContext();
      Endpoint guarded = guard(uri, it.getOriginalEndpoint());
      return PluginHelper.getInterceptEndpointFactory(camel)
          .createInterceptSendToEndpoint(
              camel, guarded, it.isSkip(), it.getOnWhen(), it.getBefore(), it.getAfter());
    }
    // Camel would rewrite dots and hyphens in property names. The component's own setting is lost.
    if (endpoint instanceof JmsEndpoint jms && !uri.contains("jmsKeyFormatStrategy")) {
      jms.setJmsKeyFormatStrategy(new PassThroughJmsKeyFormatStrategy());
    }
    // Camel's own attempts would hold a thread, and repeat a refused login.
    if (endpoint instanceof RemoteFileEndpoint<?> ftp
        && !uri.contains("maximumReconnectAttempts")) {
      ftp.setMaximumReconnectAttempts(0);
    }
    String scheme = Schemes.schemeOf(uri);
    Headers headers =
        switch (scheme) {
          case "sql", "sql-stored", "jdbc", "file", "ftp", "ftps", "sftp", "seda" -> Headers.READ;
          case "jms", "activemq" -> Headers.PASSED_ON;
          default -> Headers.SENT;
        };
    Effect effect = Effects.of(endpoint);
    return new FeedEndpoint(
        endpoint,
        (exchange, path, producer) -> {
          if (Schemes.isInMemory(uri) && path.scope.run() != null) {
            throw new UnprocessableMessageException(
                Reason.REJECTED, scheme + ":" + Schemes.HAND_OFF);
          }
          return new EndpointTransport(exchange, path, producer, headers, effect);
        });
  }

  private synchronized Processor mark(CamelContext camel, NamedNode node, Processor target) {
    if (!(node instanceof ProcessorDefinition<?> definition)) {
      return target;
    }
    Step step = StepReader.of(definition);
    steps.put(node, step);
    Processor watched = CodeStep.around(definition, step, target);
    Processor marked = new StepMarker(step, StepTasks.of(camel, definition, step.label()), watched);
    return step.unwatched() ? new RetryProcessor(marked, step.tried()) : marked;
  }

  private static final class QueueUris extends JmsEndpointUriFactory {
    @Override
    public boolean isEnabled(String scheme) {
      return Schemes.QUEUE_SCHEMES.contains(scheme);
    }
  }
}
