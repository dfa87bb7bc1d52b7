package dev.triage.routes.language;

import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.config.Place;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.Endpoint;
import org.apache.camel.Expression;
import org.apache.camel.NamedNode;
import org.apache.camel.builder.ExpressionClause;
import org.apache.camel.builder.ValueBuilder;
import org.apache.camel.model.ChoiceDefinition;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.FromDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.SetVariablesDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.apache.camel.model.language.ConstantExpression;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.model.language.MethodCallExpression;
import org.apache.camel.model.language.SimpleExpression;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the routes that Camel has loaded into the form that a YAML route has, so that checks,
 * keys and the care for URLs see the same in each language. Endpoints become URIs, references
 * become what they name, and Java's expressions get a language and a text that stays the same.
 */
public final class PlainModel {
  /** What differs from one run or one edit to the next in the text of a Java object. */
  private static final Pattern UNSTABLE =
      Pattern.compile("[\\w.$]*\\$(\\$Lambda[\\w$/.]*|\\d+)|@\\p{XDigit}{1,8}\\b");

  private static final Pattern INEXACT = Pattern.compile("\\$\\{(sum|min|max|average)\\(");

  private final Loading loading;
  private final Function<NamedNode, Place> places;
  private final ErrorHandlers handlers;

  public PlainModel(Loading loading, Function<NamedNode, Place> places) {
    this.loading = loading;
    this.places = places;
    this.handlers = new ErrorHandlers(loading);
  }

  public void rewrite(RouteDefinition route) {
    Place place = places.apply(route);
    FromDefinition from = route.getInput();
    if (from == null || from.getEndpointUri() == null) {
      return; // It is refused later.
    }
    boolean java = Languages.of(place.file()) == Languages.JAVA;
    from.setUri(uri(from.getEndpointUri(), from.getEndpoint(), place));
    handlers.resolve(route, place);
    if (route.isErrorHandlerFactorySet()
        && route.getErrorHandlerFactory() instanceof DeadLetterChannelDefinition channel
        && channel.getDeadLetterUri() != null) {
      channel.setDeadLetterUri(uri(channel.getDeadLetterUri(), null, place));
    }
    if (java) {
      route.getOutputs().forEach(step -> locate(step, place));
    }
    Definitions.childrenOf(route).forEach(child -> rewrite(child, java));
  }

  /** Camel keeps no line for a clause that a Java builder has for all its routes. */
  private void locate(ProcessorDefinition<?> step, Place route) {
    for (RouteFile file : loading.files) {
      if (step.getLocation() == null && file.path().equals(route.file())) {
        int line = file.find(step.getShortName() + "(", 0).line();
        if (step instanceof OnExceptionDefinition clause && !clause.getExceptions().isEmpty()) {
          line = file.find(clause.getExceptions().get(0).replaceFirst(".*[.$]", ""), line).line();
        }
        step.setLocation(file.location());
        step.setLineNumber(line);
      }
    }
  }

  private void rewrite(NamedNode node, boolean java) {
    if (node instanceof SendDefinition<?> send && send.getEndpointUri() != null) {
      send.setUri(uri(send.getEndpointUri(), send.getEndpoint(), places.apply(node)));
    } else if (node instanceof ToDynamicDefinition send) {
      if (send.getEndpointProducerBuilder() != null) {
        send.setUri(send.getEndpointProducerBuilder().getRawUri());
        send.setEndpointProducerBuilder(null);
      } else if (send.getUri() != null) {
        send.setUri(uri(send.getUri(), null, places.apply(node)));
      }
    } else if (node instanceof OnExceptionDefinition clause) {
      handlers.resolve(clause, places.apply(node));
    } else if (java && node instanceof SetHeadersDefinition several) {
      several.getHeaders().forEach(it -> rewrite(it, true));
    } else if (java && node instanceof SetVariablesDefinition several) {
      several.getVariables().forEach(it -> rewrite(it, true));
    } else if (java && node instanceof ChoiceDefinition choice) {
      choice.preCreateProcessor(); // A `when` takes a new predicate only in this way.
    } else if (java && node instanceof ExpressionNode step && step.getExpression() != null) {
      step.setExpression(plain(step.getExpression()));
    }
    if (node.getShortName().matches("enrich|pollEnrich")
        && ((ExpressionNode) node).getExpression() instanceof ConstantExpression constant
        && constant.getExpression() != null) {
      constant.setExpression(uri(constant.getExpression(), null, places.apply(node)));
    }
    Definitions.childrenOf(node).forEach(child -> rewrite(child, java));
    // A class in a jar has no text to search, and a source may join an expression from parts.
    if (java) {
      refuseInexact(node.toString(), text -> places.apply(node));
    }
  }

