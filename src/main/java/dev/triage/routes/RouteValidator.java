package dev.triage.routes;

import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import java.util.Optional;
import org.apache.camel.model.LoadBalanceDefinition;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.PollDefinition;
import org.apache.camel.model.PollEnrichDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.loadbalancer.FailoverLoadBalancerDefinition;
import org.jspecify.annotations.Nullable;

/** What may not stand on a feed's path, and what may but gives something up. */
final class RouteValidator {
  private RouteValidator() {}

  static void check(ProcessorDefinition<?> step, RouteSources sources) {
    String why = whyNot(step, sources);
    if (why != null) {
      throw sources.placeOf(step).error(why);
    }
  }

  private static @Nullable String whyNot(ProcessorDefinition<?> step, RouteSources sources) {
    String kind = step.getShortName();
    if (step instanceof LoadBalanceDefinition balancer
        && balancer.getLoadBalancerType() instanceof FailoverLoadBalancerDefinition) {
      return "a failover load balancer repeats calls that may have been acted on. Give the partner"
          + " a `fallback` in triage.yaml.";
    } else if (timeoutOf(step) != null && !"0".equals(timeoutOf(step))) {
      return "a timeout on "
          + kind
          + " would acknowledge the message while its calls still wait. Remove it, and give the"
          + " partner a `timeout` in triage.yaml.";
    } else if (Schemes.QUEUE_SCHEMES.contains(Schemes.schemeOf(polled(step, sources)))) {
      return kind
          + " takes a message off its queue at once, where a crash would lose it. Give that queue"
          + " a feed of its own.";
    }
    return switch (kind) {
      case "aggregate" ->
          "`aggregate` keeps messages in memory after they have left their queue, where a crash"
              + " would lose them. Write each to a table with sql:, and send batches from a timer"
              + " route.";
      case "resequence" ->
          "`resequence` keeps messages in memory after they have left their queue, where a crash"
              + " would lose them. Set `order` for the feed in triage.yaml.";
      case "circuitBreaker" ->
          "each partner has a circuit already. Remove circuitBreaker, and set `circuit-after` and"
              + " `fallback` for the partner in triage.yaml.";
      case "saga" ->
          "a saga keeps its state in memory, where a crash would lose it. Compensate in a doCatch.";
      default -> null;
    };
  }

  private static @Nullable String timeoutOf(ProcessorDefinition<?> step) {
    if (step instanceof SplitDefinition split) {
      return split.getTimeout();
    } else if (step instanceof MulticastDefinition multicast) {
      return multicast.getTimeout();
    }
    return step instanceof RecipientListDefinition<?> list ? list.getTimeout() : null;
  }

  private static String polled(ProcessorDefinition<?> step, RouteSources sources) {
    String uri = null;
    if (step instanceof PollDefinition poll) {
      uri = poll.getUri();
    } else if (step instanceof PollEnrichDefinition poll && poll.getExpression() != null) {
      uri = poll.getExpression().getExpression();
    }
    return uri == null ? "" : sources.resolve(uri, step);
  }

  static Optional<String> costOf(ProcessorDefinition<?> step) {
    if (step instanceof OnExceptionDefinition handler && Definitions.mayEndFailure(handler)) {
      return Optional.of(
          "a failure that this onException handles, once its retries have ended, leaves no dead"
              + " letter and raises no alert.");
    }
    return Optional.ofNullable(
        switch (step.getShortName()) {
          case "doTry" ->
              "a step in doTry is not retried, and a failure that it catches leaves no dead letter"
                  + " and raises no alert.";
          case "wireTap", "onCompletion" ->
              step.getShortName()
                  + " is not waited for: its calls are not retried, can be lost, and are made"
                  + " again if the route runs again.";
          case "idempotentConsumer" ->
              "idempotentConsumer with a lasting repository can drop a message that a kill"
                  + " interrupted. Set `eager: false`, or leave duplicates to Idempotency-Key.";
          default -> null;
        });
  }
}
