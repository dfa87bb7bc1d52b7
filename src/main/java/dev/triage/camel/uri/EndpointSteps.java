package dev.triage.camel.uri;

import dev.triage.camel.StepPath;
import dev.triage.camel.http.HttpTarget;
import dev.triage.camel.http.HttpUri;
import dev.triage.camel.uri.DynamicEndpoint.Options;
import dev.triage.camel.uri.DynamicEndpoint.Use;
import dev.triage.model.UnprocessableMessageException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.model.DynamicRouterDefinition;
import org.apache.camel.model.EnrichDefinition;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.PollDefinition;
import org.apache.camel.model.PollEnrichDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.RoutingSlipDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.SetVariablesDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.WireTapDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.model.language.SimpleExpression;
import org.apache.camel.model.language.SimpleNoFileExpression;
import org.apache.camel.reifier.PollReifier;
import org.apache.camel.reifier.SendReifier;
import org.apache.camel.reifier.ToDynamicReifier;
import org.apache.camel.reifier.WireTapReifier;
import org.apache.camel.reifier.language.ExpressionReifier;
import org.apache.camel.spi.SimpleFunction;
import org.apache.camel.support.CamelContextHelper;
import org.apache.camel.support.EndpointHelper;
import org.apache.camel.support.ExpressionAdapter;
import org.apache.camel.support.LanguageSupport;
import org.apache.camel.support.builder.ExpressionBuilder;
import org.apache.camel.util.URISupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds the steps that name an endpoint or store its URI, so that a URI is used as written. */
public final class EndpointSteps implements StepBuilder {
  private static final Logger LOG = LoggerFactory.getLogger(EndpointSteps.class);
  private static final Set<String> ASSIGNING =
      Set.of("setHeader", "setProperty", "setVariable", "setBody", "transform", "split");

  private final CamelContext camel;
  private final UnaryOperator<String> exactUri;

  /** Without such a step, a split would keep a note of each part's text for nothing. */
  private volatile boolean anyStepReadsStoredUri;

  private EndpointSteps(CamelContext camel, UnaryOperator<String> exactUri) {
    this.camel = camel;
    this.exactUri = exactUri;
  }

  /**
   * Call before the routes are loaded.
   *
   * @param exactUri gives what the author meant by an HTTP URI that Camel has joined from a step's
   *     {@code parameters}, and any other URI as it is
   */
  public static void install(CamelContext camel, UnaryOperator<String> exactUri) {
    camel.getRegistry().bind("urlEncode", new UrlFunction("urlEncode", true));
    camel.getRegistry().bind("urlRaw", new UrlFunction("urlRaw", false));
    StepBuilder.install(camel, new EndpointSteps(camel, exactUri));
  }

  /** The text with all but its Simple expressions encoded as one value of a query. */
  public static String encodeAroundExpressions(String text) {
    List<String> sources = new ArrayList<>();
    return UriTemplate.withSources(
        HttpTarget.encode(UriTemplate.withSlots(text, sources)), sources);
  }

  @Override
  public @Nullable Processor build(Route route, NamedNode step) throws Exception {
    if (step instanceof ToDefinition to) {
      return isHttp(to.getUri()) ? to(route, to) : null;
    } else if (step instanceof WireTapDefinition<?> tap) {
      return wireTap(route, tap);
    } else if (step instanceof ToDynamicDefinition toD) {
      return new ToDynamicReifier<ToDynamicDefinition>(route, toD) {
        @Override
        protected Expression createExpression(String uri) {
          return dynamic(toD, super.createExpression(uri));
        }
      }.createProcessor();
    } else if (step instanceof PollDefinition poll) {
      return new PollReifier(route, poll) {
        @Override
        protected Expression createExpression(String uri) {
          Expression plain = super.createExpression(uri);
          return picked(
              UriTemplate.ofUri(camel, "simple-no-file", resolved(uri), plain),
              plain,
              options(Use.POLL, null, null, null));
        }
      }.createProcessor();
    } else if (step instanceof SetHeadersDefinition several) {
      return assigning(route, several, several.getHeaders());
    } else if (step instanceof SetVariablesDefinition several) {
      return assigning(route, several, several.getVariables());
    } else if (step instanceof ExpressionNode node && node.getExpression() != null) {
      return ASSIGNING.contains(node.getShortName())
          ? assigning(route, node, List.of(node))
          : picking(route, node);
    }
    return null;
  }

