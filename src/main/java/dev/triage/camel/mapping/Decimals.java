package dev.triage.camel.mapping;

import dev.triage.camel.uri.KeyText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.camel.spi.TypeConverterRegistry;
import org.apache.camel.support.SimpleTypeConverter;

/**
 * Stops Camel from dropping digits or a fraction when it converts a number, and from writing one
 * with an exponent.
 *
 * <p>To compare two numbers of different types, Simple first tries both as whole numbers, so that
 * {@code 0.50 > 0} is false. When that conversion fails it goes on to compare them with their
 * fractions.
 */
public final class Decimals {
  private Decimals() {}

  public static void install(TypeConverterRegistry registry) {
    List<Class<?>> fractions = List.of(Decimal.class, BigDecimal.class, Double.class, Float.class);
    List<Class<?>> wholes = List.of(BigInteger.class, Long.class, Integer.class);
    for (Class<?> from : Stream.concat(fractions.stream(), wholes.stream()).toList()) {
      add(registry, from, BigDecimal.class, number -> number);
      add(registry, from, BigInteger.class, BigDecimal::toBigIntegerExact);
      add(registry, from, Long.class, BigDecimal::longValueExact);
      add(registry, from, Integer.class, BigDecimal::intValueExact);
      add(registry, from, Short.class, BigDecimal::shortValueExact);
      add(registry, from, Byte.class, BigDecimal::byteValueExact);
    }
    for (Class<?> from : fractions) {
      registry.removeTypeConverter(String.class, from);
      registry.addTypeConverter(
          String.class,
          from,
          new SimpleTypeConverter(false, (type, exchange, value) -> KeyText.of((Number) value)));
    }
    for (Class<?> from : List.of(String.class, Integer.class, Long.class, Double.class)) {
      add(registry, from, Decimal.class, Decimal::new);
    }
  }

  private static <T> void add(
      TypeConverterRegistry registry, Class<?> from, Class<T> to, Function<BigDecimal, T> convert) {
    registry.removeTypeConverter(to, from);
    registry.addTypeConverter(
        to,
        from,
        new SimpleTypeConverter(
            false, (type, exchange, value) -> convert.apply(new BigDecimal(value.toString()))));
  }
}
