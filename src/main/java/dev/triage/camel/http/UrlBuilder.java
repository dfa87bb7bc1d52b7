package dev.triage.camel.http;

import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A URL, or a part of one, that knows which of its characters came from untrusted data. */
public final class UrlBuilder {
  /** Its group is the host, without brackets or a last dot. */
  private static final Pattern HOST =
      Pattern.compile("[^/?#]*//(?:[^/?#]*@)?+\\[?((?<=\\[)[^/?#\\]]+|[^/?#:]*[^/?#:.]|)");

  final StringBuilder text = new StringBuilder();
  private final BitSet data = new BitSet();

  public void appendWritten(String written) {
    text.append(written);
  }

  public void append(Value value, String spelled) {
    data.set(text.length(), text.length() + spelled.length(), value.kind() != Kind.CODE);
    text.append(spelled);
  }

  /**
   * The host, if data chooses it: data gives both ends of the name, or adds a domain to what the
   * author began. Null for a host under the author's domain, and for one such as app-eu, where data
   * only completes a label.
   */
  public @Nullable String hostFromData() {
    if (data.isEmpty()) {
      return null;
    }
    Matcher url = HOST.matcher(text);
    if (!url.lookingAt() || url.group(1).isEmpty()) {
      return ""; // Java takes no name for the loopback address.
    }
    int last = url.end(1) - 1;
    boolean chosen =
        data.get(last)
            && (data.get(url.start(1))
                || text.substring(data.previousClearBit(last) + 1, last).contains("."));
    return chosen ? url.group(1) : null;
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
