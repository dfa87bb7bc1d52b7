package dev.triage.routes;

import dev.triage.camel.definition.Definitions;
import dev.triage.config.ConfigException;
import dev.triage.config.ConfigException.Mistake;
import dev.triage.config.Place;
import dev.triage.routes.check.StepChecks;
import java.util.List;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.NoSuchBeanException;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.model.ChoiceDefinition;
import org.apache.camel.model.FromDefinition;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.WhenDefinition;
import org.apache.camel.processor.DefaultProcessorFactory;
import org.apache.camel.reifier.ProcessorReifier;
import org.apache.camel.reifier.language.ExpressionReifier;
import org.apache.camel.spi.ProcessorFactory;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;

/**
 * Has Camel build every route and step, though some have mistakes. Such a step is reported, and an
 * idle one takes its place. Routes that were built so are only for finding more mistakes.
 */
final class RouteBuild extends DefaultProcessorFactory {
  private final RouteSources sources;
  private final CamelContext camel;
  private final ProcessorFactory next;

  /** What is refused already would as a rule fail to build too. */
  private final Set<Place> refused;

  /** Call once the routes are in their final form, and before Camel starts. */
  static void prepare(RouteSources sources) {
    RouteBuild build = new RouteBuild(sources);
    List<RouteDefinition> routes = ((ModelCamelContext) sources.camel()).getRouteDefinitions();
    routes.forEach(build::checkAroundSteps);
    if (!sources.mistakes().isEmpty()) {
      for (int i = 0; i < routes.size(); i++) {
        RouteDefinition route = routes.get(i);
        if (route.getInput() == null) {
          route.setInput(new FromDefinition());
        }
        route.getInput().setUri("direct:unused" + i); // So that nothing consumes.
      }
    }
    sources.camel().getCamelContextExtension().addContextPlugin(ProcessorFactory.class, build);
  }

  private RouteBuild(RouteSources sources) {
    this.sources = sources;
    this.camel = sources.camel();
    this.next = PluginHelper.getProcessorFactory(camel);
    this.refused = Set.copyOf(sources.mistakes().places());
  }

  /** Camel builds a route's `from` and its handlers without asking a factory. */
  private void checkAroundSteps(RouteDefinition route) {
    if (refused.contains(sources.placeOf(route))) {
      route.setPrecondition(null);
    } else if (route.getPrecondition() != null || route.getTemplateParameters() != null) {
      return; // Camel may skip it, or needs the template's values.
    } else {
      passes(route, () -> camel.getEndpoint(route.getInput().getEndpointUri()));
    }
    if (route.getOutputs().stream().allMatch(RouteBuild::isHandler)) {
      report(
          route,
          sources.placeOf(route).error("this route has no steps. Add one, or remove the route."));
      route.stop();
    }
    route.getOutputs().removeIf(step -> isHandler(step) && !passes(step, () -> checkHandler(step)));
  }

  private static boolean isHandler(ProcessorDefinition<?> step) {
    return step.getShortName().matches("on(Exception|Completion)|intercept.*");
  }

  private void checkHandler(ProcessorDefinition<?> handler) throws Exception {
    StepChecks.check(camel, handler, sources.folder(), sources.placeOf(handler));
    if (handler instanceof OnExceptionDefinition clause) {
      for (String name : clause.getExceptions()) {
        camel.getClassResolver().resolveMandatoryClass(sources.resolve(name, handler).strip());
      }
    }
  }

  @Override
  public @Nullable Processor createProcessor(Route route, NamedNode node) {
    ProcessorDefinition<?> step = (ProcessorDefinition<?>) node;
    try {
      if (!ProcessorReifier.isDisabled(camel, step)) {
        StepChecks.check(camel, step, sources.folder(), sources.placeOf(step));
      }
      if (conditionsPass(step)) {
        Processor built = next.createProcessor(route, step);
        return built != null ? built : ProcessorReifier.reifier(route, step).createProcessor();
      }
    } catch (Exception | LinkageError e) {
      report(step, e);
    }
    buildInside(route, step);
    return exchange -> {};
  }

  /** Each `when` of a choice is reported at its own line. */
  private boolean conditionsPass(ProcessorDefinition<?> step) {
    boolean all = true;
    if (step instanceof ChoiceDefinition choice && !ProcessorReifier.isDisabled(camel, step)) {

      for (WhenDefinition when : choice.getWhenClauses()) {
        all &= ProcessorReifier.isDisabled(camel, when) || passes(when, () -> checkCondition(when));
      }
    }
    return all;
  }

  private void checkCondition(WhenDefinition when) throws Exception {
    StepChecks.check(camel, when, sources.folder(), sources.placeOf(when));
    when.preCreateProcessor();
    ExpressionReifier.reifier(camel, when.getExpression()).createPredicate();
  }

  private void buildInside(Route route, NamedNode parent) {
    for (NamedNode child : Definitions.childrenOf(parent)) {
      if (child instanceof ProcessorDefinition<?> step) {
        step.preCreateProcessor();
        createProcessor(route, step);
      } else {
        buildInside(route, child);
      }
    }
  }

  private interface Check {
    void run() throws Exception;
  }

  private boolean passes(NamedNode node, Check check) {
    try {
      check.run();
      return true;
    } catch (Exception | LinkageError e) {
      report(node, e);
      return false;
    }
  }

  private void report(NamedNode node, Throwable thrown) {
    Place place = sources.placeOf(node);
    if (!refused.contains(place) && !wantsUnreadBean(thrown)) {
      ConfigException found = sources.explain(thrown, place);
      Mistake first = found.mistakes().get(0);
      // What a step makes, such as a template, may know no better place than the folder.
      sources
          .mistakes()
          .add(
              first.place().file().equals(sources.folder())
                  ? place.error(first.problemAndFix())
                  : found);
    }
  }

  private boolean wantsUnreadBean(Throwable thrown) {
    var missing = ObjectHelper.getException(NoSuchBeanException.class, thrown);
    return missing != null
        ? sources.unread().mayHave(String.valueOf(missing.getName()).replace("#", ""))
        : String.valueOf(thrown.getMessage()).matches("(?is).*datasource.*")
            && sources.unread().mayHaveDataSource();
  }
}
