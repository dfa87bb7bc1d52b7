package dev.triage.camel.mapping;

import static dev.triage.camel.mapping.ExactJson.JSON;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.schibsted.spt.data.jslt.Function;
import com.schibsted.spt.data.jslt.JsltException;
import com.schibsted.spt.data.jslt.impl.NodeUtils;
import com.schibsted.spt.data.jslt.impl.PlusOperator;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.BinaryOperator;

/** JSLT's arithmetic in decimals. As in JSLT, null in gives null out. */
final class ExactFunctions {
  private static final int MOST_PLACES = 100;

  static final List<Function> ALL =
      List.of(
          new Named("exact-plus", 2, 2, ExactFunctions::plus),
          new Named("exact-minus", 2, 2, args -> compute(args, BigDecimal::subtract)),
          new Named("exact-times", 2, 2, args -> compute(args, BigDecimal::multiply)),
          new Named("exact-divide", 2, 2, args -> compute(args, ExactFunctions::divide)),
          new Named("number", 1, 2, ExactFunctions::number),
          new Named("sum", 1, 1, args -> sum(args[0])),
          new Named("round", 1, 2, args -> round(args, RoundingMode.HALF_UP)),
          new Named("floor", 1, 2, args -> round(args, RoundingMode.FLOOR)),
          new Named("ceiling", 1, 2, args -> round(args, RoundingMode.CEILING)),
          new Named("from-json", 1, 2, ExactFunctions::fromJson));

  private ExactFunctions() {}

  private interface Body {
    JsonNode apply(JsonNode[] args);
  }

  private record Named(String getName, int getMinArguments, int getMaxArguments, Body body)
      implements Function {
    @Override
    public JsonNode call(JsonNode input, JsonNode[] args) {
      return body.apply(args);
    }
  }

  private static JsonNode plus(JsonNode[] args) {
    return args[0].isNumber() && args[1].isNumber()
        ? compute(args, BigDecimal::add)
        : new PlusOperator(null, null, null).perform(args[0], args[1]);
  }

  /** JSLT reads "19.99" * 3 as the text three times over. Here it is 59.97. */
  private static JsonNode compute(JsonNode[] args, BinaryOperator<BigDecimal> operation) {
    return args[0].isNull() || args[1].isNull()
        ? NullNode.instance
        : node(operation.apply(decimal(args[0]), decimal(args[1])));
  }

  private static BigDecimal divide(BigDecimal dividend, BigDecimal divisor) {
    if (divisor.signum() == 0) {
      throw new JsltException("Cannot divide " + dividend + " by zero");
    }
    return dividend.divide(divisor, MathContext.DECIMAL128);
  }

  private static JsonNode number(JsonNode[] args) {
    if (args[0].isTextual() ? isNumeric(args[0].asText()) : args[0].isNumber()) {
      return node(decimal(args[0]));
    }
    if (args.length == 2) {
      return args[1];
    }
    return args[0].isTextual() ? node(decimal(args[0])) : NullNode.instance;
  }

  private static JsonNode sum(JsonNode values) {
    if (values.isNull()) {
      return values;
    }
    BigDecimal sum = BigDecimal.ZERO;
    for (JsonNode value : NodeUtils.toArray(values, false)) {
      sum = sum.add(decimal(value));
    }
    return node(sum);
  }

  private static JsonNode round(JsonNode[] args, RoundingMode mode) {
    int places = args.length == 2 ? args[1].asInt(-1) : 0;
    if (places < 0 || places > MOST_PLACES) {
      throw new JsltException("Cannot round to " + args[1] + " places");
    }
    return args[0].isNull() ? args[0] : node(decimal(args[0]).setScale(places, mode));
  }

  private static JsonNode fromJson(JsonNode[] args) {
    try {
      return args[0].isNull() ? args[0] : JSON.readValue(args[0].asText(), JsonNode.class);
    } catch (JsonProcessingException e) {
      if (args.length == 2) {
        return args[1];
      }
      throw new JsltException("from-json: " + e.getOriginalMessage(), e);
    }
  }

  private static boolean isNumeric(String text) {
    return text.matches("[-+]?(\\d{1,100}(\\.\\d{1,100})?|\\.\\d{1,100})([eE][-+]?\\d{1,2})?");
  }

  private static BigDecimal decimal(JsonNode value) {
    if (value.isNumber()) {
      return value.decimalValue();
    }
    if (value.isTextual() && isNumeric(value.asText())) {
      return new BigDecimal(value.asText());
    }
    throw new JsltException(value + " is not a number");
  }

  /** The same node that the parser gives for these digits, since JSLT finds nodes by equality. */
  private static JsonNode node(BigDecimal value) {
    Decimal checked = new Decimal(value);
    if (checked.scale() > 0) {
      return new DecimalNode(checked);
    }
    BigInteger whole = checked.toBigInteger();
    if (whole.bitLength() < Integer.SIZE) {
      return new IntNode(whole.intValue());
    }
    return whole.bitLength() < Long.SIZE
        ? new LongNode(whole.longValue())
        : new BigIntegerNode(whole);
  }
}
