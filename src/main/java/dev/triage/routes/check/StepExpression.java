package dev.triage.routes.check;

import dev.triage.camel.definition.Schemes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.NamedNode;
import org.apache.camel.model.BeanDefinition;
import org.apache.camel.model.CatchDefinition;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.HasExpressionType;
import org.apache.camel.model.InterceptDefinition;
import org.apache.camel.model.InterceptSendToEndpointDefinition;
import org.apache.camel.model.LogDefinition;
import org.apache.camel.model.OnCompletionDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.PollDefinition;
import org.apache.camel.model.SendDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.SetHeadersDefinition;
import org.apache.camel.model.SetVariablesDefinition;
import org.apache.camel.model.ThrowExceptionDefinition;
import org.apache.camel.model.ToDynamicDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.model.language.JsonPathExpression;
import org.apache.camel.model.language.MethodCallExpression;
import org.jspecify.annotations.Nullable;

/**
 * An expression that a step evaluates, wherever in the step it is written.
 *
 * @param language empty for a Java object, whose text is how it describes itself
 */
record StepExpression(String language, String text) {
  private static final Pattern FILE_OPTION =
      Pattern.compile("[?&](?:fileName|tempFileName|doneFileName|moveExisting)=([^&]*)");
  private static final Pattern SQL_PARAMETER =
      Pattern.compile(":#(?:in:)?(\\$(?:simple)?\\{(?:[^{}]|\\{[^{}]*})*+})");

  /** Those of the node itself, without those of the steps inside it. */
  static List<StepExpression> of(NamedNode node, UnaryOperator<String> placeholders) {
    List<StepExpression> all = new ArrayList<>();
    for (HasExpressionType holder : holdersIn(node).filter(Objects::nonNull).toList()) {
      ExpressionDefinition written = holder.getExpressionType();
      if (holder instanceof ExpressionNode step) {
        written = step.getExpression();
      }
      if (written instanceof JsonPathExpression path && !"false".equals(path.getAllowSimple())) {
        all.add(new StepExpression("simple", Objects.requireNonNullElse(path.getExpression(), "")));
      } else if (written instanceof MethodCallExpression call) {
        all.add(new StepExpression("simple", Objects.requireNonNullElse(call.getMethod(), "")));
      } else if (written != null && written.getExpression() == null) {
        all.add(new StepExpression("", written.toString()));
      } else if (written != null) {
        all.add(
            new StepExpression(
                Objects.requireNonNullElse(written.getLanguage(), ""), written.getExpression()));
      }
    }
    simpleIn(node, placeholders)
        .filter(Objects::nonNull)
        .forEach(text -> all.add(new StepExpression("simple", text)));
    all.replaceAll(it -> new StepExpression(it.language, placeholders.apply(it.text)));
    return all;
  }

  private static Stream<? extends @Nullable HasExpressionType> holdersIn(NamedNode node) {
    if (node instanceof SetHeadersDefinition several) {
      return several.getHeaders().stream();
    } else if (node instanceof SetVariablesDefinition several) {
      return several.getVariables().stream();
    } else if (node instanceof OnExceptionDefinition clause) {
      return Stream.of(clause.getOnWhen(), clause.getHandled(), clause.getContinued());
    } else if (node instanceof CatchDefinition clause) {
      return Stream.of(clause.getOnWhen());
    } else if (node instanceof OnCompletionDefinition clause) {
      return Stream.of(clause.getOnWhen());
    } else if (node instanceof InterceptDefinition clause) {
      return Stream.of(clause.getOnWhen());
    } else if (node instanceof InterceptSendToEndpointDefinition clause) {
      return Stream.of(clause.getOnWhen());
    }
    return node instanceof HasExpressionType holder ? Stream.of(holder) : Stream.empty();
  }

  /** The attributes and the parts of a URI that Camel reads as Simple. */
  private static Stream<@Nullable String> simpleIn(
      NamedNode node, UnaryOperator<String> placeholders) {
    if (node instanceof LogDefinition log) {
      return log.getLogLanguage() == null ? Stream.of(log.getMessage()) : Stream.empty();
    } else if (node instanceof ThrowExceptionDefinition thrower) {
      return Stream.of(thrower.getMessage());
    } else if (node instanceof BeanDefinition bean) {
      return Stream.of(bean.getMethod());
    } else if (node instanceof SetHeaderDefinition header) {
      return Stream.of(header.getName());
    } else if (node instanceof PollDefinition poll) {
      return Stream.of(poll.getUri());
    } else if (node instanceof ToDynamicDefinition send) {
      return Stream.of(send.getUri()).filter(uri -> uri != null && !uri.startsWith("language:"));
    } else if (node instanceof SendDefinition<?> send && send.getEndpointUri() != null) {
      String uri = placeholders.apply(send.getEndpointUri());
      return switch (Schemes.schemeOf(uri)) {
        case "file", "ftp", "ftps", "sftp" ->
            FILE_OPTION.matcher(uri).results().map(it -> it.group(1));
        case "sql" -> SQL_PARAMETER.matcher(uri).results().map(it -> it.group(1));
        case "bean", "class" -> Stream.of(uri);
        default -> Stream.empty();
      };
    }
    return Stream.empty();
  }
}
