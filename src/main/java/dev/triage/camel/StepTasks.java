package dev.triage.camel;

import dev.triage.delivery.Activity;
import java.time.Duration;
import org.apache.camel.CamelContext;
import org.apache.camel.model.DelayDefinition;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.PollDefinition;
import org.apache.camel.model.PollEnrichDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RecipientListDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.ThreadsDefinition;
import org.apache.camel.model.ThrottleDefinition;
import org.apache.camel.support.CamelContextHelper;
import org.jspecify.annotations.Nullable;

/** What the search for stalls is told of a step. */
final class StepTasks {
  private StepTasks() {}

  static Activity.Task of(CamelContext camel, ProcessorDefinition<?> node, String label) {
    return new Activity.Task("the step " + label, allowed(camel, node), handsOff(camel, node));
  }

  /** How long the route's author has asked the step to wait. */
  private static Duration allowed(CamelContext camel, ProcessorDefinition<?> node) {
    if (node instanceof DelayDefinition || node instanceof ThrottleDefinition) {
      return Activity.Task.ANY_TIME;
    }
    String timeout = null;
    if (node instanceof PollEnrichDefinition poll) {
      timeout = poll.getTimeout();
    } else if (node instanceof PollDefinition poll) {
      timeout = poll.getTimeout();
    }
    Duration given = timeout == null ? null : CamelContextHelper.parseDuration(camel, timeout);
    return given == null || given.isNegative() ? Duration.ZERO : given;
  }

  private static boolean handsOff(CamelContext camel, ProcessorDefinition<?> node) {
    if (node instanceof SplitDefinition split) {
      return isParallel(camel, split.getParallelProcessing(), split.getExecutorService());
    } else if (node instanceof MulticastDefinition multicast) {
      return isParallel(camel, multicast.getParallelProcessing(), multicast.getExecutorService());
    } else if (node instanceof RecipientListDefinition<?> list) {
      return isParallel(camel, list.getParallelProcessing(), list.getExecutorService());
    }
    return node instanceof ThreadsDefinition;
  }

  private static boolean isParallel(
      CamelContext camel, @Nullable String flag, @Nullable String pool) {
    return pool != null || Boolean.TRUE.equals(CamelContextHelper.parseBoolean(camel, flag));
  }
}
