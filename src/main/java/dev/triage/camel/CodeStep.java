package dev.triage.camel;

import dev.triage.camel.definition.Definitions;
import dev.triage.model.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.apache.camel.util.CaseInsensitiveMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands around a step whose model does not say which headers it sets, such as a bean, and notes
 * what it sets as the route's own.
 */
final class CodeStep extends DelegateAsyncProcessor {
  /** Sees a header that is set to the very value that it had, which no comparison would. */
  private static final class WatchedHeaders extends CaseInsensitiveMap {
    private static final long serialVersionUID = 1L;

    private final transient Set<String> set = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    @Override
    public @Nullable Object put(String name, @Nullable Object value) {
      set.add(name);
      return super.put(name, value);
    }

    /** Code that copies all headers has not chosen to send the sender's. */
    @Override
    public void putAll(Map<? extends String, ?> headers) {
      headers.forEach(super::put);
    }
  }

  private final Step step;
  private final boolean mayWriteUris;

  private CodeStep(Step step, Processor target, boolean mayWriteUris) {
    super(target);
    this.step = step;
    this.mayWriteUris = mayWriteUris;
  }

  /** Returns the target itself for any other step. */
  static Processor around(ProcessorDefinition<?> node, Step step, Processor target) {
    if (Set.of("bean", "process", "script").contains(node.getShortName())
        || String.valueOf(Definitions.uriOf(node)).matches("(?s)(bean|class):.*")) {
      return new CodeStep(step, target, true);
    }
    boolean computedName = step.headersSet().stream().anyMatch(name -> name.contains("{"));
    return computedName ? new CodeStep(step, target, false) : target;
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    StepPath path = StepPath.of(exchange);
    if (path == null) {
      return processor.process(exchange, callback);
    }
    CodeSends.begin(exchange, path, step);
    MessageContext context = path.message();
    Map<String, Object> before = exchange.getMessage().getHeaders();
    WatchedHeaders watched = new WatchedHeaders();
    watched.putAll(before);
    exchange.getMessage().setHeaders(watched);
    Set<Object> old = Collections.newSetFromMap(new IdentityHashMap<>());
    old.addAll(valuesOf(exchange));
    return processor.process(
        exchange,
        doneSync -> {
          for (var header : exchange.getMessage().getHeaders().entrySet()) {
            String name = header.getKey();
            if (header.getValue() != before.get(name) || watched.set.contains(name)) {
              context.headers.setByRoute(name, header.getValue());
            }
          }
          if (mayWriteUris) {
            valuesOf(exchange).stream()
                .filter(value -> !old.contains(value))
                .forEach(value -> context.uris.addFromCode(value, exchange));
          }
          callback.done(doneSync);
        });
  }

  private static List<Object> valuesOf(Exchange exchange) {
    Message message = exchange.getMessage();
    List<Object> values = new ArrayList<>(message.getHeaders().values());
    values.addAll(exchange.getProperties().values());
    values.addAll(exchange.getVariables().values());
    values.add(message.getBody());
    return values;
  }
}
