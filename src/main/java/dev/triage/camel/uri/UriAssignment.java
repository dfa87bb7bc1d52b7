package dev.triage.camel.uri;

import dev.triage.camel.StepPath;
import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.model.language.SimpleExpression;
import org.apache.camel.model.language.TypedExpressionDefinition;
import org.apache.camel.reifier.language.ExpressionReifier;
import org.apache.camel.support.ExpressionAdapter;
import org.jspecify.annotations.Nullable;

/**
 * The expression of a step that may store a URI for a later one, such as a setHeader. It gives what
 * Camel's own would, and adds that to the message's {@link WrittenUris}.
 */
final class UriAssignment extends ExpressionAdapter {
  private static final Pattern LIKE_A_URI =
      Pattern.compile(
          "(%1$s)?%2$s|%1$s\\s*[/?&,;|]"
              .formatted(UriText.SLOT.pattern(), UriText.SCHEME.pattern()));

  private final Expression plainCamel;
  private final UriTemplate template;
  private final BooleanSupplier needed;

  private UriAssignment(Expression plainCamel, UriTemplate template, BooleanSupplier needed) {
    this.needed = needed;
    this.plainCamel = plainCamel;
    this.template = template;
  }

  /**
   * Null if the step's expression cannot be writing a URI.
   *
   * @param needed whether any step reads a stored URI, which is known once all have been built
   */
  static @Nullable UriAssignment of(
      CamelContext camel, ExpressionNode step, BooleanSupplier needed) {
    ExpressionDefinition written = step.getExpression();
    if (written == null || !givesPlainText(written)) {
      return null;
    }
    Expression plainCamel = ExpressionReifier.reifier(camel, written).createExpression();
    UriTemplate template;
    try {
      template = UriTemplate.of(camel, written);
    } catch (IllegalArgumentException e) {
      return null; // Simple has accepted braces that do not pair up, as no URI has them.
    }
    boolean mayBeUri =
        template.isWhole()
            ? template.slots().get(0).kind() == Kind.CODE
                || UriText.SCHEME.matcher(template.slots().get(0).source()).find()
            : isPartOfUrl(step) || LIKE_A_URI.matcher(template.text()).lookingAt();
    return mayBeUri ? new UriAssignment(plainCamel, template, needed) : null;
  }

  static boolean isPartOfUrl(ExpressionNode step) {
    return step instanceof SetHeaderDefinition header
        && String.valueOf(header.getName()).matches("(?i)CamelHttp(Uri|Path|Query|RawQuery)");
  }

  private static boolean givesPlainText(ExpressionDefinition written) {
    if (written instanceof SimpleExpression simple
        && (String.valueOf(simple.getExpression()).contains("\\")
            || simple.getPretty() != null
            || simple.getNested() != null
            || simple.getTrimResult() != null)) {
      return false;
    }
    return written.getTrim() == null
        && (!(written instanceof TypedExpressionDefinition typed)
            || typed.getResultTypeName() == null
            || typed.getResultTypeName().matches("(java\\.lang\\.)?String"));
  }

  @Override
  public @Nullable Object evaluate(Exchange exchange) {
    WrittenUris written = needed.getAsBoolean() ? StepPath.urisOf(exchange) : null;
    if (written != null && !template.isWhole()) {
      return written.add(template.evaluate(exchange, written), exchange);
    }
    Object result = plainCamel.evaluate(exchange, Object.class);
    if (written != null) {
      UriTemplate.Slot slot = template.slots().get(0);
      if (slot.kind() == Kind.CODE
          || (result instanceof String text
              && written.authorsText(new Value(slot.source(), text, Kind.DATA), text) != null)) {
        written.addFromCode(result, exchange);
      }
    }
    return result;
  }
}