  /** Throws at the place of the first of Simple's functions that lose decimals. */
  public static void refuseInexact(String text, Function<String, Place> placeOf) {
    Matcher used = INEXACT.matcher(text);
    if (used.find()) {
      throw placeOf
          .apply(used.group())
          .error(
              "Simple's "
                  + used.group(1)
                  + " gets decimals wrong without a word. Compute it in a jslt: step.");
    }
  }

  private String uri(String written, @Nullable Endpoint given, Place place) {
    if (given != null
        && !Schemes.QUEUE_SCHEMES.contains(Schemes.schemeOf(written))
        && loading.camel.hasEndpoint(written) == null) {
      try {
        loading.camel.addEndpoint(written, given); // Only what Camel has registered is guarded.
      } catch (Exception e) {
        throw place.error("this endpoint cannot be used: " + e.getMessage());
      }
    }
    String name = written.replaceFirst("^ref:(//)?", "");
    if (name.contains(":")) {
      return written;
    }
    return loading
        .beans
        .find(name, place.file())
        .filter(it -> it.type().equals(Endpoint.class.getName()) && it.arguments().size() == 1)
        .map(it -> loading.properties.fill(it.arguments().get(0).toString(), it.place()))
        .orElse(written);
  }

  private static ExpressionDefinition plain(ExpressionDefinition written) {
    if (written instanceof SimpleExpression simple) {
      // Java's simple() spells out the defaults.
      simple.setPretty("false".equals(simple.getPretty()) ? null : simple.getPretty());
      simple.setTrimResult("false".equals(simple.getTrimResult()) ? null : simple.getTrimResult());
      if (simple.getResultType() != null) {
        simple.setResultTypeName(simple.getResultType().getName());
      }
    } else if (written instanceof ConstantExpression && written.getExpressionType() != null) {
      written.setExpression(stable(written.getExpression()));
    } else if (written instanceof MethodCallExpression call && call.getInstance() != null) {
      return new Computed(call, true);
    }
    if (written.getClass() != ExpressionDefinition.class) {
      return written;
    }
    Object value = written.getExpressionValue();
    value = value == null ? written.getPredicate() : value;
    if (value instanceof ExpressionClause<?> clause) {
      value =
          clause.getExpressionType() != null
              ? clause.getExpressionType()
              : clause.getExpressionValue();
    }
    if (value instanceof ValueBuilder builder
        && builder.getExpression() instanceof ExpressionDefinition inner) {
      value = inner;
    }
    if (value instanceof ExpressionDefinition inner) {
      return plain(inner);
    } else if (value instanceof Expression expression && written.getPredicate() == null) {
      return new Computed(new ExpressionDefinition(expression), isCode(expression));
    }
    return written;
  }

  private static String stable(@Nullable Object value) {
    return UNSTABLE.matcher(String.valueOf(value)).replaceAll("");
  }

  /** A lambda or a class of the author's, and not one of Camel's ways to pick from a message. */
  private static boolean isCode(Expression expression) {
    String type = expression.getClass().getName();
    return !type.startsWith("org.apache.camel.")
        || type.startsWith(ExpressionClause.class.getName() + "$")
        || type.startsWith(ProcessorDefinition.class.getName() + "$");
  }

  /**
   * An expression that is a Java object. The language `java` has its result treated as a bean's.
   */
  private static final class Computed extends ExpressionDefinition {
    private final boolean code;

    Computed(ExpressionDefinition written, boolean code) {
      this.code = code;
      setExpressionType(written);
      setExpression(stable(written));
    }

    @Override
    public String getLanguage() {
      return code ? "java" : "";
    }

    @Override
    public String toString() {
      return "java{" + getExpression() + "}";
    }
  }
}
