package dev.triage.camel;

import static org.apache.commons.codec.digest.DigestUtils.sha256Hex;

import dev.triage.util.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Node;

/**
 * Tells split parts and recipients apart by what they are, where a path has only their place. The
 * marks end the fingerprints of the ledger's records, and so are a stored format.
 */
public final class PartMarks {
  private static final String MARK = "/";

  private PartMarks() {}

  /** Empty for a part that cannot be read twice. */
  public static String markOf(@Nullable Object part, Exchange exchange) {
    String hash;
    if (part instanceof byte[] bytes) {
      hash = sha256Hex(bytes);
    } else if (part instanceof StreamCache cache) {
      hash = sha256Hex(bytesOf(cache));
    } else if (part == null || part instanceof InputStream || part instanceof Reader) {
      return "";
    } else if (part instanceof Node) {
      String xml = exchange.getContext().getTypeConverter().convertTo(String.class, part);
      hash = sha256Hex(Objects.requireNonNull(xml));
    } else {
      hash = sha256Hex(textOf(part));
    }
    return MARK + hash.substring(0, 16);
  }

  private static byte[] bytesOf(StreamCache cache) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      cache.writeTo(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static String textOf(Object part) {
    try {
      return part instanceof CharSequence || part instanceof Number
          ? part.toString()
          : Json.write(part);
    } catch (UncheckedIOException e) {
      return part.toString(); // If that differs from run to run, a rerun errs towards doubt.
    }
  }
}
