package dev.triage.camel.uri;

import java.util.HashMap;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.Expression;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.processor.DefaultProcessorFactory;
import org.apache.camel.reifier.ProcessorReifier;
import org.apache.camel.spi.ProcessorFactory;
import org.apache.camel.support.PluginHelper;
import org.jspecify.annotations.Nullable;

/** Is offered each step of a route before Camel builds it. */
public interface StepBuilder {
  /** Null leaves the step to the builder that was installed before, and in the end to Camel. */
  @Nullable Processor build(Route route, NamedNode step) throws Exception;

  static void install(CamelContext camel, StepBuilder builder) {
    ProcessorFactory next = PluginHelper.getProcessorFactory(camel);
    ProcessorFactory factory =
        new DefaultProcessorFactory() {

          @Override
          public @Nullable Processor createProcessor(Route route, NamedNode node) throws Exception {
            Processor built = builder.build(route, node);
            return built == null ? next.createProcessor(route, node) : built;
          }
        };
    camel.getCamelContextExtension().addContextPlugin(ProcessorFactory.class, factory);
  }

  /**
   * Has Camel build a step with other expressions. The model is left as it was written, since step
   * ids are derived from it.
   */
  static Processor withExpressions(
      Route route, ProcessorDefinition<?> step, Map<ExpressionNode, Expression> expressions)
      throws Exception {
    Map<ExpressionNode, ExpressionDefinition> written = new HashMap<>();
    try {
      expressions.forEach(
          (node, expression) -> {
            ExpressionDefinition other = new ExpressionDefinition(expression);
            other.setExpression(node.getExpression().getExpression());
            written.put(node, node.getExpression());
            node.setExpression(other);
          });
      return ProcessorReifier.reifier(route, step).createProcessor();
    } finally {
      written.forEach((node, definition) -> node.setExpression(definition));
    }
  }
}