  private Processor to(Route route, ToDefinition to) throws Exception {
    return new SendReifier(route, to) {
      @Override
      public Endpoint resolveEndpoint() {
        return fixed(to.getUri());
      }
    }.createProcessor();
  }

  private @Nullable Processor wireTap(Route route, WireTapDefinition<?> tap) throws Exception {
    boolean fixed =
        Boolean.FALSE.equals(CamelContextHelper.parseBoolean(camel, tap.getDynamicUri()))
            || !LanguageSupport.hasSimpleFunction(tap.getUri());
    if (fixed && !isHttp(tap.getUri())) {
      return null;
    }
    String ignoreInvalid = tap.getIgnoreInvalidEndpoint();
    if (fixed) {
      // Only then does Camel ask createExpression for the endpoint.
      tap.setIgnoreInvalidEndpoint("true");
      tap.setAllowOptimisedComponents("false");
    }
    try {
      return new WireTapReifier(route, tap) {
        @Override
        protected Expression createExpression(String uri) {
          return fixed
              ? ExpressionBuilder.constantExpression(fixed(uri))
              : warningIfRefused(route, dynamic(tap, super.createExpression(uri)));
        }
      }.createProcessor();
    } finally {
      tap.setIgnoreInvalidEndpoint(ignoreInvalid);
    }
  }

  /** A tap never fails its message, so only the log can tell that it had no endpoint to call. */
  private static Expression warningIfRefused(Route route, Expression endpoint) {
    return new ExpressionAdapter() {
      @Override
      public void init(CamelContext context) {
        super.init(context);
        endpoint.init(context);
      }

      @Override
      public @Nullable Object evaluate(Exchange exchange) {
        try {
          return endpoint.evaluate(exchange, Object.class);
        } catch (UnprocessableMessageException e) {
          LOG.warn("A wireTap of route {} makes no call: {}", route.getRouteId(), e.why());
          throw e;
        }
      }
    };
  }

  private Endpoint fixed(String uri) {
    return new HttpUri(camel, resolved(exactUri.apply(uri))).fixed(resolved(uri));
  }

  private Expression dynamic(ToDynamicDefinition step, Expression plain) {
    boolean http = isHttp(step.getUri());
    if (http) {
      step.setAllowOptimisedComponents("false");
    }
    String uri = resolved(http ? exactUri.apply(step.getUri()) : step.getUri());
    return picked(
        UriTemplate.ofUri(camel, "simple", uri, plain),
        plain,
        options(Use.SEND, null, step.getAllowedSchemes(), step.getIgnoreInvalidEndpoint()));
  }

  private @Nullable Processor picking(Route route, ExpressionNode step) throws Exception {
    Options options = optionsOf(step);
    if (options == null) {
      return null;
    }
    ExpressionDefinition written =
        options.use() == Use.POLL && step.getExpression() instanceof SimpleExpression simple
            ? new SimpleNoFileExpression(simple)
            : step.getExpression();
    UriTemplate template = UriTemplate.of(camel, written);
    Expression expression;
    boolean http = HttpTarget.isHttp(template.text());
    if (step instanceof EnrichDefinition enrich && http) {
      enrich.setAllowOptimisedComponents("false");
    }
    if (options.use() == Use.LIST || !template.slots().isEmpty()) {
      Expression plain = ExpressionReifier.reifier(camel, written).createExpression();
      expression = picked(template, plain, options);
    } else if (options.use() == Use.SEND && http) {
      expression = ExpressionBuilder.constantExpression(fixed(template.text()));
    } else {
      return null;
    }
    return StepBuilder.withExpressions(route, step, Map.of(step, expression));
  }

