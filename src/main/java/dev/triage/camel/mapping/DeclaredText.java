package dev.triage.camel.mapping;

import dev.triage.camel.uri.DeclaredCharset;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.Predicate;
import org.apache.camel.language.tokenizer.TokenizeLanguage;
import org.apache.camel.language.xpath.XPathLanguage;
import org.apache.camel.spi.Language;
import org.apache.camel.spi.TypeConverterRegistry;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.ExpressionAdapter;
import org.apache.camel.support.SimpleTypeConverter;
import org.jspecify.annotations.Nullable;

/** Makes the steps that read a bytes message as text use the charset that it declares. */
public final class DeclaredText extends ExpressionAdapter {
  private final Expression source;

  private DeclaredText(Expression source) {
    this.source = source;
  }

  public static void install(CamelContext camel) {
    TypeConverterRegistry converters = camel.getTypeConverterRegistry();
    converters.removeTypeConverter(String.class, byte[].class);
    converters.addTypeConverter(
        String.class,
        byte[].class,
        new SimpleTypeConverter(false, (type, exchange, value) -> text((byte[]) value, exchange)));
    Language tokenize =
        new TokenizeLanguage() {
          @Override
          public Expression createExpression(Expression source, String text, Object[] options) {
            return super.createExpression(new DeclaredText(source), text, options);
          }
        };
    Language xpath =
        new XPathLanguage() {
          @Override
          public Expression createExpression(Expression source, String text, Object[] options) {
            return super.createExpression(new DeclaredText(source), text, options);
          }

          @Override
          public Predicate createPredicate(Expression source, String text, Object[] options) {
            return super.createPredicate(new DeclaredText(source), text, options);
          }
        };
    camel.getRegistry().bind("tokenize-language", tokenize);
    camel.getRegistry().bind("xpath-language", xpath);
  }

  private static String text(byte[] bytes, @Nullable Exchange exchange) {
    String declared = DeclaredCharset.textOf(bytes, exchange);
    return declared == null ? new String(bytes, ExchangeHelper.getCharset(exchange)) : declared;
  }

  @Override
  public void init(CamelContext context) {
    super.init(context);
    source.init(context);
  }

  @Override
  public @Nullable Object evaluate(Exchange exchange) {
    return DeclaredCharset.decodedIfDeclared(source.evaluate(exchange, Object.class), exchange);
  }
}
