package dev.triage.cli.support;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an option that is a TCP port. */
public final class Port implements ITypeConverter<Integer> {
  @Override
  public Integer convert(String text) {
    if (!text.matches("[0-9]{1,5}") || Integer.parseInt(text) > 65_535) {
      throw new TypeConversionException("a port is a number from 0 to 65535");
    }
    return Integer.valueOf(text);
  }
}
