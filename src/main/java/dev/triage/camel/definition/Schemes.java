package dev.triage.camel.definition;

import java.util.Set;
import org.apache.camel.util.StringHelper;

/** What the scheme of a URI says of its endpoint. */
public final class Schemes {
  public static final Set<String> QUEUE_SCHEMES = Set.of("jms", "activemq");

  public static final String HAND_OFF =
      " hands the message to memory, where a crash would lose it after it has left its queue. Send"
          + " it to a direct: route, or to another jms: queue with a feed of its own.";

  /** Endpoints that work within the process, and so are no partners. */
  private static final Set<String> LOCAL =
      Set.of(
          "bean",
          "browse",
          "class",
          "controlbus",
          "dataformat",
          "dataset",
          "direct",
          "jslt",
          "language",
          "log",
          "mock",
          "ref",
          "scheduler",
          "timer",
          "validator",
          "xslt");

  private static final Set<String> IN_MEMORY = Set.of("seda", "stub", "disruptor");

  private Schemes() {}

  public static String schemeOf(String uri) {
    return StringHelper.before(uri, ":", uri);
  }

  public static boolean isLocal(String uri) {
    return LOCAL.contains(schemeOf(uri));
  }

  public static boolean isInMemory(String uri) {
    return IN_MEMORY.contains(schemeOf(uri));
  }
}