  private Expression picked(UriTemplate template, Expression plain, Options options) {
    if (options.use() == Use.LIST
        ? !template.slots().isEmpty()
        : UriText.SLOT.matcher(template.text()).lookingAt()) {
      anyStepReadsStoredUri = true;
    }
    return new DynamicEndpoint(camel, template, plain, options);
  }

  private @Nullable Options optionsOf(ExpressionNode step) {
    if (step instanceof EnrichDefinition it) {
      return options(Use.SEND, null, it.getAllowedSchemes(), it.getIgnoreInvalidEndpoint());
    } else if (step instanceof PollEnrichDefinition it) {
      return options(Use.POLL, null, it.getAllowedSchemes(), it.getIgnoreInvalidEndpoint());
    } else if (step instanceof RecipientListDefinition<?> it) {
      return options(
          Use.LIST, it.getDelimiter(), it.getAllowedSchemes(), it.getIgnoreInvalidEndpoints());
    } else if (step instanceof RoutingSlipDefinition<?> it) {
      return options(
          Use.LIST, it.getUriDelimiter(), it.getAllowedSchemes(), it.getIgnoreInvalidEndpoints());
    } else if (step instanceof DynamicRouterDefinition<?> it) {
      return options(
          Use.LIST, it.getUriDelimiter(), it.getAllowedSchemes(), it.getIgnoreInvalidEndpoints());
    }
    return null;
  }

  private Options options(
      Use use, @Nullable String delimiter, @Nullable String schemes, @Nullable String ignore) {
    String parting =
        Objects.requireNonNullElse(CamelContextHelper.parseText(camel, delimiter), ",");
    String allowed = Objects.requireNonNullElse(CamelContextHelper.parseText(camel, schemes), "");
    return new Options(
        use,
        parting.equalsIgnoreCase("false") ? null : parting,
        Set.copyOf(List.of(allowed.strip().split("\\s*,\\s*", -1))),
        Boolean.TRUE.equals(CamelContextHelper.parseBoolean(camel, ignore)));
  }

  private @Nullable Processor assigning(
      Route route, ProcessorDefinition<?> step, List<? extends ExpressionNode> assignments)
      throws Exception {
    Map<ExpressionNode, Expression> expressions = new HashMap<>();
    for (ExpressionNode assignment : assignments) {
      if (UriAssignment.isPartOfUrl(assignment)) {
        anyStepReadsStoredUri = true;
      }
      Expression expression =
          assignment instanceof SetHeaderDefinition header
                  && "Idempotency-Key".equalsIgnoreCase(header.getName())
              ? new KeyText(
                  ExpressionReifier.reifier(camel, header.getExpression()).createExpression())
              : UriAssignment.of(camel, assignment, () -> anyStepReadsStoredUri);
      if (expression != null) {
        expressions.put(assignment, expression);
      }
    }
    return expressions.isEmpty() ? null : StepBuilder.withExpressions(route, step, expressions);
  }

  private boolean isHttp(@Nullable String uri) {
    return uri != null && HttpTarget.isHttp(resolved(uri));
  }

  private String resolved(String uri) {
    return Objects.requireNonNullElse(
        EndpointHelper.resolveEndpointUriPropertyPlaceholders(
            camel, URISupport.textBlockToSingleLine(uri)),
        "");
  }

  private record UrlFunction(String getName, boolean encodes) implements SimpleFunction {

    @Override
    public Object apply(Exchange exchange, @Nullable Object input) {
      String text = input == null ? "" : ValueText.of(input, ",", exchange);
      if (!encodes) {
        return text;
      }
      String encoded = HttpTarget.encode(text);
      WrittenUris written = StepPath.urisOf(exchange);
      if (written != null) {
        written.addEncoded(encoded);
      }
      return encoded;
    }
  }
}
